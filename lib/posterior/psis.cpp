#include "posterior/psis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "numeric/log_sum.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

struct Pareto {
  double shape;
  double scale;

  double quantile(double p) const { return scale * std::expm1(-shape * std::log1p(-p)) / shape; }
};

// Zhang and Stephens's (2009) estimate: the posterior mean of theta = -shape / scale over a grid,
// under the profile likelihood. The shape is then drawn toward 0.5, as by ten more values.
Pareto fit_pareto(std::span<const double> ascending) {
  const auto n = static_cast<double>(ascending.size());
  const auto shape_at = [&](double theta) {
    return mean_of(ascending, [&](double x) { return std::log1p(-theta * x); });
  };
  const double quartile = ascending[(ascending.size() + 2) / 4 - 1];
  const int grid = 30 + static_cast<int>(std::sqrt(n));
  std::vector<double> thetas(grid);
  std::vector<double> profile(grid);
  for (int j = 0; j < grid; ++j) {
    thetas[j] = 1 / ascending.back() + (1 - std::sqrt(grid / (j + 0.5))) / (3 * quartile);
    const double shape = shape_at(thetas[j]);
    profile[j] = n * (std::log(-thetas[j] / shape) - shape - 1);
  }
  const double total = log_sum_exp(profile);
  double theta = 0;
  for (int j = 0; j < grid; ++j) theta += thetas[j] * std::exp(profile[j] - total);
  const double shape = shape_at(theta);
  return {(n * shape + 5) / (n + 10), -shape / theta};
}

}  // namespace

double smooth_log_ratios(std::span<double> log_ratios) {
  constexpr size_t kShortestTail = 5;
  constexpr double kRounding = 1e-10;
  const double largest = *std::max_element(log_ratios.begin(), log_ratios.end());
  for (double& ratio : log_ratios) ratio -= largest;
  const auto count = static_cast<double>(log_ratios.size());
  const auto length = static_cast<size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count))));
  if (length < kShortestTail) return INFINITY;

  std::vector<int> order(log_ratios.size());
  std::iota(order.begin(), order.end(), 0);
  const auto less = [&](int a, int b) { return log_ratios[a] < log_ratios[b]; };
  const std::span<int> tail = std::span(order).last(length);
  const auto cut = order.end() - std::ssize(tail) - 1;
  std::nth_element(order.begin(), cut, order.end(), less);
  std::sort(tail.begin(), tail.end(), less);
  if (log_ratios[tail.front()] > -kRounding) return kUndefined;

  const double cutoff = std::exp(log_ratios[*cut]);
  std::vector<double> excesses(length);
  for (size_t i = 0; i < length; ++i) excesses[i] = std::exp(log_ratios[tail[i]]) - cutoff;
  const Pareto pareto = fit_pareto(excesses);
  if (!std::isfinite(pareto.shape)) return INFINITY;
  for (size_t i = 0; i < length; ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(length);
    log_ratios[tail[i]] = std::min(0.0, std::log(cutoff + pareto.quantile(p)));
  }
  return pareto.shape;
}

double pareto_threshold(size_t draws) {
  return std::min(0.7, 1 - 1 / std::log10(static_cast<double>(draws)));
}

}  // namespace tenon
