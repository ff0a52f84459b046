#include "posterior/sample_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/selection.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posterior/sample_statistics.cpp"
#include <hwy/foreach_target.h>

#include "numeric/fold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

double sum_about(std::span<const double> values, double centre) {
  return sum_of(values, centre, [centre](Vec x) HWY_ATTR { return x - centre; });
}

double squares_about(std::span<const double> values, double centre) {
  return sum_of(values, centre, [centre](Vec x) HWY_ATTR { return (x - centre) * (x - centre); });
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

HWY_EXPORT(sum_about);
HWY_EXPORT(squares_about);

double place_of(double probability, size_t count) {
  return probability * static_cast<double>(count - 1);
}

}  // namespace

// The second pass removes the first one's rounding error, so that a constant is its own mean.
double mean_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double rough = HWY_DYNAMIC_DISPATCH(sum_about)(values, 0) / count;
  if (!std::isfinite(rough)) return rough;
  return rough + HWY_DYNAMIC_DISPATCH(sum_about)(values, rough) / count;
}

double variance_of(std::span<const double> values, double mean) {
  if (values.size() < 2) return kUndefined;
  return HWY_DYNAMIC_DISPATCH(squares_about)(values, mean) / static_cast<double>(values.size() - 1);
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
#endif
