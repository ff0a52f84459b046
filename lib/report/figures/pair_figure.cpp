// Joint posteriors, two quantities at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "numeric/sort.hpp"
#include "report/figures/shown.hpp"
#include "report/plot/contour.hpp"

namespace tenon {
namespace {

constexpr size_t kMostQuantities = 5;
constexpr size_t kContourDraws = 16'384;  // behind a contour
constexpr size_t kCloud = 400;
constexpr size_t kPairDivergences = 100;
constexpr double kPairTail = 0.002;  // left out at each end of an axis
constexpr std::array kShares = {0.5, 0.9};

std::vector<double> thinned(const std::vector<double>& draws, size_t at_most) {
  if (draws.size() <= at_most) return draws;
  std::vector<double> some(at_most);
  for (size_t i = 0; i < some.size(); ++i) some[i] = draws[i * draws.size() / some.size()];
  return some;
}

// With mean 0 and length 1, so that a product of two is their correlation. Empty for draws that
// are not finite or that take fewer than three values.
std::vector<double> standardised(std::vector<double> draws) {
  const double mean = mean_of(draws);
  const double length = std::sqrt(variance_of(draws, mean) * static_cast<double>(draws.size() - 1));
  const auto [lowest, highest] = std::minmax_element(draws.begin(), draws.end());
  const auto is_between = [low = *lowest, high = *highest](double x) {
    return low < x && x < high;
  };
  if (!std::isfinite(length) || std::none_of(draws.begin(), draws.end(), is_between)) return {};
  for (double& draw : draws) draw = (draw - mean) / length;
  return draws;
}

// How well each deserves a place: its largest correlation with another.
std::vector<double> claims_of(const std::vector<std::vector<double>>& scores,
                              const std::vector<std::string>& names) {
  std::vector<double> strongest(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const double size = std::abs(
          std::transform_reduce(scores[i].begin(), scores[i].end(), scores[j].begin(), 0.0));
      for (const size_t k : {i, j}) strongest[k] = std::max(strongest[k], size);
    }
  }
  // Many of one kind, such as a baseline's log hazards, tell one story: only their best two
  // compete.
  std::map<std::string, int> seen;
  std::vector<IndexedValue> ranked = sort_with_indices(strongest);
  for (auto each = ranked.rbegin(); each != ranked.rend(); ++each) {
    const std::string& name = names[each->index];
    if (++seen[name.substr(0, name.find('['))] > 2) strongest[each->index] -= 1;
  }
  return strongest;
}

// Those of the strongest correlations, in the order given. A quantity that is a function of another
// row would always win, so only parameters compete.
std::vector<int> most_correlated(const ShownFit& shown, RowList rows) {
  std::vector<int> usable;
  std::vector<std::vector<double>> scores;
  for (const int row : rows) {
    const Quantity& quantity = shown.quantities[row];
    if (!quantity.is_plain() || quantity.is_indicator(*shown.fit)) continue;
    std::vector<double> score = standardised(thinned(quantity.draws(*shown.fit), kContourDraws));
    if (score.empty()) continue;
    usable.push_back(row);
    scores.push_back(std::move(score));
  }
  std::vector<double> strongest = claims_of(
      scores, cells<std::string>(usable, [&](int row) { return shown.quantities[row].name(); }));
  while (usable.size() > kMostQuantities) {
    const auto weakest = std::min_element(strongest.begin(), strongest.end());
    usable.erase(usable.begin() + (weakest - strongest.begin()));
    strongest.erase(weakest);
  }
  return usable;
}

struct PairAxis {
  Axis axis;
  std::vector<std::vector<double>> draws;  // by fit
};

PairAxis variable_of(ShownFits fits, int row) {
  PairAxis variable;
  double from = HUGE_VAL;
  double to = -HUGE_VAL;
  for (const ShownFit& shown : fits) {
    std::vector<double> draws =
        variable.draws.emplace_back(shown.quantities[row].draws(*shown.fit));
    from = std::min(from, select_quantile(draws, kPairTail));
    to = std::max(to, select_quantile(draws, 1 - kPairTail));
  }
  variable.axis = {fits.front().quantities[row].name(), from, to};
  return variable;
}

Panel pair_panel(ShownFits fits, const PairAxis& x, const PairAxis& y) {
  Panel panel{"", x.axis, y.axis};
  for (size_t side = 0; side < fits.size(); ++side) {
    if (!is_sampled(*fits[side].fit)) continue;
    panel.cloud(fits[side].series, thinned(x.draws[side], kCloud), thinned(y.draws[side], kCloud));
  }
  for (size_t side = 0; side < fits.size(); ++side) {
    Outline outline = density_contours(thinned(x.draws[side], kContourDraws),
                                       thinned(y.draws[side], kContourDraws), kShares);
    panel.line(fits[side].series, std::move(outline.x), std::move(outline.y));
    const std::vector<size_t> divergent = divergent_draws(*fits[side].fit, kPairDivergences);
    if (divergent.empty()) continue;
    panel.points({"divergence", kAlarmStyle},
                 cells<double>(divergent, [&](size_t draw) { return x.draws[side][draw]; }),
                 cells<double>(divergent, [&](size_t draw) { return y.draws[side][draw]; }));
  }
  return panel;
}

}  // namespace

Figure pair_figure(ShownFits fits, RowList rows) {
  std::vector<PairAxis> variables;
  for (const int row : most_correlated(fits.back(), rows)) {
    variables.push_back(variable_of(fits, row));
  }
  if (variables.size() < 2) return {};
  const size_t side = variables.size() - 1;
  Figure figure{
      "Joint posteriors of strongly correlated parameters. Contours enclose 50% and 90% "
      "of each fit's draws. Equal marginals do not prove an equal joint posterior.",
      std::vector<Panel>(side * side), static_cast<int>(side), 0.78};
  for (size_t row = 0; row < side; ++row) {
    for (size_t column = 0; column <= row; ++column) {
      Panel& panel = figure.panels[row * side + column];
      panel = pair_panel(fits, variables[column], variables[row + 1]);
      if (column > 0) panel.y.label.clear();
      if (row + 1 < side) panel.x.label.clear();
    }
  }
  return figure;
}

}  // namespace tenon
