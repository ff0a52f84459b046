// Writes a table's rows for JSON and CSV, which keep every digit.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/result_table.hpp"

namespace tenon {

// What all rows have in common: the text before each of their cells, and after the last.
class RowPattern {
 public:
  // How a format writes text, and numbers that are not finite.
  struct Format {
    void (*append_text)(std::string& out, const std::string& text);
    const char* undefined;
    const char* plus_infinity;
    const char* minus_infinity;
  };

  RowPattern(const Format& format, std::string start)
      : format_(format), pending_(std::move(start)) {}

  // The text since the last cell, to be added to.
  std::string& pending() { return pending_; }
  // The column must outlive it.
  void add_cell(const ResultTable::Column& column) {
    cells_.push_back({std::exchange(pending_, {}), &column});
  }

  // Makes room for so many rows.
  void reserve(std::string& out, size_t rows) const;
  // Rows must come in order, and go to one string.
  void append_row(std::string& out, size_t row);

 private:
  struct Cell {
    std::string before;
    const ResultTable::Column* column;
    size_t place = 0, length = 0;  // where both were last written
  };

  void append_cell(std::string& out, const ResultTable::Column& column, size_t row) const;

  Format format_;
  std::vector<Cell> cells_;
  std::string pending_;
};

}  // namespace tenon
