// All that a model has learned from its data, without the data: plain values, which can be saved
// and bound to other tables.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "family/response.hpp"
#include "model/layout.hpp"
#include "model/predictor.hpp"
#include "spec/spec.hpp"

namespace tenon {

struct EventStructure;

struct OutcomeStructure {
  std::vector<Predictor> predictors;  // as in OutcomeSpec::predictors

  // Of a longitudinal outcome.
  ResponseModel response{};
  std::vector<std::string> response_levels{};  // if the response is a factor
  double last_time = 0;                        // of its visits, if they have times

  std::shared_ptr<const EventStructure> event{};  // of an event outcome
};

// Two fits are of one posterior if all three are equal.
struct Fingerprints {
  uint64_t data = 0;
  uint64_t likelihood = 0;
  uint64_t priors = 0;
};

// What the likelihood's subjects are.
enum class Subjects {
  key,       // the levels of the `subject` key
  grouping,  // those of the grouping factor with the most levels
  baskets,
  rows,
};

// One line of the list of priors that a model uses.
struct PriorUsed {
  std::string parameter;  // a name, or a key such as cov[id] for a joint prior
  std::string prior;      // in words
  bool is_default;
};

struct Structure {
  Spec spec;  // with each scale() in a response frozen
  std::vector<OutcomeStructure> outcomes{};
  std::vector<Grouping> groupings{};  // in order of appearance
  Subjects subjects = Subjects::rows;
  Layout layout{};
  std::vector<PriorUsed> priors{};
  Fingerprints fingerprints{};

  // The grouping whose levels are the subjects; null if they have no effects.
  const Grouping* subject_grouping() const;
  // Whether that grouping's levels are clusters of the `subject` key's, which new data may name.
  // It then keeps its labels, and a fit keeps the draws of its effects.
  bool subjects_are_clusters() const;
};

}  // namespace tenon
