#include <array>
#include <charconv>
#include <cmath>

#include "report/render.hpp"
#include "table/csv_field.hpp"

namespace tenon {
namespace {

// The shortest digits that read back as the same number; whole numbers without an exponent.
void append_number(std::string& out, double value) {
  if (std::isnan(value)) {
    out += "NA";
    return;
  }
  std::array<char, 32> digits;
  char* const begin = digits.data();
  char* const end = begin + digits.size();
  const bool whole = value == std::trunc(value) && std::abs(value) < 1e15;
  out.append(begin, whole ? std::to_chars(begin, end, value, std::chars_format::fixed).ptr
                          : std::to_chars(begin, end, value).ptr);
}

}  // namespace

std::string render_csv(const ResultTable& table) {
  std::string out;
  for (const ResultTable::Column& column : table.columns) {
    out += csv_label(column.full_name());
    out += &column == &table.columns.back() ? '\n' : ',';
  }
  for (size_t row = 0; row < table.rows(); ++row) {
    for (const ResultTable::Column& column : table.columns) {
      if (column.style == Style::text) {
        out += csv_label(column.text[row]);
      } else {
        append_number(out, column.numbers[row]);
      }
      out += &column == &table.columns.back() ? '\n' : ',';
    }
  }
  return out;
}

}  // namespace tenon
