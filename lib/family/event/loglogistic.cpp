// log t ~ logistic(eta, sigma).
#include <numbers>

#include "family/event/event_family.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/event/loglogistic.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

struct LogDensity : RowKernel<LogDensity> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> log_sigma, Vec log_time) {
    const auto z = (log_time - eta) * exp(-log_sigma);
    return z - 2.0 * softplus(z) - log_sigma - log_time;
  }
};

struct CumulativeHazard : RowKernel<CumulativeHazard> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> inverse_sigma, Vec log_time) {
    return softplus((log_time - eta) * inverse_sigma);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

EventDefaults defaults(const TimeScale& times) {
  return accelerated_defaults(times, std::numbers::pi / std::numbers::sqrt3);
}

constexpr RowFunction kLogDensity = TENON_ROW_FUNCTION(LogDensity);
constexpr RowFunction kCumulativeHazard = TENON_ROW_FUNCTION(CumulativeHazard);
constexpr AcceleratedFailure kNoise{.log_density = &kLogDensity,
                                    .cumulative_hazard = &kCumulativeHazard};

}  // namespace

extern const EventFamily kLoglogisticTimes{
    .name = "loglogistic", .defaults = &defaults, .accelerated = &kNoise};

}  // namespace tenon
#endif
