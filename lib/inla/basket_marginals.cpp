#include "inla/basket_marginals.hpp"

#include <algorithm>
#include <cmath>

#include "laplace/subject_effects.hpp"
#include "numeric/normal.hpp"
#include "numeric/sort.hpp"

namespace tenon {
namespace {

// A basket's effect, as weighted values.
struct Mixture {
  std::vector<double> values;
  std::vector<double> weights;
  double mass = 0;
  double exchangeable = 0;
};

// The quantiles at evenly spaced normal scores, smoothed, give the density as phi(z) / q'(z). They
// crowd where the density does, so a narrow component and a cliff are resolved beside a long tail.
GridDensity density_from_quantiles(const Mixture& mixture) {
  constexpr int kHalf = 28;
  constexpr int kCount = 2 * kHalf + 1;
  constexpr double kStep = 0.15;
  constexpr int kBlurs = 2;
  constexpr int kCorrections = 3;
  const std::vector<IndexedValue> sorted = sort_with_indices(mixture.values);
  std::vector<double> probability(kCount);
  std::vector<double> nodes(kCount);
  size_t i = 0;
  double below = 0;
  for (int k = 0; k < kCount; ++k) {
    probability[k] = normal_cdf(kStep * (k - kHalf));
    while (i + 1 < sorted.size() &&
           below + mixture.weights[sorted[i].index] < probability[k] * mixture.mass) {
      below += mixture.weights[sorted[i++].index];
    }
    nodes[k] = sorted[i].value;
  }
  for (int blur = 0; blur < kBlurs; ++blur) {
    double before = nodes[0];
    for (int k = 1; k + 1 < kCount; ++k) {
      const double own = nodes[k];
      nodes[k] = 0.25 * (before + 2 * own + nodes[k + 1]);
      before = own;
    }
  }
  const double least_gap =
      1e-3 * (nodes[kHalf + 4] - nodes[kHalf - 4]) + 1e-13 * std::abs(nodes[kHalf]);
  for (int k = 1; k < kCount; ++k) nodes[k] = std::max(nodes[k], nodes[k - 1] + least_gap);

  // From a flat start, each pass gives the cells on either side of a node their masses.
  GridDensity density(nodes, std::vector<double>(kCount));
  for (int pass = 0; pass <= kCorrections; ++pass) {
    std::vector<double> log_density = density.node_log_density();
    for (int k = 0; k + 1 < kCount; ++k) {
      const double mass = density.cdf(nodes[k + 1]) - density.cdf(nodes[k]);
      const double change = std::log((probability[k + 1] - probability[k]) / mass);
      log_density[k] += k == 0 ? change : 0.5 * change;
      log_density[k + 1] += k + 2 == kCount ? change : 0.5 * change;
    }
    density = {nodes, std::move(log_density)};
  }
  return density;
}

// Light points take turns to carry each other's weight. Most of a basket's spread is conditional,
// and integrated exactly, so a few hundred points are enough.
Vector thin(Vector weights) {
  constexpr double kLeastWeight = 1.0 / 512;
  double carried = 0.5 * kLeastWeight;
  for (double& weight : weights) {
    if (weight >= kLeastWeight) continue;
    carried += weight;
    weight = carried >= kLeastWeight ? kLeastWeight : 0;
    carried -= weight;
  }
  return weights;
}

}  // namespace

void add_basket_marginals(const Approximation& approximation, const OuterSample& sample,
                          std::vector<Marginal>& marginals) {
  constexpr double kNegligible = 1e-8;
  const Blocks& blocks = approximation.density.blocks();
  const std::vector<BasketPrior::Basket>& baskets =
      approximation.density.parameters().basket_prior()->baskets;
  SubjectEffects effects(approximation.density, approximation.subjects.reference.size());
  std::vector<Mixture> mixtures(baskets.size());
  std::vector<double> weights;
  uint64_t seed = 0;
  const Vector thinned = thin(sample.weights());
  for (int i = 0; i < sample.size(); ++i) {
    if (thinned[i] == 0) continue;
    // A model with baskets has no shared effects, so its outer vector is its point.
    effects.weigh_nodes({sample.points().col(i).data(), size_t(sample.points().rows())}, seed++);
    weights.resize(effects.node_count());
    for (int place = 0; place < blocks.count() * kLanes; ++place) {
      const int block = place / kLanes;
      const int lane = place % kLanes;
      const double mass = thinned[i] * effects.share(block, lane);
      if (blocks.subjects[place] < 0 || !(mass > kNegligible)) continue;
      Mixture& mixture = mixtures[blocks.subjects[place]];
      mixture.mass += mass;
      if (lane < kBasketsPerBlock) mixture.exchangeable += mass;
      effects.node_weights(block, lane, weights);
      for (int node = 0; node < effects.node_count(); ++node) {
        const double weight = mass * weights[node];
        if (!(weight > 0)) continue;
        mixture.values.push_back(effects.node_effect(block, lane, node));
        mixture.weights.push_back(weight);
      }
    }
  }
  for (size_t j = 0; j < baskets.size(); ++j) {
    const Mixture& mixture = mixtures[j];
    marginals[baskets[j].effect_parameter] = {
        Marginal::Continuous{Support::real, density_from_quantiles(mixture)}};
    marginals[baskets[j].indicator_parameter] = {
        Marginal::Indicator{mixture.exchangeable / mixture.mass}};
  }
}

}  // namespace tenon
