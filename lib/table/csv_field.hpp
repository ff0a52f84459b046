// Text as a field of a CSV file, which reads back as it was under any of our separators.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

std::string csv_field(std::string_view text);

// The same, after an apostrophe if a spreadsheet would evaluate it.
std::string csv_label(std::string_view label);

}  // namespace tenon
