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

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  const double place = place_of(probability, sorted.size());
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

// It is enough that the two values on either side stand where sorting would put them.
double select_quantile(std::span<double> values, double probability) {
  const auto below = static_cast<size_t>(place_of(probability, values.size()));
  settle_places(values, {below, std::min(below + 1, values.size() - 1)});
  return quantile_of_sorted(values, probability);
}

}  // namespace tenon
