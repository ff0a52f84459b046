// Another program's output, whose columns are not known beforehand.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

namespace tenon {

struct NumberTable {
  struct Column {
    std::string name;
    std::vector<double> values{};       // NaN where a cell is missing or is text
    std::optional<Error> first_text{};  // about its first cell that is not a number
  };
  // A line that starts with #.
  struct Comment {
    std::string text;
    int rows_before;
  };

  explicit NumberTable(const Table& table);

  int rows() const { return static_cast<int>(origin.lines.size()); }
  // The first column with one of these names, in any case; or null.
  const Column* find(std::initializer_list<std::string_view> names) const;
  // The same, which must hold only numbers.
  const Column* find_numbers(std::initializer_list<std::string_view> names) const;
  Error error(std::string_view message) const;

  Origin origin;
  std::vector<Column> columns;
  std::vector<Comment> comments;
  std::vector<std::string> labels;  // the cells of a column that is headed as rows' names, if any
};

}  // namespace tenon
