// A subject's outcome is known if it has an event by the horizon H, or is followed to H without
// one. Each known subject is weighted by 1 / G(min(T, H)-), where G is the Kaplan-Meier estimate of
// being uncensored, in which events come before the censorings that they tie with. Cases have the
// event by H; controls are the other known subjects, those with a competing event among them.
#include "predict/accuracy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numeric/random.hpp"

namespace tenon {
namespace {

using End = ScoredSubject::End;

constexpr int kResamples = 1000;

bool is_lost(const ScoredSubject& one, double horizon) {
  return one.end == End::censored && one.time < horizon;
}

class Scorer {
 public:
  Scorer(std::span<const ScoredSubject> subjects, double horizon, int groups)
      : subjects_(subjects),
        horizon_(horizon),
        by_time_(subjects.size()),
        weights_(subjects.size()) {
    std::iota(by_time_.begin(), by_time_.end(), 0);
    by_risk_ = by_time_;
    std::ranges::stable_sort(by_time_, {}, [&](int i) { return subjects[i].time; });
    std::ranges::stable_sort(by_risk_, {}, [&](int i) { return subjects[i].risk; });
    const size_t count = subjects.size();
    for (size_t g = 1, first = 0; first < count; ++g) {
      size_t end = (g * count + groups - 1) / groups;
      if (end <= first) continue;
      while (end < count && risk(end) == risk(end - 1)) ++end;
      std::vector<int>& members =
          groups_.emplace_back(by_risk_.begin() + first, by_risk_.begin() + end);
      std::ranges::stable_sort(members, {}, [&](int i) { return subjects[i].time; });
      first = end;
    }
  }

  const std::vector<std::vector<int>>& groups() const { return groups_; }

  // AUC, Brier score, the null Brier score, observed over expected, and each group's observed risk,
  // where each subject counts so many times.
  std::vector<double> statistics(std::span<const double> counts) {
    const double observed = weigh(by_time_, counts);
    double total = 0, expected = 0, squares = 0;
    for (size_t i = 0; i < subjects_.size(); ++i) {
      total += counts[i];
      expected += counts[i] * subjects_[i].risk;
      squares += weights_[i] * std::pow(is_case(i) - subjects_[i].risk, 2);
    }
    std::vector<double> all{auc(), std::isnan(observed) ? observed : squares / total,
                            observed * (1 - observed), observed * total / expected};
    for (const std::vector<int>& members : groups_) all.push_back(weigh(members, counts));
    return all;
  }

 private:
  double risk(size_t place) const { return subjects_[by_risk_[place]].risk; }
  bool is_case(size_t i) const {
    return subjects_[i].end == End::event && subjects_[i].time <= horizon_;
  }

  // Sets the members' weights, and returns their observed risk: the Aalen-Johansen estimate. It is
  // undefined if the last of them is censored before the horizon.
  double weigh(std::span<const int> members, std::span<const double> counts) {
    double at_risk = 0;
    for (const int i : members) at_risk += counts[i];
    const double total = at_risk;
    double uncensored = 1, cases = 0;
    for (size_t k = 0; k < members.size();) {
      const double time = subjects_[members[k]].time;
      double censored = 0;
      for (; k < members.size() && subjects_[members[k]].time == time; ++k) {
        const int i = members[k];
        const bool lost = is_lost(subjects_[i], horizon_);
        weights_[i] = lost || counts[i] == 0 ? 0 : counts[i] / uncensored;
        if (is_case(i)) cases += weights_[i];
        censored += lost ? counts[i] : 0;
        at_risk -= lost ? 0 : counts[i];
      }
      if (censored > 0) uncensored *= 1 - censored / at_risk;
      at_risk -= censored;
    }
    return uncensored > 0 ? cases / total : kUndefined;
  }

  // Pairs with equal risks count a half.
  double auc() const {
    double cases = 0, controls = 0, concordant = 0;
    for (size_t k = 0; k < by_risk_.size();) {
      std::array<double, 2> tied{};
      for (const double level = risk(k); k < by_risk_.size() && risk(k) == level; ++k) {
        tied[is_case(by_risk_[k])] += weights_[by_risk_[k]];
      }
      concordant += tied[1] * (controls + tied[0] / 2);
      cases += tied[1];
      controls += tied[0];
    }
    return concordant / (cases * controls);
  }

  std::span<const ScoredSubject> subjects_;
  double horizon_;
  std::vector<int> by_time_, by_risk_;
  std::vector<std::vector<int>> groups_;  // each in order of time
  std::vector<double> weights_;
};

// From the resamples in which it is defined, if most are.
ScoreEstimate estimate(double value, std::vector<double> resampled) {
  std::erase_if(resampled, [](double x) { return !std::isfinite(x); });
  if (!std::isfinite(value) || resampled.size() < kResamples / 2) return {value};
  std::ranges::sort(resampled);
  return {value, sd_of(resampled), quantile_of_sorted(resampled, 0.025),
          quantile_of_sorted(resampled, 0.975)};
}

std::vector<ScoreEstimate> bootstrap(Scorer& scorer, size_t count, uint64_t seed) {
  std::vector<double> counts(count, 1);
  const std::vector<double> values = scorer.statistics(counts);
  std::vector<std::vector<double>> resampled(values.size());
  Random random(seed, 0);
  for (int r = 0; r < kResamples; ++r) {
    std::ranges::fill(counts, 0);
    for (size_t i = 0; i < count; ++i) ++counts[random.below(count)];
    const std::vector<double> again = scorer.statistics(counts);
    for (size_t k = 0; k < again.size(); ++k) resampled[k].push_back(again[k]);
  }
  std::vector<ScoreEstimate> estimates;
  for (size_t k = 0; k < values.size(); ++k)
    estimates.push_back(estimate(values[k], std::move(resampled[k])));
  return estimates;
}

// Resampling cannot vary a risk of 0 or 1, which gets the exact binomial bound instead.
ScoreEstimate with_exact_bound(ScoreEstimate risk, int known) {
  const double bound = std::pow(0.025, 1.0 / known);
  if (risk.value == 0) return {0, kUndefined, 0, 1 - bound};
  return risk.value > 1 - 1e-12 ? ScoreEstimate{1, kUndefined, bound, 1} : risk;
}

}  // namespace

Accuracy measure_accuracy(std::span<const ScoredSubject> subjects, double horizon, int groups,
                          uint64_t seed) {
  Accuracy accuracy;
  for (const ScoredSubject& one : subjects) {
    accuracy.events += one.end == End::event && one.time <= horizon;
    accuracy.competing += one.end == End::competing && one.time <= horizon;
    accuracy.censored += is_lost(one, horizon);
  }
  Scorer scorer(subjects, horizon, groups);
  const std::vector<ScoreEstimate> estimates = bootstrap(scorer, subjects.size(), seed);
  auto next = estimates.begin();
  for (ScoreEstimate* field :
       {&accuracy.auc, &accuracy.brier, &accuracy.null_brier, &accuracy.observed_over_expected}) {
    *field = *next++;
  }
  for (const std::vector<int>& members : scorer.groups()) {
    double sum = 0;
    int known = 0;
    for (const int i : members) {
      sum += subjects[i].risk;
      known += !is_lost(subjects[i], horizon);
    }
    const int count = static_cast<int>(members.size());
    accuracy.calibration.push_back({count, sum / count, with_exact_bound(*next++, known)});
  }
  return accuracy;
}

}  // namespace tenon
