#include "report/row_pattern.hpp"

#include <fmt/compile.h>

#include <array>
#include <bit>
#include <cmath>

#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

bool repeats(const ResultTable::Column& column, size_t row) {
  if (column.style == Style::text) return column.text[row] == column.text[row - 1];
  return std::bit_cast<uint64_t>(column.numbers[row]) ==
         std::bit_cast<uint64_t>(column.numbers[row - 1]);
}

}  // namespace

// For about the most that a row takes, unless its texts are long.
void RowPattern::reserve(std::string& out, size_t rows) const {
  constexpr size_t kCellWidth = 20, kRoomForTheRest = 1 << 16;
  size_t width = pending_.size();
  for (const Cell& cell : cells_) width += cell.before.size() + kCellWidth;
  const size_t size = out.size() + rows * width;
  if (size > out.capacity()) reserve_large(out, size + kRoomForTheRest);
}

// A number gets the shortest digits that read back as it.
void RowPattern::append_cell(std::string& out, const ResultTable::Column& column,
                             size_t row) const {
  if (column.style == Style::text) return format_.append_text(out, column.text[row]);
  const double value = column.numbers[row];
  if (std::isfinite(value)) {
    std::array<char, 32> digits;
    const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
    out.append(digits.data(), end - digits.data());
  } else {
    out += std::isnan(value) ? format_.undefined
           : value > 0       ? format_.plus_infinity
                             : format_.minus_infinity;
  }
}

void RowPattern::append_row(std::string& out, size_t row) {
  for (Cell& cell : cells_) {
    if (row > 0 && repeats(*cell.column, row)) {
      out.append(out, cell.place, cell.length);
      continue;
    }
    cell.place = out.size();
    append_cell(out += cell.before, *cell.column, row);
    cell.length = out.size() - cell.place;
  }
  out += pending_;
}

}  // namespace tenon
