// Pareto-smoothed importance sampling, as defined by Vehtari, Simpson, Gelman, Yao and Gabry (2024)
// and computed by R's loo package for independent draws.
#pragma once

#include <cstddef>
#include <span>

namespace tenon {

// Replaces the largest of some finite log ratios by the quantiles of a generalised Pareto
// distribution fitted to them, and shifts all so that none is above zero. Returns that
// distribution's shape k: infinite if the draws are too few, and NaN if the largest are equal.
double smooth_log_ratios(std::span<double> log_ratios);

// The k above which an estimate from that many draws cannot be trusted.
double pareto_threshold(size_t draws);

}  // namespace tenon
