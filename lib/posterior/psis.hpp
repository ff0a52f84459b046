// Pareto-smoothed importance sampling, as defined by Vehtari, Simpson, Gelman, Yao and Gabry (2024)
// and computed by R's loo package for independent draws.
#pragma once

#include <cstddef>
#include <span>

namespace tenon {

// A unit's log predictive densities, given all the data and given all but its own.
struct LeftOut {
  double fitted;
  double elpd;
  // The shape of the generalised Pareto distribution whose quantiles replace the largest ratios:
  // infinite if the draws are too few or the ratios too far apart, and NaN if the largest are
  // equal.
  double pareto_k;
};

// From its finite log likelihood at each draw.
LeftOut leave_out(std::span<const double> log_likelihood);

// The k above which an estimate from that many draws cannot be trusted.
double pareto_threshold(size_t draws);

}  // namespace tenon
