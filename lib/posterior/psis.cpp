#include "posterior/psis.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "numeric/log_sum.hpp"
#include "numeric/selection.hpp"
#include "numeric/sort.hpp"
#include "posterior/sample_statistics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posterior/psis.cpp"
#include <hwy/foreach_target.h>

#include "numeric/fold-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// The mean of log(1 - theta x), for a theta in each lane. One logarithm serves as many factors as
// cannot overflow.
HWY_INLINE Vec mean_log_factor(Vec theta, std::span<const double> x, size_t factors_per_log) {
  Vec sum = splat(0);
  for (size_t i = 0; i < x.size();) {
    Vec product = splat(1);
    for (const size_t end = std::min(x.size(), i + factors_per_log); i < end; ++i)
      product = product * hn::NegMulAdd(theta, splat(x[i]), splat(1));
    sum = sum + log(product);
  }
  return sum * (1 / static_cast<double>(x.size()));
}

struct Pareto {
  double shape;
  double scale;
};

// Zhang and Stephens's (2009) estimate: the posterior mean of theta = -shape / scale over a grid,
// under the profile likelihood. The shape is then drawn toward 0.5, as by ten more values.
Pareto fit_pareto(std::span<const double> ascending) {
  const auto n = static_cast<double>(ascending.size());
  const double quartile = ascending[(ascending.size() + 2) / 4 - 1];
  const double spread = ascending.back() / quartile;
  if (!(spread < 1e290)) return {INFINITY, 0};
  const int grid = 30 + static_cast<int>(std::sqrt(n));
  // Every factor lies between the reciprocal of this and itself.
  const double widest = 12.0 * grid * spread;
  const size_t factors_per_log = std::max(1, 1000 / (std::ilogb(widest) + 1));

  std::vector<double> thetas(grid), profile(grid);
  fill_by_place(thetas, [&](Vec j) HWY_ATTR {
    return 1 / ascending.back() + (1.0 - hn::Sqrt(grid / (j + 0.5))) * (1 / (3 * quartile));
  });
  transform(thetas, profile.data(), [&](Vec theta) HWY_ATTR {
    const Vec shape = mean_log_factor(theta, ascending, factors_per_log);
    return n * (log(-theta / shape) - shape - 1.0);
  });
  const double total = tenon::log_sum_exp(profile);
  transform(profile, profile.data(), [&](Vec x) HWY_ATTR { return exp(x - total); });
  double theta = 0;
  for (int j = 0; j < grid; ++j) theta += thetas[j] * profile[j];
  const double shape =
      sum_of(ascending, 0, [theta](Vec x) HWY_ATTR { return log1p(-theta * x); }) / n;
  return {(n * shape + 5) / (n + 10), -shape / theta};
}

// Of a few values, by counting those below each: there is no branch to guess wrong.
std::vector<double> ascending_of(std::span<const double> values) {
  std::vector<double> ranks(values.size());
  transform(values, ranks.data(), [&](Vec x) HWY_ATTR {
    Vec below[2] = {splat(0), splat(0)};
    const auto count = [&](double other) HWY_ATTR {
      below[0] = std::exchange(below[1], select(x > other, below[0] + 1.0, below[0]));
    };
#pragma GCC unroll 4
    for (const double other : values) count(other);
    return below[0] + below[1];
  });
  std::vector<double> sorted(values.size(), -kVecInfinity);
  for (size_t i = 0; i < values.size(); ++i) sorted[static_cast<int>(ranks[i])] = values[i];
  for (size_t i = 1; i < sorted.size(); ++i) sorted[i] = std::max(sorted[i], sorted[i - 1]);
  return sorted;
}

struct SmoothedTail {
  double pareto_k;
  double added_draws = 0;  // the sum of each ratio's relative change
};

size_t tail_length(size_t draws) {
  const auto count = static_cast<double>(draws);
  return static_cast<size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count))));
}

// In place. The tail ascends from the cutoff to at most 1.
SmoothedTail smooth_tail(std::span<double> tail, double cutoff) {
  constexpr size_t kShortestTail = 5;
  constexpr double kRounding = 1e-10, kLeastCutoff = 1e-250;
  if (tail.size() < kShortestTail) return {INFINITY};
  if (tail.front() > 1 - kRounding) return {kUndefined};
  if (cutoff < kLeastCutoff) return {INFINITY};

  const auto length = static_cast<double>(tail.size());
  std::vector<double> work(tail.size());
  transform(tail, work.data(), [cutoff](Vec x) HWY_ATTR { return x - cutoff; });
  const Pareto pareto = fit_pareto(work);
  if (!std::isfinite(pareto.shape)) return {INFINITY};
  fill_by_place(work, [&](Vec i) HWY_ATTR {
    const Vec excess = expm1(-pareto.shape * log1p((i + 0.5) * (-1 / length)));
    return hn::Min(splat(1), cutoff + excess * (pareto.scale / pareto.shape));
  });
  SmoothedTail smoothed{pareto.shape};
  for (size_t i = 0; i < tail.size(); ++i) {
    smoothed.added_draws += (work[i] - tail[i]) / tail[i];
    tail[i] = work[i];
  }
  return smoothed;
}

// A ratio is the least likelihood over the draw's, so an unsmoothed one times its own is constant.
LeftOut leave_unit_out(std::span<const double> log_likelihood) {
  const auto count = static_cast<double>(log_likelihood.size());
  const auto lesser = [](Vec a, Vec b) HWY_ATTR { return hn::Min(a, b); };
  const double least =
      std::ranges::min(fold(log_likelihood, kVecInfinity, kVecInfinity, lesser).lane);
  std::vector<double> ratios(log_likelihood.size());
  transform(log_likelihood, ratios.data(), [least](Vec x) HWY_ATTR { return exp(least - x); });
  double log_total =
      least + std::log(sum_of(ratios, kVecInfinity, [](Vec x) HWY_ATTR { return 1.0 / x; }));
  if (std::isinf(log_total)) log_total = tenon::log_sum_exp(log_likelihood);

  const size_t rest = std::max<size_t>(1, ratios.size() - tail_length(ratios.size()));
  settle_places(ratios, {rest - 1});
  std::vector<double> top = ascending_of(std::span(ratios).subspan(rest));
  const SmoothedTail tail = smooth_tail(top, ratios[rest - 1]);
  // Summed only now, since smoothing may shrink the largest ratio by more than a double's digits.
  std::ranges::copy(top, ratios.data() + rest);
  const double weight = sum_of(ratios, 0, [](Vec x) HWY_ATTR { return x; });
  return {log_total - std::log(count), least + std::log((count + tail.added_draws) / weight),
          tail.pareto_k};
}

// The `count` largest of `draws` evenly spaced quantiles of weighted values, ascending.
std::vector<double> top_quantiles(std::span<const double> values, std::span<const double> weights,
                                  size_t draws, size_t count) {
  const double step = static_cast<double>(values.size()) / static_cast<double>(draws);
  std::vector<double> top(values.begin(), values.end()), quantiles(count);
  std::vector<uint32_t> places(values.size());
  for (auto tried = static_cast<size_t>(2.5 * step * static_cast<double>(count)) + 1;; tried *= 2) {
    const size_t rest = values.size() - std::min(tried, values.size());
    settle_places(top, {rest});
    const double lowest = top[rest];
    size_t size = 0;
    for (uint32_t i = 0; i < values.size(); ++i) {
      places[size] = i;
      size += values[i] >= lowest;
    }
    std::vector<double> kept(size);
    for (size_t i = 0; i < size; ++i) kept[i] = values[places[i]];
    // They span hundreds of powers of ten, and evenly spread keys sort fastest.
    transform(kept, kept.data(),
              [lowest](Vec x) HWY_ATTR { return log(0.1 + log(x * (1 / lowest))); });
    const std::vector<IndexedValue> sorted = sort_with_indices(kept);
    // Each value is written where its share starts, and then carried down to the next.
    std::ranges::fill(quantiles, kVecInfinity);
    double above = 0.5;
    for (size_t i = size; i-- > 0 && above < static_cast<double>(count);) {
      quantiles[count - 1 - static_cast<int>(above)] = values[places[sorted[i].index]];
      above += weights[places[sorted[i].index]] / step;
    }
    if (above < static_cast<double>(count) && rest > 0) continue;
    for (size_t i = count - 1; i-- > 0;) quantiles[i] = std::min(quantiles[i], quantiles[i + 1]);
    return quantiles;
  }
}

LeftOut leave_weighted_unit_out(std::span<const double> log_likelihood,
                                std::span<const double> weights) {
  const auto count = static_cast<double>(weights.size());
  std::vector<double> work(weights.size());
  const auto weighted_mean = [&] {
    return std::transform_reduce(work.begin(), work.end(), weights.begin(), 0.0) / count;
  };
  const auto greater = [](Vec a, Vec b) HWY_ATTR { return hn::Max(a, b); };
  const double most =
      std::ranges::max(fold(log_likelihood, -kVecInfinity, -kVecInfinity, greater).lane);
  transform(log_likelihood, work.data(), [most](Vec x) HWY_ATTR { return exp(x - most); });
  const double fitted = most + std::log(weighted_mean());
  // A draw far out may be hundreds below the rest, with a weight to match.
  transform(work, work.data(), [](Vec x) HWY_ATTR { return 1.0 / hn::Max(x, splat(1e-300)); });
  const double mean_ratio = weighted_mean();

  std::vector<double> top =
      top_quantiles(work, weights, kWeightedLike, tail_length(kWeightedLike) + 1);
  const double largest = top.back();
  transform(top, top.data(), [largest](Vec x) HWY_ATTR { return x * (1 / largest); });
  const SmoothedTail tail = smooth_tail(std::span(top).subspan(1), top.front());
  return {fitted, most - std::log(mean_ratio), tail.pareto_k};
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(leave_unit_out);
HWY_EXPORT(leave_weighted_unit_out);

LeftOut leave_out(std::span<const double> log_likelihood) {
  return HWY_DYNAMIC_DISPATCH(leave_unit_out)(log_likelihood);
}

LeftOut leave_out(std::span<const double> log_likelihood, std::span<const double> weights) {
  return HWY_DYNAMIC_DISPATCH(leave_weighted_unit_out)(log_likelihood, weights);
}

double pareto_threshold(size_t draws) {
  return std::min(0.7, 1 - 1 / std::log10(static_cast<double>(draws)));
}

}  // namespace tenon
#endif
