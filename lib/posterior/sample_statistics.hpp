// Plain statistics of equally weighted draws.
#pragma once

#include <limits>
#include <span>

namespace tenon {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

template <class Function>
double mean_of(std::span<const double> values, Function f) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < values.size(); ++i) sum += f(values[i]);
  return sum / static_cast<double>(values.size());
}

double mean_of(std::span<const double> values);
// Undefined for fewer than two values.
double variance_of(std::span<const double> values, double mean);
double sd_of(std::span<const double> values);

// Quantiles are of R's type 7.
double quantile_of_sorted(std::span<const double> sorted, double probability);
// Reorders the values, in linear time.
double select_quantile(std::span<double> values, double probability);

}  // namespace tenon
