// The parameters and random effects that one data set is drawn at.
#pragma once

#include <vector>

#include "family/evaluate.hpp"

namespace tenon {

class Random;
struct Fit;
struct Structure;

struct Truth {
  // One per reported parameter. NaN for one that the data do not depend on and that was not given.
  std::vector<double> values;
  std::vector<double> coefficients{};
  std::vector<double> shared_effects{};
  std::vector<double> subject_effects{};
  int effects_per_subject = 0;

  Unknowns unknowns() const {
    return {coefficients, shared_effects, subject_effects, effects_per_subject};
  }
};

// The reported values at one of a fit's draws, with each indicator drawn as 0 or 1.
std::vector<double> posterior_values(const Fit& fit, size_t draw, Random& random);

// Draws new effects for the subjects and clusters of a structure that is bound to data, and those
// of any basket whose theta is NaN.
Truth complete_truth(const Structure& structure, int subjects, std::vector<double> values,
                     Random& random);

}  // namespace tenon
