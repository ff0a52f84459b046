#include "posterior/effect_chain.hpp"

#include <algorithm>

#include "posterior/effect_proposal.hpp"

namespace tenon {
namespace {

constexpr double kStretch = 0.02;
constexpr double kTrialSticks = 4;  // that a trial would see at the allowed share

}  // namespace

EffectChain::EffectChain(const NestedDensity& density, int resolution, double most_stuck,
                         std::span<const double> point, Random& random)
    : blocks_(density.blocks()),
      effects_(density, resolution),
      z_(size_t(blocks_.count()) * blocks_.active),
      normals_(z_.size()) {
  if (blocks_.active == 0 || most_stuck == 0) return;
  const int most = std::max(resolution, 16 * blocks_.active) / 3;
  proposals_ = 4;
  for (int warm_up = 0; warm_up < 3; ++warm_up) step(point, random);
  const int trials = 1 + static_cast<int>(kTrialSticks / most_stuck / kLanes) / blocks_.count();
  for (proposals_ = 1; proposals_ <= most; proposals_ += (proposals_ + 1) / 2) {
    double stuck = 0;
    for (int trial = 0; trial < trials; ++trial) stuck += step(point, random);
    if (stuck <= most_stuck * trials) return;
  }
  proposals_ = 0;
}

std::span<const double> EffectChain::draw(std::span<const double> point, Random& random) {
  if (proposals_ == 0) {
    effects_.draw(point, random);
  } else {
    step(point, random);
    effects_.place(z_.data(), random);
  }
  return effects_.effects();
}

void EffectChain::write_nodes(Random& random) {
  const size_t r = blocks_.active, size = proposals_ + 1, count = blocks_.count() * size;
  rule_.variants = blocks_.count();
  for (std::vector<Pack>* packs : {&rule_.nodes, &node_normals_}) packs->resize(count * r);
  for (std::vector<Pack>* packs : {&rule_.log_weights, &jacobians_}) packs->resize(count);
  for (int block = 0; block < blocks_.count(); ++block) {
    const std::span<Pack> own = std::span(node_normals_).subspan(block * size * r, size * r);
    std::copy_n(&normals_[block * r], r, own.begin());
    random.fill_normal(lanes_of(own.subspan(r)));
  }
  for (size_t node = 0; node < count; ++node) {
    ProposalRatio ratio;
    for (size_t i = node * r; i < (node + 1) * r; ++i)
      rule_.nodes[i] = ratio.stretch(node_normals_[i], kStretch);
    rule_.log_weights[node] = ratio.exponent;
    jacobians_[node] = ratio.jacobian;
  }
}

double EffectChain::step(std::span<const double> point, Random& random) {
  write_nodes(random);
  const std::span<const Pack> totals = effects_.weigh(point, rule_);
  uniforms_.resize(size_t(blocks_.count()) * proposals_);
  random.fill_uniform(lanes_of(uniforms_));
  const size_t r = blocks_.active, size = proposals_ + 1;
  int subjects = 0, stuck = 0;
  for (size_t place = 0; place < blocks_.subjects.size(); ++place) {
    if (blocks_.subjects[place] < 0) continue;
    const size_t block = place / kLanes, first = block * size;
    const int lane = static_cast<int>(place % kLanes);
    size_t chosen = first;
    double weight = totals[first][lane] * jacobians_[first][lane];
    for (size_t node = first + 1; node < first + size; ++node) {
      const double own = (totals[node][lane] - totals[node - 1][lane]) * jacobians_[node][lane];
      if (own > weight * uniforms_[node - block - 1][lane]) {
        chosen = node;
        weight = own;
      }
    }
    for (size_t i = 0; i < r; ++i) {
      z_[block * r + i][lane] = rule_.nodes[chosen * r + i][lane];
      normals_[block * r + i][lane] = node_normals_[chosen * r + i][lane];
    }
    ++subjects;
    stuck += chosen == first;
  }
  return double(stuck) / subjects;
}

}  // namespace tenon
