// What the likelihood reads, at some of a fit's draws.
#pragma once

#include <vector>

#include "family/evaluate.hpp"
#include "posterior/fit.hpp"

namespace tenon {

struct DrawnValues {
  std::vector<double> coefficients;
  std::vector<double> shared;
  std::vector<double> subject{};
  int effects_per_subject = 0;

  Unknowns unknowns() const { return {coefficients, shared, subject, effects_per_subject}; }
};

// At draws that stand for all of them, without the subjects' effects. The fit must have its
// structure.
std::vector<DrawnValues> drawn_values(const Fit& fit, size_t at_most);
// The same with the subjects' effects, as kept or drawn afresh. The fit must have its model.
std::vector<DrawnValues> drawn_values_with_effects(const Fit& fit, size_t at_most);

}  // namespace tenon
