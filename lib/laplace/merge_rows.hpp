// Rows of one subject that are equal in every column, as binary responses at the same covariates
// are, need evaluating only once.
#pragma once

#include <optional>

#include "family/sheet.hpp"

namespace tenon {

// The same sum over weighted rows; nothing if that would spare few of them.
std::optional<Sheet> merge_equal_rows(const Sheet& sheet, int subjects);

}  // namespace tenon
