#include "model/event/follow_up.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/regression.hpp"

namespace tenon {
namespace {

constexpr int kEventsPerInterval = 8;
constexpr int kInlajointIntervals = 15;

// Whether the next row takes over where this one stops, with the same covariates.
bool merely_splits(const Frame& frame, std::span<const Column* const> covariates,
                   std::span<const Spell> spells, int row) {
  if (row + 1 == frame.rows() || spells[row].has_event()) return false;
  if (!spells[row + 1].continues || spells[row + 1].entry != spells[row].exit) return false;
  return std::ranges::all_of(covariates, [&](const Column* column) {
    return column->numbers.empty() ? column->codes[row] == column->codes[row + 1]
                                   : column->numbers[row] == column->numbers[row + 1];
  });
}

// Those that the response does not read.
std::vector<const Column*> covariates_of(const OutcomeSpec& outcome, const Frame& frame) {
  std::vector<const Column*> covariates;
  for (const Column& column : frame.columns) {
    if (!outcome.response.expr.uses(column.name)) covariates.push_back(&column);
  }
  return covariates;
}

std::vector<double> positive(std::vector<double> times) {
  std::erase(times, 0.0);
  return times;
}

TimeScale time_scale(const FollowUp& follow_up, double exposure) {
  std::vector<double> times = positive(follow_up.events.time);
  if (times.size() < 2) times = positive(follow_up.ends.time);
  const double spread = moments_of(times).sd;
  for (double& time : times) time = std::log(time);
  const Moments logs = moments_of(times);
  const double typical = std::exp(logs.mean);
  const double events = std::max(static_cast<double>(follow_up.events.row.size()), 0.5);
  return {typical, std::max(spread, typical / 10), logs.sd, std::log(events / exposure)};
}

// Each is midway between the two event times nearest its quantile, or on a tie.
std::vector<double> quantile_cuts(const FollowUp& follow_up, int most_intervals) {
  std::vector<double> times = follow_up.events.time;
  std::ranges::sort(times);
  const size_t intervals = std::min<size_t>(times.size() / kEventsPerInterval, most_intervals);
  std::vector<double> cuts;
  for (size_t k = 1; k < intervals; ++k) {
    const size_t above = k * times.size() / intervals;
    const double cut = (times[above - 1] + times[above]) / 2;
    if (cut > (cuts.empty() ? 0 : cuts.back()) && cut < follow_up.last_time) cuts.push_back(cut);
  }
  return cuts;
}

std::vector<double> equal_cuts(double last_time, int intervals) {
  std::vector<double> cuts;
  for (int k = 1; k < intervals; ++k) cuts.push_back(last_time * k / intervals);
  return cuts;
}

}  // namespace

FollowUp summarise_follow_up(const OutcomeSpec& outcome, const Frame& frame,
                             std::span<const Spell> spells) {
  const std::vector<const Column*> covariates = covariates_of(outcome, frame);
  FollowUp follow_up;
  double exposure = 0;
  for (int row = 0; row < frame.rows(); ++row) {
    const Spell& spell = spells[row];
    exposure += spell.rough_time() - spell.entry;
    follow_up.last_time = std::max(follow_up.last_time, spell.limit);
    if (spell.has_event()) follow_up.events.add(row, spell.rough_time());
    if (!merely_splits(frame, covariates, spells, row)) follow_up.ends.add(row, spell.rough_time());
  }
  if (!(exposure > 0)) {
    throw outcome.response.expr.error("no row has any time at risk. Check the columns of times.",
                                      Status::invalid_data);
  }
  follow_up.scale = time_scale(follow_up, exposure);
  return follow_up;
}

std::vector<double> choose_cuts(const Spec& spec, const OutcomeSpec& outcome, const CutRule& rule,
                                const FollowUp& follow_up) {
  if (!outcome.cuts) {
    return spec.default_priors == DefaultPriors::inlajoint
               ? equal_cuts(follow_up.last_time, kInlajointIntervals)
               : quantile_cuts(follow_up, rule.most_default_intervals);
  }
  const std::vector<double>& cuts = *outcome.cuts;
  if (rule.within_follow_up && !cuts.empty() && cuts.back() >= follow_up.last_time) {
    throw outcome.error("cuts", fmt::format("the knot {} is not before the last time, {}. Keep the "
                                            "knots within follow-up.",
                                            cuts.back(), follow_up.last_time));
  }
  return cuts;
}

}  // namespace tenon
