// Rearranging the rows of linear predictors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "family/sheet.hpp"
#include "numeric/large_vector.hpp"

namespace tenon {

// The listed entries, which may repeat. An empty vector stands for a default, and stays empty.
template <class T>
std::vector<T> take_rows(const std::vector<T>& values, std::span<const int32_t> rows) {
  if (values.empty()) return {};
  std::vector<T> taken = large_vector<T>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) taken[i] = values[rows[i]];
  return taken;
}

Design take_rows(const Design& design, std::span<const int32_t> rows);

// Multiplies each row by its factor.
void scale_rows(Design& design, std::span<const double> factors);

}  // namespace tenon
