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

// The same from draws that reach far into the tails, with importance weights whose mean is 1. Their
// ratios are not smoothed, and k is that of so many plain draws.
inline constexpr size_t kWeightedLike = 4096;
LeftOut leave_out(std::span<const double> log_likelihood, std::span<const double> weights);

// The k above which an estimate from that many draws cannot be trusted.
double pareto_threshold(size_t draws);

}  // namespace tenon
