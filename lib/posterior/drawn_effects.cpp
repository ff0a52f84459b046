#include "posterior/drawn_effects.hpp"

#include <algorithm>

#include "laplace/subject_effects.hpp"
#include "model/model.hpp"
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

struct DrawnEffects::Sampler {
  NestedDensity density;
  std::vector<SubjectEffects> per_thread;

  Sampler(const Fit& fit, int threads)
      : density(fit.model->likelihood(), fit.model->parameter_map()) {
    constexpr int kLeastNodes = 32;
    NestedDensity::Workspace workspace = density.make_workspace(threads);
    density.fit_sites(mean_point(fit), kRoughSites, workspace);
    per_thread.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      per_thread.emplace_back(density, std::clamp(fit.integration.subject_nodes, kLeastNodes, 512));
    }
  }
};

DrawnEffects::DrawnEffects(const Fit& fit, int threads) : fit_(fit), draws_(fit.draws()) {
  const Layout& layout = fit.structure->layout;
  if (!layout.subject.empty() && !layout.baskets && draws_.effects.variables() == 0) {
    sampler_ = std::make_unique<Sampler>(fit, threads);
  }
}

DrawnEffects::~DrawnEffects() = default;

std::vector<double> DrawnEffects::at(size_t draw, int thread) {
  std::vector<double> effects;
  if (const auto& prior = fit_.structure->layout.baskets) {
    for (const BasketPrior::Basket& basket : prior->baskets) {
      effects.push_back(draws_.values.of(basket.effect_parameter)[draw]);
    }
  } else if (sampler_) {
    std::vector<double> point(draws_.points.variables());
    draws_.points.get(draw, point);
    constexpr uint64_t kOwnSeed = ~uint64_t{0};  // no stream that made the draws
    Random random(kOwnSeed, draw);
    SubjectEffects& sampler = sampler_->per_thread[thread];
    sampler.draw(point, random);
    effects.assign(sampler.effects().begin(), sampler.effects().end());
  } else {
    effects.resize(draws_.effects.variables());
    draws_.effects.get(draw, effects);
  }
  return effects;
}

}  // namespace tenon
