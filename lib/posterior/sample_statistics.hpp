// Plain statistics of equally weighted draws.
#pragma once

#include <array>
#include <limits>
#include <span>

#include "numeric/pack.hpp"

namespace tenon {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

template <class Function>
double mean_of(std::span<const double> values, Function f) {
  Pack sums{};  // side by side, as one sum would wait for each addition
  const size_t whole = values.size() - values.size() % kLanes;
  for (size_t i = 0; i < whole; i += kLanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] += f(values[i + lane]);
  }
  for (const double x : values.subspan(whole)) sums[0] += f(x);
  return lane_sum(sums) / static_cast<double>(values.size());
}

double mean_of(std::span<const double> values);
// Undefined for fewer than two values.
double variance_of(std::span<const double> values, double mean);
double sd_of(std::span<const double> values);

// Quantiles are of R's type 7.
double quantile_of_sorted(std::span<const double> sorted, double probability);
// The two places of so many sorted values that a quantile reads.
std::array<size_t, 2> quantile_places(size_t count, double probability);
// Reorders the values, in linear time.
double select_quantile(std::span<double> values, double probability);

}  // namespace tenon
