// hazard = exp(eta + shape t).
#include "family/event/event_family.hpp"

namespace tenon {
namespace {

void add_log_hazard(const Baseline& baseline, const BaselineRows& rows, Design& design) {
  add_by_stratum(baseline, baseline.own, rows.stratum, {rows.time.begin(), rows.time.end()},
                 design);
}

EventDefaults defaults(const TimeScale& times) {
  return {{times.log_rate, 1},
          EventDefaults::Own{.name = "shape",
                             .positive = false,
                             .prior = {"normal", {0, 2.5 / times.spread}},
                             .start = 0,
                             .scale = 0.3 / times.spread,
                             .centring = times.typical}};
}

constexpr ProportionalHazards kHazard{ProportionalHazards::Course::linear, &add_log_hazard};

}  // namespace

extern const EventFamily kGompertzTimes{
    .name = "gompertz", .defaults = &defaults, .proportional = &kHazard};

}  // namespace tenon
