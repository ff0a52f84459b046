// Order statistics without a full sort.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tenon {

// Reorders the values so that each of the places holds what sorting would put there. None may be
// NaN.
void settle_places(std::span<double> values, std::vector<size_t> places);

}  // namespace tenon
