#include "table/csv_field.hpp"

#include <csv.h>

#include "table/cell_text.hpp"

namespace tenon {

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",;\"\t\r\n ") == text.npos) return std::string(text);
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string csv_label(std::string_view label) {
  return looks_like_formula(label) ? csv_field("'" + std::string(label)) : csv_field(label);
}

}  // namespace tenon
