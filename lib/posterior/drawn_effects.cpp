#include "posterior/drawn_effects.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "posterior/effect_chain.hpp"
#include "posterior/summary.hpp"

namespace tenon {

std::vector<double> mean_point(const Fit& fit) {
  const Draws& points = fit.draws().points;
  std::vector<double> mean(points.variables());
  for (int k = 0; k < points.variables(); ++k) mean[k] = mean_of(points.of(k));
  return mean;
}

// Chains are thinned; INLA's draws are in an order whose every leading run is evenly spread.
std::vector<size_t> spread_draws(const Fit& fit, size_t count) {
  const size_t total = fit.draws().points.count();
  std::vector<size_t> draws(std::min(count, total));
  for (size_t d = 0; d < draws.size(); ++d)
    draws[d] = is_sampled(fit) ? d * total / draws.size() : d;
  return draws;
}

namespace {

// Whether the effects' sds are half as large again at some of a few draws as at the centre. Their
// conditionals then change shape between draws, and a chain would lag behind without sticking.
bool spread_varies(const Fit& fit, std::span<const double> centre, int effects) {
  constexpr size_t kTried = 32;
  const ParameterMap& map = fit.model->parameter_map();
  Natural natural = map.make_natural();
  map.forward(centre, natural);
  const double least = natural.log_det_precision - 2 * std::log(1.5) * std::sqrt(effects);
  std::vector<double> point(centre.size());
  return std::ranges::any_of(spread_draws(fit, kTried), [&](size_t draw) {
    fit.draws().points.get(draw, point);
    map.forward(point, natural);
    return natural.log_det_precision < least;
  });
}

}  // namespace

struct DrawnEffects::Sampler {
  static constexpr uint64_t kOwnSeed = ~uint64_t{0};  // no stream that made the draws

  NestedDensity density;
  std::optional<EffectChain> start;

  Sampler(const Fit& fit, int threads, Tails tails)
      : density(fit.model->likelihood(), fit.model->parameter_map()) {
    constexpr int kLeastNodes = 32;
    const std::vector<double> centre = mean_point(fit);
    NestedDensity::Workspace workspace = density.make_workspace(threads);
    density.fit_sites(centre, kRoughSites, workspace);
    Random random(kOwnSeed - 1, 0);
    const double most_stuck = tails == Tails::vital ? 0.004 : 0.04;
    start.emplace(density, std::clamp(fit.integration.subject_nodes, kLeastNodes, 512),
                  spread_varies(fit, centre, density.blocks().effects) ? 0 : most_stuck, centre,
                  random);
  }
};

DrawnEffects::DrawnEffects(const Fit& fit, int threads, Tails tails)
    : fit_(fit), draws_(fit.draws()), threads_(threads) {
  const Layout& layout = fit.structure->layout;
  if (!layout.subject.empty() && !layout.baskets && draws_.effects.variables() == 0) {
    sampler_ = std::make_unique<Sampler>(fit, threads, tails);
  }
}

DrawnEffects::~DrawnEffects() = default;

const NestedDensity* DrawnEffects::density() const {
  return sampler_ ? &sampler_->density : nullptr;
}

std::vector<double> DrawnEffects::kept(size_t draw) const {
  std::vector<double> effects;
  if (const auto& prior = fit_.structure->layout.baskets) {
    for (const BasketPrior::Basket& basket : prior->baskets) {
      effects.push_back(draws_.values.of(basket.effect_parameter)[draw]);
    }
  } else {
    effects.resize(draws_.effects.variables());
    draws_.effects.get(draw, effects);
  }
  return effects;
}

// Chains run over fixed stretches of the list, so that threads do not change them.
void DrawnEffects::visit(std::span<const size_t> draws, const Visitor& visitor) const {
  const int count = static_cast<int>(draws.size());
  const int length = std::clamp(count / 16, 2, 32);
  parallel_for((count + length - 1) / length, threads_, [&](int run, int thread) {
    std::optional<EffectChain> chain = sampler_ ? sampler_->start : std::nullopt;
    Random random(Sampler::kOwnSeed, run);
    std::vector<double> point(draws_.points.variables());
    for (int d = run * length; d < std::min(count, (run + 1) * length); ++d) {
      if (chain) {
        draws_.points.get(draws[d], point);
        visitor(d, chain->draw(point, random), thread);
      } else {
        visitor(d, kept(draws[d]), thread);
      }
    }
  });
}

}  // namespace tenon
