#include "table/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {

std::string Origin::describe(int row) const {
  return lines[row] < 0 ? unwritten[-lines[row] - 1] : describe(std::vector<int32_t>{row});
}

std::string Origin::describe(const std::vector<int32_t>& rows) const {
  constexpr size_t kShown = 10;
  std::vector<int32_t> sorted;
  for (const int32_t row : rows) sorted.push_back(lines[row]);
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::string> shown(sorted.size());
  for (size_t i = 0; i < std::min(kShown, shown.size()); ++i) shown[i] = std::to_string(sorted[i]);
  return fmt::format("{}, {}{} {}", table, is_file ? "line" : "row", rows.size() == 1 ? "" : "s",
                     list_of(shown, kShown));
}

Error Origin::error(int row, std::string_view column, std::string_view message) const {
  const std::string where = column.empty() ? "" : ", column " + in_quotes(column);
  return Error(Status::invalid_data, fmt::format("{}{}: {}", describe(row), where, message),
               {.table = table, .row = std::max(0, lines[row]), .column = std::string(column)});
}

bool CellColumn::has_missing() const {
  return std::ranges::any_of(numbers, [](double number) { return std::isnan(number); }) ||
         std::ranges::adjacent_find(offsets) != offsets.end();
}

std::string Cell::label() const {
  if (missing()) return {};
  return column->is_numeric() ? number_label(column->numbers[row]) : std::string(column->text(row));
}

Error Cell::error(std::string_view message) const {
  return column->origin->error(row, column->name, message);
}

const CellColumn* Cells::find(std::string_view name) const {
  for (const CellColumn& column : columns) {
    if (column.name == name) return &column;
  }
  return nullptr;
}

}  // namespace tenon
