// Columns whose meaning is settled: numbers, labels or both.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/large_vector.hpp"
#include "table/cells.hpp"

namespace tenon {

struct Column {
  std::string name{};
  // Whether it is a factor where a formula names it alone: text, true/false, or under [levels].
  bool is_factor = false;
  // Per row, NaN where missing; true is 1 and false 0. Empty for text.
  std::vector<double> numbers{};
  // Per row, an index into `labels`, -1 where missing. Present for factors and for the columns that
  // the model uses as labels: subjects, groups, strata, baskets, factor(x).
  std::vector<int32_t> codes{};
  // In the order of levels. One that [levels] lists may be in no row.
  std::vector<std::string> labels{};
};

struct Frame {
  Origin origin{};  // origin.error(row, column, message) words an error about a cell
  std::vector<Column> columns{};

  int rows() const { return static_cast<int>(origin.lines.size()); }
  const Column* find(std::string_view name) const;  // or null
  const Column& column(std::string_view name) const;
  // The given rows, in the given order, with the same labels.
  Frame gather(std::span<const int32_t> rows) const;
};

// The values of some rows; none if there are no values.
template <class T>
std::vector<T> gather(const std::vector<T>& values, std::span<const int32_t> rows) {
  std::vector<T> picked = large_vector<T>(values.empty() ? 0 : rows.size());
  for (size_t i = 0; i < picked.size(); ++i) picked[i] = values[rows[i]];
  return picked;
}

// Sorts labels into the order of levels: numerically if all are numbers, and else by bytes.
void sort_levels(std::vector<std::string>& labels);
// Whether they are in that order already.
bool are_sorted_levels(std::span<const std::string> labels);

}  // namespace tenon
