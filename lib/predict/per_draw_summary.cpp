#include <algorithm>
#include <cmath>

#include "predict/per_draw.hpp"

namespace tenon {
namespace {

constexpr ptrdiff_t kShortRun = 8;

// Without a branch on the values, which a processor could not foresee.
template <class Condition>
double* move_forward(double* first, double* last, Condition condition) {
  for (double* at = first; at != last; ++at) {
    const double value = *at;
    *at = *first;
    *first = value;
    first += condition(value);
  }
  return first;
}

// Puts in each of the wanted places, which ascend, the value that sorting would. The draws are in
// no order, so any three give a fair pivot.
void select(double* first, double* last, std::span<double* const> wanted) {
  while (!wanted.empty() && last - first > kShortRun) {
    const double a = *first, b = first[(last - first) / 2], c = last[-1];
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    double* middle = move_forward(first, last, [pivot](double x) { return x < pivot; });
    const bool is_least = middle == first;
    if (is_least) middle = move_forward(first, last, [pivot](double x) { return x <= pivot; });
    const size_t before = std::ranges::lower_bound(wanted, middle) - wanted.begin();
    if (!is_least) select(first, middle, wanted.first(before));
    first = middle;
    wanted = wanted.subspan(before);
  }
  if (!wanted.empty()) std::sort(first, last);
}

}  // namespace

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
  std::vector<double*> wanted;
  for (const double p : probabilities)
    wanted.insert(wanted.end(), {&order[below(p)], &order[above(p)]});
  std::ranges::sort(wanted);
  select(order.data(), order.data() + order.size(), wanted);
  for (const double p : probabilities) {
    const double ends = order[below(p)] + order[above(p)];
    summary.quantiles.push_back(std::isfinite(ends) ? quantile_of_sorted(order, p) : ends);
  }
  return summary;
}

}  // namespace tenon
