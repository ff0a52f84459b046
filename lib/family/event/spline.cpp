// The log baseline hazard is a cubic B-spline on [0, last time], and constant after that.
#include <algorithm>

#include "family/event/event_family.hpp"
#include "numeric/bspline.hpp"

namespace tenon {
namespace {

constexpr int kOrder = 4;  // the number of functions that are not zero at a time

void add_log_hazard(const Baseline& baseline, const BaselineRows& rows, Design& design) {
  const BSpline basis(0, baseline.cuts, baseline.last_time, kOrder - 1);
  const size_t count = rows.time.size();
  design.lookup.insert(design.lookup.end(), kOrder,
                       {std::vector<int32_t>(count), std::vector<double>(count)});
  const auto pieces = std::span(design.lookup).last(kOrder);
  for (size_t row = 0; row < count; ++row) {
    const BSpline::Local local = basis.at(std::min(rows.time[row], baseline.last_time));
    const int first = baseline.log_hazard + rows.stratum[row] * basis.size() + local.first;
    for (int j = 0; j < kOrder; ++j) {
      pieces[j].index[row] = first + j;
      pieces[j].values[row] = local.values[j];
    }
  }
}

constexpr ProportionalHazards kHazard{ProportionalHazards::Course::curved, &add_log_hazard};

}  // namespace

extern const EventFamily kSplineTimes{.name = "spline",
                                      .defaults = &constant_rate_defaults,
                                      .proportional = &kHazard,
                                      .cuts = CutRule{.extra_values = kOrder,
                                                      .walk_order = 2,
                                                      .most_default_intervals = 6,
                                                      .within_follow_up = true}};

}  // namespace tenon
