// hazard = shape t^(shape - 1) exp(eta).
#include <cmath>
#include <utility>

#include "family/event/event_family.hpp"

namespace tenon {
namespace {

std::vector<double> logarithms(std::span<const double> times) {
  std::vector<double> result(times.size());
  for (size_t row = 0; row < times.size(); ++row) result[row] = std::log(times[row]);
  return result;
}

void add_log_cumulative(const Baseline& baseline, const BaselineRows& rows, Design& design) {
  add_by_stratum(baseline, baseline.own, rows.stratum, logarithms(rows.time), design);
}

void add_log_hazard(const Baseline& baseline, const BaselineRows& rows, Design& design) {
  std::vector<double> log_time = logarithms(rows.time);
  design.offset.resize(log_time.size());
  for (size_t row = 0; row < log_time.size(); ++row) design.offset[row] -= log_time[row];
  add_by_stratum(baseline, baseline.log_own, rows.stratum,
                 std::vector<double>(log_time.size(), 1.0), design);
  add_by_stratum(baseline, baseline.own, rows.stratum, std::move(log_time), design);
}

// Centred on the log cumulative hazard at a typical time, which has no units.
EventDefaults defaults(const TimeScale& times) {
  const double log_typical = std::log(times.typical);
  return {{times.log_rate + log_typical, 1},
          EventDefaults::Own{.name = "shape",
                             .positive = true,
                             .prior = {"lognormal", {0, 1}},
                             .start = 1,
                             .scale = 0.3,
                             .centring = log_typical}};
}

constexpr ProportionalHazards kHazard{ProportionalHazards::Course::logarithmic, &add_log_hazard,
                                      &add_log_cumulative};

}  // namespace

extern const EventFamily kWeibullTimes{
    .name = "weibull", .defaults = &defaults, .proportional = &kHazard};

}  // namespace tenon
