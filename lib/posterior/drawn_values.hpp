// What the likelihood reads, at some of a fit's draws.
#pragma once

#include <vector>

#include "family/evaluate.hpp"
#include "posterior/fit.hpp"

namespace tenon {

class ParameterMap;

struct DrawnValues {
  std::vector<double> coefficients;
  std::vector<double> shared;
  std::vector<double> subject{};
  int effects_per_subject = 0;

  Unknowns unknowns() const { return {coefficients, shared, subject, effects_per_subject}; }
};

// At one draw, with these effects of the subjects. The map is that of the fit's structure.
DrawnValues values_at(const Fit& fit, const ParameterMap& map, size_t draw,
                      std::span<const double> effects);

// At draws that stand for all of them, without the subjects' effects. The fit must have its
// structure.
std::vector<DrawnValues> drawn_values(const Fit& fit, size_t at_most);
// The same with the subjects' effects, as kept or drawn afresh. The fit must have its model.
std::vector<DrawnValues> drawn_values_with_effects(const Fit& fit, size_t at_most);

}  // namespace tenon
