// Sorting numbers in about linear time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tenon {

struct IndexedValue {
  double value;
  uint32_t index;
};

// The values in ascending order, each with its place in the input. None may be NaN.
std::vector<IndexedValue> sort_with_indices(std::span<const double> values);

}  // namespace tenon
