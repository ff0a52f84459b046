// An event outcome's rows as spells at risk, whichever way the response was written.
#pragma once

#include <cstdint>
#include <vector>

#include "model/data/dataset.hpp"

namespace tenon {

struct Spell {
  enum class End : int8_t {
    censored,  // the event comes after `exit`
    exact,     // at `exit`
    between,   // in (exit, limit]
  };

  double entry;
  double exit;
  double limit;  // `exit`, unless the end is `between`
  End end;
  bool continues = false;  // whether the row before is the same subject's

  bool has_event() const { return end != End::censored; }
  // The event's time, or the middle of its interval, or else when the spell was censored.
  double rough_time() const { return (exit + limit) / 2; }
};

// One per row. Refuses impossible times and indicators, and a subject's overlapping rows.
std::vector<Spell> read_spells(const Spec& spec, const Dataset& dataset, int outcome);

// Refuses spells that go on past the first of a subject's competing events.
void check_competing(const Spec& spec, const Dataset& dataset, int outcome,
                     const std::vector<Spell>& spells);

}  // namespace tenon
