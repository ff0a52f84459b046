// Sums and differences of a design's rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "family/expression.hpp"

namespace tenon {

// Adds it as a column, without those of its own columns that are all zero.
Expression add_design(Sheet& sheet, Design design);

bool is_zero(const Design& design);

// factor * (a - b), for designs that differ only in their values.
Design scaled_difference(Design a, const Design& b, double factor);

// Each step adds the weighted rows up to its end, to the step before if it continues that.
struct RunningSums {
  struct Step {
    size_t end;
    bool continues;
  };
  std::vector<Step> steps;
  std::vector<double> weight;  // per row
};

// A row for each step. The design has no offset.
Design accumulate(const Design& design, const RunningSums& sums);

}  // namespace tenon
