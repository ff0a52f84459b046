// Event times, by inverting a model's own cumulative hazard.
#pragma once

#include <span>
#include <vector>

#include "family/evaluate.hpp"
#include "model/event/hazard.hpp"

namespace tenon {

// Per stretch, the time at which its cumulative hazard reaches its level; infinite if it does not.
std::vector<double> invert_hazard(const Hazard& hazard, std::span<const Stretch> stretches,
                                  std::span<const double> levels, const Unknowns& unknowns);

}  // namespace tenon
