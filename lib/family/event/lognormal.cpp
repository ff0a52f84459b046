// log t ~ N(eta, sigma^2).
#include "family/event/event_family.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/event/lognormal.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

struct LogDensity : RowKernel<LogDensity> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> log_sigma, Vec log_time) {
    const auto z = (log_time - eta) * exp(-log_sigma);
    return -0.5 * z * z - log_sigma - (log_time + kLogSqrtTwoPi);
  }
};

struct CumulativeHazard : RowKernel<CumulativeHazard> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> inverse_sigma, Vec log_time) {
    return -log_normal_cdf((eta - log_time) * inverse_sigma);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

EventDefaults defaults(const TimeScale& times) { return accelerated_defaults(times, 1); }

constexpr RowFunction kLogDensity = TENON_ROW_FUNCTION(LogDensity);
constexpr RowFunction kCumulativeHazard = TENON_ROW_FUNCTION(CumulativeHazard);
constexpr AcceleratedFailure kNoise{
    .log_density = &kLogDensity, .cumulative_hazard = &kCumulativeHazard, .normal = true};

}  // namespace

extern const EventFamily kLognormalTimes{
    .name = "lognormal", .defaults = &defaults, .accelerated = &kNoise};

}  // namespace tenon
#endif
