// Each unit's log likelihood at a fit's draws, with its own random effects integrated out.
#pragma once

#include <vector>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"
#include "posterior/units.hpp"

namespace tenon {

struct Pointwise {
  std::vector<size_t> draws;     // those of the fit's that were used
  Draws log_likelihood;          // one variable per unit
  std::vector<double> at_mean;   // per unit, at the mean of those draws' points
  double integration_error = 0;  // in the sum over units; zero if it is negligible
  double draw_cost = 0;          // in rough nanoseconds
};

// A model that is dear to evaluate uses fewer than all the draws, but not fewer than `least_draws`.
Pointwise pointwise_log_likelihood(const Fit& fit, const UnitModel& model, size_t least_draws,
                                   int threads, const Progress& progress);

}  // namespace tenon
