// Turns declared parameters into the steps that compute coefficients.
#pragma once

#include "model/declarations.hpp"
#include "model/prior/draft.hpp"

namespace tenon {

// Comes first in a draft. The steps of random walks get coordinates that count from the start of u.
// Returns those steps' places in Layout::steps.
std::vector<int> write_coefficients(const Declarations& declarations, Draft& draft);

}  // namespace tenon
