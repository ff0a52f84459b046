// Tables for people to read, with only the digits that mean something.
#pragma once

#include <string>
#include <vector>

#include "report/result_table.hpp"

namespace tenon {

// A printed column: its heading, then its cells.
struct Stripe {
  std::vector<std::string> cells;
  bool numeric;
};

// Where columns repeat for several fits, a row takes one line per fit, so that like sits over like.
std::vector<Stripe> stripes_of(const ResultTable& table, bool with_details);
// A table of one row, turned: its names and its values, with no headings.
std::vector<Stripe> record_stripes(const ResultTable& table);

}  // namespace tenon
