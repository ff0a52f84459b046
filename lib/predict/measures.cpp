#include "predict/measures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "predict/event_forecast.hpp"
#include "predict/request.hpp"

namespace tenon {
namespace {

// With more, each arm is contrasted with the first alone.
constexpr size_t kMostArmsInPairs = 30;

// The log cumulative hazard is taken as linear in log time, as a Weibull's is; from a survival of
// 1, the cumulative hazard as linear in time.
double crossing(double before, double survival_before, double after, double survival_after) {
  const double low = -std::log(survival_before), high = -std::log(std::max(survival_after, 1e-300));
  const double half = std::log(2);
  if (!(low > 0)) return std::lerp(before, after, half / high);
  return before * std::pow(after / before, std::log(half / low) / std::log(high / low));
}

// Per arm and rank. Arms that tie share their ranks.
std::vector<std::vector<double>> rank_probabilities(std::span<const PerDraw> arms) {
  const size_t count = arms.size();
  const int draws = arms.front().size();
  std::vector<std::vector<double>> ranks(count, std::vector<double>(count));
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int d = 0; d < draws; ++d) {
    const auto value = [&](size_t arm) { return std::fmax(arms[arm][d], -HUGE_VAL); };
    std::ranges::sort(order, [&](size_t a, size_t b) { return value(a) > value(b); });
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && value(order[end]) == value(order[first])) ++end;
      const double share = 1 / (static_cast<double>(end - first) * draws);
      for (size_t k = first; k < end; ++k) {
        for (size_t rank = first; rank < end; ++rank) ranks[order[k]][rank] += share;
      }
    }
  }
  return ranks;
}

// Ties count a half.
double probability_larger(const PerDraw& a, const PerDraw& b) {
  double sum = 0;
  for (int d = 0; d < a.size(); ++d) sum += a[d] > b[d] ? 1 : a[d] == b[d] ? 0.5 : 0;
  return sum / a.size();
}

PerDraw difference(PerDraw a, const PerDraw& b) {
  for (int d = 0; d < a.size(); ++d) a[d] = a[d] == b[d] ? 0 : a[d] - b[d];
  return a;
}

}  // namespace

// Simpson's rule, at first in u, where time is from + (knee - from) u^2. The integrand is zero at
// u = 0.
AreaRule area_rule(double from, double to, bool on_grid) {
  constexpr int kIntervals = kDefaultTimes - 1, kGradedIntervals = 3;
  static_assert((kIntervals - kGradedIntervals) % 2 == 0);
  const auto simpson = [](int k, int last) { return (k == last ? 1 : k % 2 == 1 ? 4 : 2) / 3.0; };
  const double knee = on_grid ? default_time(from, to, kGradedIntervals) : to;
  const int steps = on_grid ? 16 : 64;
  AreaRule rule{graded_times(from, knee, steps), {}};
  for (int k = 1; k <= steps; ++k)
    rule.weights.push_back(simpson(k, steps) * 2 * (knee - from) * k / (steps * steps));
  if (!on_grid) return rule;
  const double width = (to - from) / kIntervals;
  rule.weights.back() += width / 3;
  for (int k = 1; k <= kIntervals - kGradedIntervals; ++k) {
    rule.times.push_back(default_time(from, to, kGradedIntervals + k));
    rule.weights.push_back(simpson(k, kIntervals - kGradedIntervals) * width);
  }
  return rule;
}

PerDraw restricted_mean(const AreaRule& rule, std::span<const PerDraw> survival) {
  PerDraw area(survival.front().size());
  for (size_t k = 0; k < survival.size(); ++k)
    add_scaled(rule.weights[k], survival[k].packs(), area);
  return area;
}

void SampledSurvival::add(double time, PerDraw value) {
  const auto place = std::ranges::lower_bound(times, time) - times.begin();
  times.insert(times.begin() + place, time);
  values.insert(values.begin() + place, std::move(value));
}

std::vector<double> SampledSurvival::falls() const {
  std::vector<double> falls;
  double level = 1;
  for (const PerDraw& value : values) {
    const double before = std::exchange(level, mean_of({value.begin(), value.end()}));
    falls.push_back(before - level);
  }
  return falls;
}

// A step far longer than its neighbour may hide the shoulder of a fall.
std::vector<double> SampledSurvival::finer_times() const {
  constexpr double kResolved = 0.02, kFlat = 1e-5, kFarLonger = 3.5;
  constexpr int kParts = 3;
  const auto start = [&](size_t k) { return k == 0 ? from : times[k - 1]; };
  const auto width = [&](size_t k) { return k < times.size() ? times[k] - start(k) : HUGE_VAL; };
  const std::vector<double> fall = falls();
  std::vector<double> finer;
  for (size_t k = 0; k < times.size(); ++k) {
    const bool uneven = width(k) > kFarLonger * std::min(width(k == 0 ? k : k - 1), width(k + 1));
    if (!(fall[k] > (uneven ? kFlat : kResolved))) continue;
    for (int part = 1; part < kParts; ++part) finer.push_back(start(k) + width(k) * part / kParts);
  }
  return finer;
}

PerDraw SampledSurvival::trapezoid_area() const {
  PerDraw area(values.front().size(), 0.5 * (times.front() - from));
  for (size_t k = 0; k < times.size(); ++k) {
    const double width = times[std::min(k + 1, times.size() - 1)] - (k == 0 ? from : times[k - 1]);
    add_scaled(0.5 * width, values[k].packs(), area);
  }
  return area;
}

PerDraw SampledSurvival::median() const {
  PerDraw median(values.front().size(), HUGE_VAL);
  for (int d = 0; d < median.size(); ++d) {
    const size_t k =
        std::ranges::partition_point(values, [d](const PerDraw& s) { return s[d] > 0.5; }) -
        values.begin();
    if (k == times.size()) continue;
    median[d] = from + crossing(k == 0 ? 0 : times[k - 1] - from, k == 0 ? 1 : values[k - 1][d],
                                times[k] - from, values[k][d]);
  }
  return median;
}

void compare_arms(const DrawnMeasure& measure, std::span<const std::string> arms,
                  std::span<const double> thresholds, std::span<const double> probabilities,
                  PopulationPredictions& results) {
  std::vector<std::vector<double>> ranks = rank_probabilities(measure.arms);
  for (size_t a = 0; a < arms.size(); ++a) {
    const PerDraw& own = measure.arms[a];
    ArmMeasure row{arms[a], measure.outcome, measure.name, summarise_per_draw(own, probabilities),
                   std::move(ranks[a])};
    for (const double threshold : thresholds) {
      row.above.push_back(
          mean_of({own.begin(), own.end()}, [&](double x) { return x > threshold ? 1.0 : 0.0; }));
    }
    results.measures.push_back(std::move(row));
    for (size_t b = 0; b < a && (b == 0 || arms.size() <= kMostArmsInPairs); ++b) {
      results.contrasts.push_back(
          {arms[a], arms[b], measure.outcome, measure.name,
           summarise_per_draw(difference(own, measure.arms[b]), probabilities),
           probability_larger(own, measure.arms[b])});
    }
  }
}

}  // namespace tenon
