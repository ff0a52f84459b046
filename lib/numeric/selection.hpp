// Order statistics without a full sort.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tenon {

// Reorders the values so that each of the places holds what sorting would put there. None may be
// NaN.
void settle_places(std::span<double> values, std::vector<size_t> places);

// The same, and counts the values up to each of some ascending thresholds. They save the most work
// if they are spread among the values.
std::vector<size_t> settle_and_count(std::span<double> values, std::vector<size_t> places,
                                     std::span<const double> thresholds);

}  // namespace tenon
