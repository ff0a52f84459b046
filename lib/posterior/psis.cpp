#include "posterior/psis.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "numeric/log_sum.hpp"
#include "numeric/selection.hpp"
#include "numeric/sort.hpp"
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
  const auto shape_at = [&](double theta) { return sum_log1p(-theta, ascending) / n; };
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

// The `count` largest values, or more where there are ties.
std::vector<IndexedValue> largest_ascending(std::span<const double> values, size_t count) {
  std::vector<double> kept(values.begin(), values.end());
  settle_places(kept, {values.size() - count});
  const double least = kept[values.size() - count];
  std::vector<uint32_t> places(values.size());
  size_t size = 0;
  for (uint32_t i = 0; i < values.size(); ++i) {
    kept[size] = values[i];
    places[size] = i;
    size += values[i] >= least;
  }
  std::vector<IndexedValue> largest = sort_with_indices(std::span(kept).first(size));
  for (IndexedValue& item : largest) item.index = places[item.index];
  return largest;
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

  const std::vector<IndexedValue> top = largest_ascending(log_ratios, length + 1);
  const std::span<const IndexedValue> tail = std::span(top).last(length);
  if (tail.front().value > -kRounding) return kUndefined;

  const double cutoff = std::exp(top.front().value);
  std::vector<double> excesses(length);
  for (size_t i = 0; i < length; ++i) excesses[i] = std::exp(tail[i].value) - cutoff;
  const Pareto pareto = fit_pareto(excesses);
  if (!std::isfinite(pareto.shape)) return INFINITY;
  for (size_t i = 0; i < length; ++i) {
    const double p = (static_cast<double>(i) + 0.5) / static_cast<double>(length);
    log_ratios[tail[i].index] = std::min(0.0, std::log(cutoff + pareto.quantile(p)));
  }
  return pareto.shape;
}

double pareto_threshold(size_t draws) {
  return std::min(0.7, 1 - 1 / std::log10(static_cast<double>(draws)));
}

}  // namespace tenon
