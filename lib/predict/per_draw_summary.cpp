#include <algorithm>
#include <cmath>

#include "numeric/selection.hpp"
#include "predict/per_draw.hpp"

namespace tenon {

Summary summarise_per_draw(const PerDraw& values, std::span<const double> probabilities) {
  std::vector<double> order(values.begin(), values.end());
  Summary summary{.mean = mean_of(order)};
  summary.sd = std::sqrt(variance_of(order, summary.mean));
  if (std::isnan(summary.mean) &&
      std::ranges::any_of(order, [](double x) { return std::isnan(x); })) {
    summary.quantiles.assign(probabilities.size(), kUndefined);
    return summary;
  }
  const auto below = [&](double p) { return static_cast<size_t>(p * (values.size() - 1)); };
  const auto above = [&](double p) { return std::min(below(p) + 1, order.size() - 1); };
  std::vector<size_t> wanted;
  for (const double p : probabilities) wanted.insert(wanted.end(), {below(p), above(p)});
  settle_places(order, std::move(wanted));
  for (const double p : probabilities) {
    const double ends = order[below(p)] + order[above(p)];
    summary.quantiles.push_back(std::isfinite(ends) ? quantile_of_sorted(order, p) : ends);
  }
  return summary;
}

}  // namespace tenon
