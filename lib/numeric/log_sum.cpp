#include "numeric/log_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/log_sum.cpp"
#include <hwy/foreach_target.h>

#include "numeric/fold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

double log_sum_exp(std::span<const double> values) {
  const Pack peaks = fold(values, -kVecInfinity, -kVecInfinity,
                          [](Vec a, Vec b) HWY_ATTR { return hn::Max(a, b); });
  const double peak = *std::ranges::max_element(peaks.lane);
  const auto term = [peak](Vec x) HWY_ATTR { return exp(x - peak); };
  return peak + std::log(sum_of(values, -kVecInfinity, term));
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(log_sum_exp);

double log_sum_exp(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(log_sum_exp)(values);
}

}  // namespace tenon
#endif
