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
};

// A model that is dear to evaluate uses fewer draws, but at least a thousand if there are as many.
Pointwise pointwise_log_likelihood(const Fit& fit, const UnitModel& model, int threads,
                                   const Progress& progress);

}  // namespace tenon
