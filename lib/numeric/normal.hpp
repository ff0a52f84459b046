// The standard normal distribution function and its inverse.
#pragma once

#include <cmath>
#include <numbers>
#include <span>

namespace tenon {

inline double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

// Accurate to about 1e-15 relative; infinite at 0 and 1, and NaN outside them.
double normal_quantile(double p);

// Replaces each probability by its quantile, a vector at a time.
void normal_quantiles(std::span<double> values);

}  // namespace tenon
