#include "simulate/data_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "table/cell_text.hpp"
#include "table/csv_field.hpp"

namespace tenon {

Frame numbered_frame(std::string name, size_t rows) {
  Frame frame{{std::move(name), false, std::vector<int32_t>(rows)}};
  std::iota(frame.origin.lines.begin(), frame.origin.lines.end(), 1);
  return frame;
}

Column& set_column(Frame& frame, Column column) {
  const auto found = std::ranges::find(frame.columns, column.name, &Column::name);
  if (found == frame.columns.end()) return frame.columns.emplace_back(std::move(column));
  return *found = std::move(column);
}

Table to_table(const Frame& frame) {
  Table table(frame.origin.table);
  std::vector<const char*> cells;
  for (const Column& column : frame.columns) {
    if (column.codes.empty()) {
      table.add_numbers(column.name, column.numbers);
      continue;
    }
    cells.clear();
    for (const int32_t code : column.codes) {
      cells.push_back(code < 0 ? nullptr : column.labels[code].c_str());
    }
    table.add_text(column.name, cells);
  }
  return table;
}

std::vector<Table> to_tables(std::span<const Frame> frames) {
  std::vector<Table> tables;
  for (const Frame& frame : frames) tables.push_back(to_table(frame));
  return tables;
}

std::string to_csv(const Frame& frame, bool byte_order_mark) {
  std::string text = byte_order_mark ? "\xEF\xBB\xBF" : "";
  const auto add_line = [&](const auto& cell_of) {
    for (const Column& column : frame.columns) {
      text += cell_of(column);
      text += &column == &frame.columns.back() ? '\n' : ',';
    }
  };
  add_line([](const Column& column) { return csv_field(column.name); });
  for (int row = 0; row < frame.rows(); ++row) {
    add_line([&](const Column& column) {
      if (column.codes.empty()) {
        return std::isnan(column.numbers[row]) ? "" : number_label(column.numbers[row]);
      }
      return column.codes[row] < 0 ? "" : csv_label(column.labels[column.codes[row]]);
    });
  }
  return text;
}

}  // namespace tenon
