#include "table/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/labels.hpp"

namespace tenon {

const Column* Frame::find(std::string_view name) const {
  for (const Column& column : columns) {
    if (column.name == name) return &column;
  }
  return nullptr;
}

const Column& Frame::column(std::string_view name) const {
  if (const Column* found = find(name)) return *found;
  throw Error(Status::invalid_data,
              fmt::format("{} has no column {}.", origin.table, in_quotes(name)),
              {.table = origin.table, .column = std::string(name)});
}

Frame Frame::gather(std::span<const int32_t> rows) const {
  Frame result{{origin.table, origin.is_file, tenon::gather(origin.lines, rows), origin.unwritten}};
  for (const Column& column : columns) {
    result.columns.push_back({column.name, column.is_factor, tenon::gather(column.numbers, rows),
                              tenon::gather(column.codes, rows), column.labels});
  }
  return result;
}

bool are_sorted_levels(std::span<const std::string> labels) {
  double last = 0;
  bool rising = true;
  for (size_t k = 0; k < labels.size(); ++k) {
    const std::optional<double> number = parse_number_with_any_mark(labels[k]);
    if (!number) return std::ranges::is_sorted(labels);
    if (k > 0 && (*number != last ? *number < last : labels[k] < labels[k - 1])) rising = false;
    last = *number;
  }
  return rising;
}

void sort_levels(std::vector<std::string>& labels) {
  std::vector<std::string> sorted;
  sorted.reserve(labels.size());
  for (const int32_t k : level_order(labels)) sorted.push_back(std::move(labels[k]));
  labels = std::move(sorted);
}

}  // namespace tenon
