#include "simulate/design/thresholds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

using At = RecordLayout;

// Per trial in which one of the decisions is null: the threshold below which it makes an error,
// with the sign turned so that higher is stricter. They descend.
std::vector<double> error_scores(const TrialRecords& records, int scenario, int analysis, int first,
                                 int end, double sign) {
  std::vector<double> scores;
  for (int trial = 0; trial < records.trials; ++trial) {
    const std::span<const double> row = records.row(records.index(trial, scenario, analysis));
    double score = NAN;
    for (int d = first; d < end; ++d) {
      const std::span<const double> cells = row.subspan(records.layout.decision(d));
      if (cells[At::kNull] == 0) continue;
      score = std::fmax(score, has_ending(cells, Ending::final_look) ? sign * cells[At::kStatistic]
                               : has_ending(cells, Ending::early_success) ? HUGE_VAL
                                                                          : -HUGE_VAL);
    }
    if (!std::isnan(score)) scores.push_back(score);
  }
  std::ranges::sort(scores, std::greater());
  return scores;
}

// Its error is half the distance between the scores one binomial sd of ranks to either side.
FinalThreshold critical_score(std::span<const double> scores, double goal) {
  const auto n = static_cast<double>(scores.size());
  const auto at = [&](double rank) {
    return scores[static_cast<size_t>(std::clamp(rank, 0.0, n - 1))];
  };
  const double allowed = std::floor(goal * n + 1e-9);
  const double spread = std::ceil(std::sqrt(n * goal * (1 - goal)));
  const double mcse = (at(allowed - spread) - at(allowed + spread)) / 2;
  return {at(allowed), std::isfinite(mcse) ? mcse : kUndefined};
}

// Trials with equal counts of responders have probabilities that differ by the engine's error
// alone. Raising the threshold by a small share of its tail keeps them on one side. It is then
// rounded up to six decimals, so that a protocol can quote it.
double past_ties(double score) {
  constexpr double kMargin = 0.02;
  const double tail = std::min(std::abs(score), 1 - std::abs(score));
  return std::ceil((score + kMargin * tail) * 1e6) / 1e6;
}

}  // namespace

std::vector<FinalThreshold> final_thresholds(const TrialPlan& plan, const TrialRecords& records,
                                             int analysis, std::vector<std::string>& warnings) {
  const TrialDesign& design = plan.design();
  const TrialAnalysis& asked = design.analyses[analysis];
  std::vector<FinalThreshold> thresholds(design.decisions(),
                                         {asked.threshold.value_or(design.success.threshold)});
  if (!design.calibration) return thresholds;

  const CalibrationGoal& goal = *design.calibration;
  const double sign = design.success.above ? 1 : -1;
  const int group = goal.per_basket ? 1 : design.decisions();
  for (int first = 0; first < design.decisions(); first += group) {
    FinalThreshold strictest{-HUGE_VAL};
    for (const int scenario : goal.scenarios) {
      const std::vector<double> scores =
          error_scores(records, scenario, analysis, first, first + group, sign);
      if (scores.empty()) continue;
      const FinalThreshold found = critical_score(scores, goal.type_one_error);
      if (found.value > strictest.value) strictest = found;
    }
    if (std::isfinite(strictest.value)) {
      const bool is_probability = plan.analysis(analysis).success.front().is_condition();
      strictest.value = sign * (is_probability ? past_ties(strictest.value) : strictest.value);
      std::fill_n(thresholds.begin() + first, group, strictest);
      continue;
    }
    warnings.push_back(fmt::format(
        "The threshold of {}{} is not calibrated, and stays at {}: {}.", in_quotes(asked.name),
        group < design.decisions() ? " for " + in_quotes(design.study.baskets.levels[first]) : "",
        thresholds[first].value,
        strictest.value > 0
            ? "interim successes alone make more errors than the goal allows"
            : "too few null trials reach the final look for any threshold to pass the goal"));
  }
  return thresholds;
}

}  // namespace tenon
