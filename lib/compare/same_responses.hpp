// Whether two fits' likelihoods are of the same numbers, without which they cannot be compared.
#pragma once

#include <string>

#include "compare/model_choice.hpp"

namespace tenon {

// Unit by unit, whatever the outcomes are called. Both fits must have their data.
void require_same_responses(const NamedFit& a, const NamedFit& b);

// Empty unless one has a probability where the other has a density.
std::string measure_warning(const NamedFit& a, const NamedFit& b);

}  // namespace tenon
