// hazard = exp(log_hazard[k] + eta) on (cuts[k - 1], cuts[k]].
#include <algorithm>
#include <utility>

#include "family/event/event_family.hpp"

namespace tenon {
namespace {

void add_log_hazard(const Baseline& baseline, const BaselineRows& rows, Design& design) {
  const std::vector<double>& cuts = baseline.cuts;
  const int intervals = static_cast<int>(cuts.size()) + 1;
  std::vector<int32_t> index(rows.time.size());
  for (size_t row = 0; row < index.size(); ++row) {
    const auto interval = std::lower_bound(cuts.begin(), cuts.end(), rows.time[row]) - cuts.begin();
    index[row] = baseline.log_hazard + rows.stratum[row] * intervals + static_cast<int>(interval);
  }
  design.lookup.push_back({std::move(index), std::vector<double>(rows.time.size(), 1.0)});
}

constexpr ProportionalHazards kHazard{ProportionalHazards::Course::constant, &add_log_hazard};

}  // namespace

extern const EventFamily kPiecewiseTimes{.name = "piecewise",
                                         .defaults = &constant_rate_defaults,
                                         .proportional = &kHazard,
                                         .cuts = CutRule{.extra_values = 1,
                                                         .walk_order = 1,
                                                         .most_default_intervals = 10,
                                                         .within_follow_up = false}};

}  // namespace tenon
