// From cells to a column of numbers or labels, according to what the model does with it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "table/frame.hpp"

namespace tenon {

struct ColumnUse {
  bool alone = false;   // as a term or a response: numbers if it holds numbers, and else a factor
  bool number = false;  // in arithmetic
  bool levels = false;  // in factor(), strata() or exnex(), or compared with text
  bool labels = false;  // as subjects or groups, whose spelling is not questioned
  const std::vector<std::string>* declared = nullptr;  // its [levels]
};

// Judges these cells and no others. If `bounds` is given, cells such as <50 and >50 are read as 50,
// and it gets -1, +1 or 0 for each cell.
Column interpret(std::string name, std::span<const Cell> cells, const ColumnUse& use,
                 std::vector<int8_t>* bounds = nullptr);

// Whether two cells that are not missing hold the same label or, if `as_numbers`, the same number.
bool same_value(Cell a, Cell b, bool as_numbers);

}  // namespace tenon
