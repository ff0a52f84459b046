#include "inla/basket_marginals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "laplace/subject_effects.hpp"

namespace tenon {
namespace {

// One component of a basket's effect, as weighted values.
struct Component {
  std::vector<double> values;
  std::vector<double> weights;
  double mass = 0;
  double sum = 0;

  void add(double value, double weight) {
    values.push_back(value);
    weights.push_back(weight);
    mass += weight;
    sum += weight * value;
  }
  double mean() const { return sum / mass; }
  double mean_deviation() const {
    double total = 0;
    for (size_t i = 0; i < values.size(); ++i) total += weights[i] * std::abs(values[i] - mean());
    return total / mass;
  }
};
using Components = std::array<Component, 2>;

std::vector<double> blur(std::vector<double> masses) {
  constexpr int kPasses = 4;
  for (int pass = 0; pass < kPasses; ++pass) {
    double before = masses.front();
    for (size_t k = 0; k + 1 < masses.size(); ++k) {
      const double own = masses[k];
      masses[k] = 0.25 * (before + 2 * own + masses[k + 1]);
      before = own;
    }
  }
  return masses;
}

// A histogram in asinh((value - centre) / scale), fine enough for the narrower component and long
// enough for the wider. Blurring it, then blurring what that missed, smooths it without widening.
GridDensity smooth_histogram(const Components& components) {
  constexpr double kBin = 0.05;
  constexpr int kMargin = 4;
  constexpr double kMatters = 0.02;
  const bool first = components[1].mass < kMatters ||
                     (components[0].mass >= kMatters &&
                      components[0].mean_deviation() < components[1].mean_deviation());
  const double centre = components[first ? 0 : 1].mean();
  const double scale = 2.5 * components[first ? 0 : 1].mean_deviation();
  const auto bin_of = [&](double value) { return std::asinh((value - centre) / scale) / kBin; };
  double low = centre;
  double high = centre;
  for (const Component& component : components) {
    for (const double value : component.values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  const double origin = std::floor(bin_of(low)) - kMargin;
  std::vector<double> masses(static_cast<size_t>(bin_of(high) - origin) + kMargin + 2, 1e-14);
  for (const Component& component : components) {
    for (size_t i = 0; i < component.values.size(); ++i) {
      const double place = bin_of(component.values[i]) - origin;
      const auto bin = static_cast<size_t>(place);
      const double right = place - static_cast<double>(bin);
      masses[bin] += component.weights[i] * (1 - right);
      masses[bin + 1] += component.weights[i] * right;
    }
  }
  const std::vector<double> smooth = blur(masses);
  for (size_t k = 0; k < masses.size(); ++k) masses[k] /= smooth[k];
  const std::vector<double> missed = blur(masses);
  std::vector<double> nodes;
  std::vector<double> log_density;
  for (size_t k = 0; k < masses.size(); ++k) {
    const double t = kBin * (origin + static_cast<double>(k));
    nodes.push_back(centre + scale * std::sinh(t));
    log_density.push_back(std::log(smooth[k] * missed[k] / std::cosh(t)));
  }
  return {std::move(nodes), std::move(log_density)};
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
  std::vector<Components> mixtures(baskets.size());
  std::vector<double> weights;
  const Vector thinned = thin(sample.weights());
  for (int i = 0; i < sample.size(); ++i) {
    if (thinned[i] == 0) continue;
    // A model with baskets has no shared effects, so its outer vector is its point.
    effects.weigh_nodes({sample.points().col(i).data(), size_t(sample.points().rows())}, i);
    weights.resize(effects.node_count());
    for (int place = 0; place < blocks.count() * kLanes; ++place) {
      const int block = place / kLanes;
      const int lane = place % kLanes;
      const double mass = thinned[i] * effects.share(block, lane);
      if (blocks.subjects[place] < 0 || !(mass > kNegligible)) continue;
      Component& component = mixtures[blocks.subjects[place]][lane / kBasketsPerBlock];
      effects.node_weights(block, lane, weights);
      for (int node = 0; node < effects.node_count(); ++node) {
        const double weight = mass * weights[node];
        if (weight > kNegligible) component.add(effects.node_effect(block, lane, node), weight);
      }
    }
  }
  for (size_t j = 0; j < baskets.size(); ++j) {
    const Components& mixture = mixtures[j];
    marginals[baskets[j].effect_parameter] = {
        Marginal::Continuous{Support::real, smooth_histogram(mixture)}};
    marginals[baskets[j].indicator_parameter] = {
        Marginal::Indicator{mixture[0].mass / (mixture[0].mass + mixture[1].mass)}};
  }
}

}  // namespace tenon
