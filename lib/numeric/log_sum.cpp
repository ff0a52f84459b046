#include "numeric/log_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/log_sum.cpp"
#include <hwy/foreach_target.h>

#include "numeric/pack.hpp"
#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Folds the values into a pack, eight at a time, so that the register width changes nothing. The
// last eight are filled up with `neutral`, which must leave the fold as it is.
template <class Step>
HWY_INLINE Pack fold(std::span<const double> values, double start, double neutral, Step step) {
  Pack result = broadcast(start), last = broadcast(neutral);
  const size_t whole = values.size() - values.size() % kLanes;
  std::ranges::copy(values.subspan(whole), last.lane);
  for (int lane = 0; lane < kLanes; lane += kWidth) {
    Vec folded = splat(start);
    for (size_t i = lane; i < whole; i += kLanes)
      folded = step(folded, hn::LoadU(Tag(), &values[i]));
    hn::Store(step(folded, hn::Load(Tag(), last.lane + lane)), Tag(), result.lane + lane);
  }
  return result;
}

double log_sum_exp(std::span<const double> values) {
  const Pack peaks = fold(values, -kVecInfinity, -kVecInfinity,
                          [](Vec a, Vec b) HWY_ATTR { return hn::Max(a, b); });
  const double peak = *std::ranges::max_element(peaks.lane);
  const auto add = [peak](Vec sum, Vec x) HWY_ATTR { return sum + exp(x - peak); };
  return peak + std::log(lane_sum(fold(values, 0, -kVecInfinity, add)));
}

double sum_log1p(double factor, std::span<const double> values) {
  const auto add = [factor](Vec sum, Vec x) HWY_ATTR { return sum + log1p(factor * x); };
  return lane_sum(fold(values, 0, 0, add));
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(log_sum_exp);
HWY_EXPORT(sum_log1p);

double log_sum_exp(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(log_sum_exp)(values);
}

double sum_log1p(double factor, std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_log1p)(factor, values);
}

}  // namespace tenon
#endif
