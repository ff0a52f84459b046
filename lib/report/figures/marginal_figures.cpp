// Densities and distribution functions of the fits, with the prior.
#include <algorithm>
#include <cmath>

#include "report/figures/priors.hpp"
#include "report/figures/shown.hpp"

namespace tenon {
namespace {

constexpr double kTail = 0.001;  // left out at each end
constexpr double kFurthest = 4;  // a window's reach past the quartiles, in their distances
constexpr int kCurvePoints = 97;
constexpr double kHeadroom = 1.06;  // over the tallest posterior

using Distributions = std::vector<std::unique_ptr<Distribution>>;

struct Window {
  double from;
  double to;
};

// Empty where a posterior has two values or fewer, and so nothing to draw.
std::optional<Window> window_of(const Distributions& posteriors) {
  Window window{HUGE_VAL, -HUGE_VAL};
  for (const auto& posterior : posteriors) {
    const double low = posterior->quantile(kTail);
    const double high = posterior->quantile(1 - kTail);
    if (!(posterior->cdf(low + (high - low) * (1 - 1e-9)) > posterior->cdf(low))) continue;
    const double first = posterior->quantile(0.25);
    const double third = posterior->quantile(0.75);
    const double reach = third > first ? kFurthest * (third - first) : HUGE_VAL;
    window.from = std::min(window.from, std::max(low, first - reach));
    window.to = std::max(window.to, std::min(high, third + reach));
  }
  if (!std::isfinite(window.to - window.from)) return {};
  return window;
}

std::vector<double> values_at(const Distribution& distribution,
                              double (Distribution::*function)(double) const,
                              const std::vector<double>& points) {
  return cells<double>(points, [&](double x) { return (distribution.*function)(x); });
}

// Draws are shown as a histogram, which no smoothing can flatter.
void add_histogram(const Distribution& posterior, const Window& window, size_t draws,
                   const Series& series, bool filled, Panel& panel) {
  const int bins = std::clamp(static_cast<int>(2 * std::cbrt(draws)), 8, 48);
  const double width = (window.to - window.from) / bins;
  std::vector<double> edges = evenly_spaced(window.from, window.to, bins + 1);
  const std::vector<double> below = values_at(posterior, &Distribution::cdf, edges);
  std::vector<double> heights(bins);
  for (int i = 0; i < bins; ++i) heights[i] = (below[i + 1] - below[i]) / width;
  if (filled) {
    panel.bars(series, evenly_spaced(window.from + width / 2, window.to - width / 2, bins),
               heights);
  } else {
    heights.push_back(heights.back());
    panel.steps(series, std::move(edges), std::move(heights));
  }
}

void draw_densities(ShownFits fits, const Distributions& posteriors, const Distribution* prior,
                    const Window& window, Panel& panel) {
  const std::vector<double> grid = evenly_spaced(window.from, window.to, kCurvePoints);
  double tallest = 0;
  for (size_t side = fits.size(); side-- > 0;) {
    const Fit& fit = *fits[side].fit;
    const Series& series = fits[side].series;
    if (is_sampled(fit)) {
      add_histogram(*posteriors[side], window, fit.draws().values.count(), series,
                    panel.marks.empty(), panel);
    } else {
      panel.line(series, grid, values_at(*posteriors[side], &Distribution::density, grid));
    }
    for (const double height : panel.marks.back().y) tallest = std::max(tallest, height);
  }
  panel.y = {.from = 0, .to = kHeadroom * tallest, .ticks = false};
  if (prior == nullptr) return;
  panel.line({"prior", kGuideStyle}, grid, values_at(*prior, &Distribution::density, grid));
}

void draw_cdfs(ShownFits fits, const Distributions& posteriors, const Distribution* prior,
               const Window& window, Panel& panel) {
  const std::vector<double> grid = evenly_spaced(window.from, window.to, kCurvePoints);
  panel.y = {.from = 0, .to = 1};
  for (size_t side = 0; side < fits.size(); ++side) {
    panel.line(fits[side].series, grid, values_at(*posteriors[side], &Distribution::cdf, grid));
  }
  if (prior == nullptr) return;
  panel.line({"prior", kGuideStyle}, grid, values_at(*prior, &Distribution::cdf, grid));
}

template <class Draw>
Figure marginal_figure(ShownFits fits, RowList rows, std::string caption, Draw draw) {
  Figure figure{std::move(caption)};
  PriorDistributions priors(fits);
  for (const int row : rows) {
    Distributions posteriors;
    for (const ShownFit& shown : fits) {
      posteriors.push_back(shown.quantities[row].distribution(*shown.fit));
    }
    const std::optional<Window> window = window_of(posteriors);
    if (!window) continue;
    Panel panel{fits.front().quantities[row].name(), {.from = window->from, .to = window->to}};
    draw(fits, posteriors, priors.of(row).get(), *window, panel);
    figure.panels.push_back(std::move(panel));
  }
  return figure;
}

}  // namespace

Figure density_figure(ShownFits fits, RowList rows) {
  return marginal_figure(
      fits, rows,
      "Marginal posterior densities: curves from INLA, histograms from draws. The prior is on the "
      "same scale, so a vague one lies along the axis.",
      draw_densities);
}

Figure cdf_figure(ShownFits fits, RowList rows) {
  return marginal_figure(
      fits, rows,
      "The probability of lying at or below each value. An upright gap between two curves is the "
      "difference in a tail probability, and a level gap the difference in a quantile.",
      draw_cdfs);
}

}  // namespace tenon
