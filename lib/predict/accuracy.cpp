// A subject's outcome is known if it has an event by the horizon H, or is followed to H without
// one. Each known subject is weighted by 1 / G(min(T, H)-), where G is the Kaplan-Meier estimate of
// being uncensored, in which events come before the censorings that they tie with. Cases have the
// event by H; controls are the other known subjects, those with a competing event among them.
#include "predict/accuracy.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "numeric/parallel.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

using End = ScoredSubject::End;

constexpr int kResamples = 1000;

bool is_lost(const ScoredSubject& one, double horizon) {
  return one.end == End::censored && one.time < horizon;
}

// A number for each of several resamples.
using Resampled = Eigen::Array<double, kLanes, 1>;
static_assert(kResamples % kLanes == 0);

// Holds the subjects in order of time.
class Scorer {
 public:
  Scorer(std::span<const ScoredSubject> subjects, double horizon, int groups)
      : subjects_(subjects.begin(), subjects.end()), horizon_(horizon), all_(subjects.size()) {
    std::ranges::stable_sort(subjects_, {}, &ScoredSubject::time);
    std::iota(all_.begin(), all_.end(), 0);
    by_risk_ = all_;
    std::ranges::stable_sort(by_risk_, {}, [&](int i) { return subjects_[i].risk; });
    const size_t count = subjects.size();
    for (size_t g = 1, first = 0; first < count; ++g) {
      size_t end = (g * count + groups - 1) / groups;
      if (end <= first) continue;
      while (end < count && risk(end) == risk(end - 1)) ++end;
      std::ranges::sort(groups_.emplace_back(by_risk_.begin() + first, by_risk_.begin() + end));
      first = end;
    }
  }

  const std::vector<ScoredSubject>& subjects() const { return subjects_; }
  const std::vector<std::vector<int>>& groups() const { return groups_; }

  // AUC, Brier score, the null Brier score, observed over expected, and each group's observed risk,
  // where each subject counts so many times. The counts become weights.
  std::vector<Resampled> statistics(std::span<Resampled> counts) const {
    std::vector<Resampled> all(4);
    for (const std::vector<int>& members : groups_) {
      Resampled size = Resampled::Zero();
      for (const int i : members) size += counts[i];
      all.push_back(observed_risk(members, size, counts, [](int, const Resampled&) {}));
    }
    const auto total = static_cast<double>(subjects_.size());
    Resampled expected = Resampled::Zero(), squares = expected;
    const Resampled observed =
        observed_risk(all_, Resampled::Constant(total), counts, [&](int i, const Resampled& unit) {
          const double error = is_case(i) - subjects_[i].risk;
          expected += counts[i] * subjects_[i].risk;
          counts[i] *= unit;
          squares += counts[i] * (error * error);
        });
    all[0] = auc(counts);
    all[1] = observed.isNaN().select(observed, squares / total);
    all[2] = observed * (1 - observed);
    all[3] = observed * total / expected;
    return all;
  }

 private:
  double risk(size_t place) const { return subjects_[by_risk_[place]].risk; }
  bool is_case(size_t i) const {
    return subjects_[i].end == End::event && subjects_[i].time <= horizon_;
  }

  // The Aalen-Johansen estimate, which is undefined if the last of the members is censored before
  // the horizon. `weigh` gets each one's weight per count, when its count is no longer needed.
  template <class Weigh>
  Resampled observed_risk(std::span<const int> members, const Resampled& total,
                          std::span<const Resampled> counts, Weigh weigh) const {
    constexpr double kNobody = 1e-100;
    const Resampled zero = Resampled::Zero();
    Resampled at_risk = total, unit = Resampled::Ones(), cases = zero, censored = zero;
    bool censoring = false;  // at the current time
    for (size_t k = 0; k < members.size(); ++k) {
      const int i = members[k];
      const bool lost = is_lost(subjects_[i], horizon_);
      at_risk -= counts[i];
      if (lost) censored += counts[i];
      if (is_case(i)) cases += counts[i] * unit;
      weigh(i, lost ? zero : unit);
      censoring = censoring || lost;
      if (!censoring) continue;
      if (k + 1 < members.size() && subjects_[members[k + 1]].time == subjects_[i].time) continue;
      unit *= 1 + censored / at_risk.max(kNobody);
      censored = zero;
      censoring = false;
    }
    return (unit < 1 / kNobody).select(cases / total, kUndefined);
  }

  // Pairs with equal risks count a half.
  Resampled auc(std::span<const Resampled> weights) const {
    Resampled cases = Resampled::Zero(), controls = cases, concordant = cases;
    for (size_t k = 0; k < by_risk_.size();) {
      const Resampled cases_before = cases, controls_before = controls;
      for (const double level = risk(k); k < by_risk_.size() && risk(k) == level; ++k) {
        if (is_case(by_risk_[k])) {
          cases += weights[by_risk_[k]];
        } else {
          controls += weights[by_risk_[k]];
        }
      }
      concordant += (cases - cases_before) * (controls + controls_before);
    }
    return concordant / (2 * cases * controls);
  }

  std::vector<ScoredSubject> subjects_;
  double horizon_;
  std::vector<int> all_, by_risk_;
  std::vector<std::vector<int>> groups_;  // each in order of time
};

// From the resamples in which it is defined, if most are.
ScoreEstimate estimate(double value, std::vector<double> resampled) {
  std::erase_if(resampled, [](double x) { return !std::isfinite(x); });
  if (!std::isfinite(value) || resampled.size() < kResamples / 2) return {value};
  return {value, sd_of(resampled), select_quantile(resampled, 0.025),
          select_quantile(resampled, 0.975)};
}

// A random word is a fraction, whose leading digits to the base `size` pick several subjects.
void resample(Random& random, std::span<Resampled> counts) {
  const uint64_t size = counts.size();
  const auto picks = std::max<uint64_t>(48 / std::bit_width(size), 1);
  std::ranges::fill(counts, Resampled::Zero());
  for (uint64_t done = 0; done < size * kLanes;) {
    uint64_t fraction = random.bits();
    for (const uint64_t end = std::min(done + picks, size * kLanes); done < end; ++done) {
      ++counts[(fraction >> 32) * size >> 32][static_cast<int>(done % kLanes)];
      fraction *= size;
    }
  }
}

std::vector<ScoreEstimate> bootstrap(const Scorer& scorer, uint64_t seed, int threads) {
  constexpr int kTasks = kResamples / kLanes;
  std::vector counts(std::min(kTasks, resolve_threads(threads)),
                     std::vector<Resampled>(scorer.subjects().size(), Resampled::Ones()));
  const std::vector<Resampled> values = scorer.statistics(counts.front());
  std::vector resampled(values.size(), std::vector<double>(kResamples));
  parallel_for(kTasks, static_cast<int>(counts.size()), [&](int task, int thread) {
    Random random(seed, task);
    resample(random, counts[thread]);
    const std::vector<Resampled> again = scorer.statistics(counts[thread]);
    for (size_t k = 0; k < again.size(); ++k)
      std::ranges::copy(again[k], resampled[k].begin() + ptrdiff_t{task} * kLanes);
  });
  std::vector<ScoreEstimate> estimates;
  for (size_t k = 0; k < values.size(); ++k)
    estimates.push_back(estimate(values[k][0], std::move(resampled[k])));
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
                          uint64_t seed, int threads) {
  Accuracy accuracy;
  for (const ScoredSubject& one : subjects) {
    accuracy.events += one.end == End::event && one.time <= horizon;
    accuracy.competing += one.end == End::competing && one.time <= horizon;
    accuracy.censored += is_lost(one, horizon);
  }
  const Scorer scorer(subjects, horizon, groups);
  const std::vector<ScoreEstimate> estimates = bootstrap(scorer, seed, threads);
  auto next = estimates.begin();
  for (ScoreEstimate* field :
       {&accuracy.auc, &accuracy.brier, &accuracy.null_brier, &accuracy.observed_over_expected}) {
    *field = *next++;
  }
  for (const std::vector<int>& members : scorer.groups()) {
    double sum = 0;
    int known = 0;
    for (const int i : members) {
      sum += scorer.subjects()[i].risk;
      known += !is_lost(scorer.subjects()[i], horizon);
    }
    const int count = static_cast<int>(members.size());
    accuracy.calibration.push_back({count, sum / count, with_exact_bound(*next++, known)});
  }
  return accuracy;
}

}  // namespace tenon
