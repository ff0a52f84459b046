// Finds the header and the separator of CSV text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/table.hpp"

namespace tenon {

struct CsvLayout {
  char separator = ',';
  std::vector<std::string> header{};
  int header_line = 0;      // from 1; zero if the text has no rows
  int body_line = 0;        // the one after the header
  std::string_view body{};  // the text from there on
};

// The header is the first row that, split by a comma, a semicolon or a tab, holds the most of the
// requested columns.
CsvLayout find_layout(std::string_view text, const ReadRequest& request);

}  // namespace tenon
