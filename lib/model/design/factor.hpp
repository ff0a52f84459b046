// A factor's labels on some rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/design/rows.hpp"

namespace tenon {

// The levels that the rows have, in order. `expr` is a column or an expression with numeric values.
std::vector<std::string> factor_levels(const Expr& expr, const Rows& rows);

// Per row, its place among `levels`. Any other label is an error.
std::vector<int32_t> factor_codes(const Expr& expr, const Rows& rows,
                                  const std::vector<std::string>& levels);

}  // namespace tenon
