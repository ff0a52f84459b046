// A model's rows, and the likelihood's subject that each belongs to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/data/dataset.hpp"

namespace tenon {

struct Data {
  Dataset dataset;
  int subjects = 0;
  // Per outcome and row. Under Subjects::key, as in any model with an association, these are
  // OutcomeData::subject.
  std::vector<std::vector<int32_t>> owners{};
  // The first subjects' levels of Structure::subject_grouping(), if there is one. Later subjects
  // hold the rows of outcomes without that factor.
  std::vector<std::string> labels{};
  // Why these responses cannot be fitted, though they may stand in for ones to be simulated.
  std::optional<Error> unfit{};
};

}  // namespace tenon
