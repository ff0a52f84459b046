#include "laplace/subject_effects.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenon {
namespace {

int random_rule_size(int dimension, int resolution) {
  if (dimension <= 1) return std::max(7, resolution);
  return static_cast<int>(std::bit_ceil(unsigned(std::clamp(resolution, 16 * dimension, 512))));
}

}  // namespace

SubjectEffects::SubjectEffects(const NestedDensity& density, int resolution)
    : density_(density),
      blocks_(density.blocks()),
      baskets_(density.parameters().basket_prior().has_value()),
      rule_size_(random_rule_size(blocks_.active, resolution)),
      workspace_(density.make_workspace(1)),
      z_gradient_(size_t(blocks_.count()) * blocks_.active),
      shares_(blocks_.count()),
      maps_(size_t(blocks_.count()) * blocks_.effects * (blocks_.effects + 1)) {
  const auto last = std::max_element(blocks_.subjects.begin(), blocks_.subjects.end());
  const size_t subjects = last == blocks_.subjects.end() ? 0 : *last + 1;
  effects_.resize(subjects * blocks_.effects);
  normals_.resize(subjects * (blocks_.effects - blocks_.active));
}

void SubjectEffects::evaluate(std::span<const double> point, Nodes nodes) {
  nodes.subject_values = shares_.data();
  nodes.maps = maps_.data();
  density_.evaluate_subjects(point, nodes, workspace_);
}

void SubjectEffects::weigh_nodes(std::span<const double> point, uint64_t seed) {
  if (blocks_.active > 0) rule_ = random_rule(blocks_.active, rule_size_, seed);
  weigh(point, rule_);
}

std::span<const Pack> SubjectEffects::weigh(std::span<const double> point,
                                            const SubjectRule& rule) {
  running_totals_.resize(size_t(blocks_.count()) * rule.size());
  evaluate(point, {.rule = &rule, .running_totals = running_totals_.data()});
  return running_totals_;
}

void SubjectEffects::node_weights(int block, int lane, std::span<double> weights) const {
  const int size = rule_.size();
  const Pack* totals = &running_totals_[size_t(block) * size];
  for (int node = 0; node < size; ++node) {
    const double before = node == 0 ? 0 : totals[node - 1][lane];
    weights[node] = (totals[node][lane] - before) / totals[size - 1][lane];
  }
}

// Counting has no branch, which a search would guess wrong.
int SubjectEffects::pick_node(int block, int lane, double uniform) const {
  const int last = rule_.size() - 1;
  const Pack* totals = &running_totals_[size_t(block) * rule_.size()];
  const double target = uniform * totals[last][lane];
  return static_cast<int>(std::count_if(totals, totals + last,
                                        [&](const Pack& total) { return total[lane] < target; }));
}

double SubjectEffects::prior_mean(int block, int lane) const {
  if (!baskets_) return 0;
  const BasketPrior& prior = *density_.parameters().basket_prior();
  const std::span<const double> coefficients = workspace_.natural.coefficients;
  if (lane < kBasketsPerBlock) return coefficients[prior.mean];
  return prior.own_location(prior.baskets[blocks_.subjects[block * kLanes + lane]], coefficients);
}

double SubjectEffects::node_effect(int block, int lane, int node) const {
  return prior_mean(block, lane) + maps_[2 * size_t(block)][lane] +
         maps_[2 * size_t(block) + 1][lane] * rule_.nodes[node][lane];
}

inline void SubjectEffects::map_lane(int block, int lane, const double* z, int32_t subject) {
  const int q = blocks_.effects;
  const Pack* mean = &maps_[size_t(block) * q * (q + 1)];
  const Pack* w = mean + q;
  const double centre = baskets_ ? prior_mean(block, lane) : 0;
  for (int j = 0; j < q; ++j) {
    double effect = centre + mean[j][lane];
    for (int i = j; i < q; ++i) effect += w[i * q + j][lane] * z[i];
    effects_[size_t(subject) * q + blocks_.effect_order[j]] = effect;
  }
}

void SubjectEffects::place_all(const Pack* z) {
  std::vector<double> own(blocks_.effects);
  for (int place = 0; place < std::ssize(blocks_.subjects); ++place) {
    if (blocks_.subjects[place] < 0) continue;
    for (size_t i = 0; i < own.size(); ++i)
      own[i] = z[place / kLanes * own.size() + i][place % kLanes];
    map_lane(place / kLanes, place % kLanes, own.data(), blocks_.subjects[place]);
  }
}

template <class FillActive>
void SubjectEffects::map_subjects(Random& random, FillActive fill_active) {
  const int q = blocks_.effects;
  const int first = q - blocks_.active;
  std::vector<double> z(q);
  random.fill_normal(normals_);
  for (int block = 0; q > 0 && block < blocks_.count(); ++block) {
    for (int place = 0; place < (baskets_ ? kBasketsPerBlock : kLanes); ++place) {
      const int32_t subject = blocks_.subjects[size_t(block) * kLanes + place];
      if (subject < 0) continue;
      const bool on_its_own = baskets_ && random.uniform() > share(block, place);
      const int lane = on_its_own ? place + kBasketsPerBlock : place;
      for (int i = 0; i < first; ++i) z[i] = normals_[size_t(subject) * first + i];
      fill_active(block, place, lane, z.data() + first);
      map_lane(block, lane, z.data(), subject);
    }
  }
}

void SubjectEffects::draw(std::span<const double> point, Random& random) {
  weigh_nodes(point, random.bits());
  const int r = blocks_.active;
  map_subjects(random, [&](int block, int, int lane, double* z) {
    if (r == 0) return;
    const int node =
        block % rule_.variants * rule_.size() + pick_node(block, lane, random.uniform());
    for (int i = 0; i < r; ++i) z[i] = rule_.nodes[size_t(node) * r + i][lane];
  });
}

void SubjectEffects::complete(std::span<const double> point, const Pack* z, Random& random) {
  evaluate(point, {.z = z, .z_gradient = z_gradient_.data()});
  place(z, random);
}

void SubjectEffects::place(const Pack* z, Random& random) {
  const int r = blocks_.active;
  map_subjects(random, [&](int block, int place, int, double* active) {
    for (int i = 0; i < r; ++i) active[i] = z[size_t(block) * r + i][place];
  });
}

void SubjectEffects::report_baskets(std::span<double> values) const {
  if (!baskets_) return;
  const BasketPrior& prior = *density_.parameters().basket_prior();
  const double mean = workspace_.natural.coefficients[prior.mean];
  const double sd = 1 / std::sqrt(workspace_.natural.precision[0]);
  for (size_t j = 0; j < prior.baskets.size(); ++j) {
    const BasketPrior::Basket& basket = prior.baskets[j];
    const double shared = (effects_[j] - mean) / sd;
    const double own_location = prior.own_location(basket, workspace_.natural.coefficients);
    const double own = (effects_[j] - own_location) / basket.own_sd;
    const double log_odds = std::log(basket.exchangeable * basket.own_sd) -
                            std::log((1 - basket.exchangeable) * sd) +
                            0.5 * (own * own - shared * shared);
    values[basket.effect_parameter] = effects_[j];
    values[basket.indicator_parameter] = 1 / (1 + std::exp(-log_odds));
  }
}

}  // namespace tenon
