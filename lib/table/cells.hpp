// Columns of cells as they were typed, before anything is known of their meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/error.hpp"

namespace tenon {

// Where rows come from, for messages.
struct Origin {
  std::string table{};
  bool is_file = false;
  std::vector<int32_t> lines{};  // per row, from 1: its line in a file, or its place in an array
  std::vector<std::string> unwritten{};  // line -k stands for unwritten[k - 1], a row in no table

  // `visits.csv, line 12`.
  std::string describe(int row) const;
  // `visits.csv, lines 3, 12 and 40`, in the file's order, cut short if there are many.
  std::string describe(const std::vector<int32_t>& rows) const;
  // An invalid_data error: `visits.csv, line 12, column "bili": MESSAGE`. The column may be empty.
  Error error(int row, std::string_view column, std::string_view message) const;
};

// Either text or, from the caller's array, numbers.
struct CellColumn {
  std::string name{};
  std::shared_ptr<const Origin> origin{};
  std::vector<double> numbers{};
  std::string characters{};          // all the cells, without their outer spaces
  std::vector<uint32_t> offsets{0};  // cell i is characters[offsets[i], offsets[i + 1])
  char decimal_mark = '.';  // by which to read 1.234 or 1,234; zero if its file leaves that open

  bool is_numeric() const { return !numbers.empty(); }
  int rows() const { return static_cast<int>(is_numeric() ? numbers.size() : offsets.size() - 1); }
  bool has_missing() const;
  // Empty if the cell is missing.
  std::string_view text(int row) const {
    return {characters.data() + offsets[row], offsets[row + 1] - offsets[row]};
  }
  void append(std::string_view cell) {
    characters += cell;
    offsets.push_back(static_cast<uint32_t>(characters.size()));
  }
};

struct Cell {
  const CellColumn* column = nullptr;  // null for a cell that no table holds
  int32_t row = 0;

  bool missing() const {
    if (!column) return true;
    if (!column->is_numeric()) return column->text(row).empty();
    return column->numbers[row] != column->numbers[row];
  }
  // As typed; a whole number from an array is its plain digits.
  std::string label() const;
  Error error(std::string_view message) const;
};

// The columns of one table that a model uses.
struct Cells {
  std::shared_ptr<const Origin> origin;
  std::vector<CellColumn> columns;
  std::vector<std::string> header;  // every column's name, used or not
  std::vector<std::string> notes;   // sentences on how the table was read, where that is not plain

  int rows() const { return static_cast<int>(origin->lines.size()); }
  const CellColumn* find(std::string_view name) const;  // or null
};

}  // namespace tenon
