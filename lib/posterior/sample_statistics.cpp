#include "posterior/sample_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/selection.hpp"

namespace tenon {
namespace {

double place_of(double probability, size_t count) {
  return probability * static_cast<double>(count - 1);
}

}  // namespace

// The second pass removes the first one's rounding error, so that a constant is its own mean.
double mean_of(std::span<const double> values) {
  const double rough = mean_of(values, [](double x) { return x; });
  if (!std::isfinite(rough)) return rough;
  return rough + mean_of(values, [rough](double x) { return x - rough; });
}

double variance_of(std::span<const double> values, double mean) {
  if (values.size() < 2) return kUndefined;
  const auto n = static_cast<double>(values.size());
  return mean_of(values, [mean](double x) { return (x - mean) * (x - mean); }) * n / (n - 1);
}

double sd_of(std::span<const double> values) {
  return std::sqrt(variance_of(values, mean_of(values)));
}

std::array<size_t, 2> quantile_places(size_t count, double probability) {
  const auto below = static_cast<size_t>(place_of(probability, count));
  return {below, std::min(below + 1, count - 1)};
}

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  const double place = place_of(probability, sorted.size());
  const auto [below, above] = quantile_places(sorted.size(), probability);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

// It is enough that the two values on either side stand where sorting would put them.
double select_quantile(std::span<double> values, double probability) {
  const auto [below, above] = quantile_places(values.size(), probability);
  settle_places(values, {below, above});
  return quantile_of_sorted(values, probability);
}

}  // namespace tenon
