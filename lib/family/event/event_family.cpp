#include "family/event/event_family.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace tenon {

extern const EventFamily kExponentialTimes, kWeibullTimes, kGompertzTimes, kLognormalTimes,
    kLoglogisticTimes, kPiecewiseTimes, kSplineTimes;

Expression AcceleratedFailure::add_log_density(const Inputs& at) const {
  return call(*log_density, {at.eta, at.log_sigma, at.log_time});
}

Expression AcceleratedFailure::add_cumulative_hazard(const Inputs& at) const {
  return call(*cumulative_hazard, {at.eta, exp_minus(at.log_sigma), at.log_time});
}

Expression AcceleratedFailure::add_log_hazard(const Inputs& at) const {
  const Expression density = add_log_density(at);
  return density + add_cumulative_hazard(at);
}

std::span<const EventFamily* const> all_event_families() {
  static constexpr std::array kFamilies{&kExponentialTimes, &kWeibullTimes,     &kGompertzTimes,
                                        &kLognormalTimes,   &kLoglogisticTimes, &kPiecewiseTimes,
                                        &kSplineTimes};
  return kFamilies;
}

const EventFamily* find_event_family(std::string_view name) {
  for (const EventFamily* family : all_event_families()) {
    if (family->name == name) return family;
  }
  return nullptr;
}

void add_by_stratum(const Baseline& baseline, int first, std::span<const int32_t> stratum,
                    std::vector<double> values, Design& design) {
  if (baseline.strata == 1) {
    design.fixed.push_back({first, std::move(values)});
    return;
  }
  std::vector<int32_t> index(stratum.begin(), stratum.end());
  for (int32_t& entry : index) entry += first;
  design.lookup.push_back({std::move(index), std::move(values)});
}

EventDefaults constant_rate_defaults(const TimeScale& times) { return {{times.log_rate, 1}}; }

EventDefaults accelerated_defaults(const TimeScale& times, double noise_sd) {
  // Censoring hides the long times, so the events alone understate both centre and spread.
  const double centre = (std::log(times.typical) - times.log_rate) / 2;
  const double spread = std::max(times.log_spread, 1.0);
  return {{centre, spread},
          EventDefaults::Own{.name = "sigma",
                             .positive = true,
                             .prior = {"half_student", {3, 2.5 * spread / noise_sd}},
                             .start = spread / noise_sd,
                             .scale = 0.5,
                             .centring = 0}};
}

}  // namespace tenon
