// Sums of numbers that are held as their logarithms, without overflow.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace tenon {

inline double log_add_exp(double a, double b) {
  const double high = std::max(a, b);
  return std::isinf(high) ? high : high + std::log1p(std::exp(-std::abs(a - b)));
}

double log_sum_exp(std::span<const double> values);

}  // namespace tenon
