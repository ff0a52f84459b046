// The leaves of a formula's right side.
#pragma once

#include "spec/formula.hpp"

namespace tenon {

// Checks and names a column, an expression, factor(), a basis or an association.
Variable read_variable(const Expr& expr);

}  // namespace tenon
