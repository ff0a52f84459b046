#include "posterior/sample_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenon {
namespace {

double place_of(double probability, size_t count) {
  return probability * static_cast<double>(count - 1);
}

}  // namespace

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double sd_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  const double place = place_of(probability, sorted.size());
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

// It is enough that the two values on either side stand where sorting would put them.
double select_quantile(std::span<double> values, double probability) {
  const auto below = values.begin() + static_cast<ptrdiff_t>(place_of(probability, values.size()));
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 != values.end())
    std::iter_swap(below + 1, std::min_element(below + 1, values.end()));
  return quantile_of_sorted(values, probability);
}

}  // namespace tenon
