// How far each basket is drawn toward the others.
#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "posterior/drawn_values.hpp"
#include "report/figures/bands.hpp"
#include "report/figures/panel_limit.hpp"
#include "report/figures/shown.hpp"

namespace tenon {
namespace {

using Basket = BasketPrior::Basket;
using Grid = std::vector<std::vector<double>>;  // by basket, then node

constexpr size_t kMostBaskets = 40;
constexpr int kHalfNodes = 20;
constexpr size_t kBasketRowBudget = 8000;     // rows times draws
constexpr double kMarkSpacing = 0.24;         // between the marks of one basket
constexpr double kBasketHeight = 34.0 / 420;  // over a panel's width

std::unique_ptr<Distribution> posterior_of(const Fit& fit, int parameter) {
  return Quantity("", {{Stored::Kind::parameter, parameter}}).distribution(fit);
}

// Close together near the posterior, and reaching the ends of the basket's own prior.
std::vector<double> nodes_of(const Basket& basket, const Distribution& pooled) {
  const double mean = pooled.mean();
  const double sd = pooled.sd() > 0 ? pooled.sd() : basket.own_sd;
  const double reach = std::abs(basket.own_mean - mean) + 5 * basket.own_sd + 10 * sd;
  const double last = std::asinh(reach / sd);
  return cells<double>(evenly_spaced(-last, last, 2 * kHalfNodes + 1),
                       [&](double t) { return mean + sd * std::sinh(t); });
}

// Each basket's log likelihood plus its own log prior.
Grid log_densities(const Model& model, const Grid& nodes, const DrawnValues& draw) {
  const BasketPrior& prior = *model.parameter_map().basket_prior();
  const std::vector<Basket>& baskets = prior.baskets;
  Grid values(baskets.size());
  for (int i = 0; i <= 2 * kHalfNodes; ++i) {
    const auto effects = cells<double>(nodes, [i](const auto& own) { return own[i]; });
    const std::vector<double> by_basket =
        log_likelihood(model.likelihood(), {draw.coefficients, draw.shared, effects, 1});
    for (size_t k = 0; k < baskets.size(); ++k) {
      const double z =
          (effects[k] - prior.own_location(baskets[k], draw.coefficients)) / baskets[k].own_sd;
      values[k].push_back(std::fmax(by_basket[k] - z * z / 2, -1e15));
    }
  }
  return values;
}

// Each basket's effect if it alone were known not to be exchangeable, mixed over draws of the
// parameters that all baskets share.
Band unpooled(const ShownFit& shown) {
  const Model& model = *shown.fit->model;
  Grid nodes;
  for (const Basket& basket : model.parameter_map().basket_prior()->baskets) {
    nodes.push_back(nodes_of(basket, *posterior_of(*shown.fit, basket.effect_parameter)));
  }
  size_t rows = 0;
  for (const OutcomeData& outcome : model.data().dataset.outcomes) rows += outcome.frame.rows();
  Grid mixture(nodes.size(), std::vector(2 * kHalfNodes + 1, 1e-300));
  for (const DrawnValues& draw :
       drawn_values(*shown.fit, std::clamp<size_t>(kBasketRowBudget / rows, 4, 64))) {
    Grid values = log_densities(model, nodes, draw);
    for (size_t k = 0; k < nodes.size(); ++k) {
      const GridDensity density(nodes[k], std::move(values[k]));
      for (size_t i = 0; i < nodes[k].size(); ++i) {
        mixture[k][i] += std::exp(density.node_log_density()[i]);
      }
    }
  }
  Band band;
  for (size_t k = 0; k < nodes.size(); ++k) {
    const GridDensity density(nodes[k],
                              cells<double>(mixture[k], [](double p) { return std::log(p); }));
    band.add(*monotone_distribution(density, std::identity()));
  }
  return band;
}

Band pooled(const Fit& fit, std::span<const int> parameters) {
  Band band;
  for (const int parameter : parameters) {
    band.add(*posterior_of(fit, parameter));
  }
  return band;
}

// `count` baskets, each in the `slot`th of its `slots` places.
std::vector<double> heights(size_t count, size_t slot, size_t slots) {
  const double shift =
      kMarkSpacing * (static_cast<double>(slot) - static_cast<double>(slots - 1) / 2);
  return evenly_spaced(shift, shift + static_cast<double>(count - 1), static_cast<int>(count));
}

// A basket without events is bounded on one side by its prior alone, which may be very wide.
void keep_posteriors_legible(const Band& posterior, const Band& alone, Panel& panel) {
  const double low = *std::min_element(posterior.low.begin(), posterior.low.end());
  const double high = *std::max_element(posterior.high.begin(), posterior.high.end());
  for (size_t k = 0; k < posterior.low.size(); ++k) {
    if (alone.low[k] < low - (high - low)) panel.x.from = low - (high - low);
    if (alone.high[k] > high + (high - low)) panel.x.to = high + (high - low);
  }
}

}  // namespace

Figure basket_figure(ShownFits fits) {
  const ShownFit& reference = fits.back();
  const Layout& layout = reference.fit->structure->layout;
  const std::vector<Basket>& all = layout.baskets->baskets;
  const auto baskets = std::span(all).first(std::min(all.size(), kMostBaskets));
  const size_t count = baskets.size();
  Panel effects{"Effect", {"theta: median and 95% interval"}};
  effects.y.categories = reference.fit->structure->subject_grouping()->levels;
  effects.y.categories.resize(count);
  Panel shares{"Exchangeability", {"posterior probability", 0, 1}};
  shares.y.categories.resize(count);

  for (const Step& step : layout.steps) {
    if (step.value != layout.baskets->mean) continue;
    effects.vertical_rule(posterior_of(*reference.fit, step.parameter)->quantile(0.5),
                          {"mu", kGuideStyle});
  }
  const size_t slots = fits.size() + 1;
  Band alone;
  if (reference.fit->model) {
    alone = unpooled(reference);
    for (auto* values : {&alone.low, &alone.median, &alone.high}) values->resize(count);
    effects.spans({"without borrowing", kDataStyle}, alone.median, heights(count, 0, slots),
                  alone.low, alone.high);
  }
  shares.points({"prior", kGuideStyle}, cells<double>(baskets, &Basket::exchangeable),
                heights(count, 0, slots));
  for (size_t side = 0; side < fits.size(); ++side) {
    const ShownFit& shown = fits[side];
    const Band band = pooled(*shown.fit, cells<int>(baskets, &Basket::effect_parameter));
    effects.spans(shown.series, band.median, heights(count, side + 1, slots), band.low, band.high);
    if (reference.fit->model) keep_posteriors_legible(band, alone, effects);
    const auto share = [&](const Basket& one) {
      return posterior_of(*shown.fit, one.indicator_parameter)->mean();
    };
    shares.points(shown.series, cells<double>(baskets, share), heights(count, side + 1, slots));
  }
  return {
      "Each basket's effect, and its probability of being exchangeable with the others. Without "
      "borrowing, a basket has its own rows and its nex prior, and shares only the other "
      "parameters. The move from there toward mu is the shrinkage." +
          first_of(count, all.size(), "baskets"),
      {std::move(effects), std::move(shares)},
      2,
      kBasketHeight * static_cast<double>(std::max<size_t>(count, 4))};
}

}  // namespace tenon
