// What an event outcome has learned from its data: plain values, which can be saved.
#pragma once

#include <string>
#include <vector>

#include "family/event/event_family.hpp"
#include "spec/formula.hpp"

namespace tenon {

// One number that a hazard reads from another outcome.
struct Reading {
  Association::Kind kind = Association::Kind::value;
  int outcome = 0;
  double lag = 0;
  // Of effects(): a column of a random part of one of that outcome's predictors.
  int predictor = 0;
  int part = 0;
  int column = 0;
};

// alpha * (a column of the event's fixed coding) * (the product of the readings).
struct AssociationTerm {
  int alpha = -1;  // its coefficient
  int column = 0;
  std::vector<Reading> readings{};
};

// How an outcome's events relate to a subject's others.
enum class EventPattern {
  single,
  recurrent,   // some subject is at risk again after one
  transition,  // of a multi-state model: being at risk starts with another outcome's event
};

struct EventStructure {
  Baseline baseline{};
  std::vector<std::string> strata{};  // levels; empty without strata()
  // With strata and an intercept: the first of the coefficients that the second and later strata
  // add to it.
  int stratum_contrasts = -1;
  std::vector<AssociationTerm> associations{};
  EventPattern pattern = EventPattern::single;
};

}  // namespace tenon
