// The subjects' effects given a point (x, u).
#pragma once

#include <span>
#include <vector>

#include "laplace/nested_density.hpp"
#include "numeric/random.hpp"

namespace tenon {

// For one thread. The density must outlive it, and have sites fitted near the points that it gets.
class SubjectEffects {
 public:
  // `resolution` is the number of nodes that an integral over one subject needed.
  SubjectEffects(const NestedDensity& density, int resolution);

  // Draws from the conditional posterior, by picking among randomly placed nodes.
  void draw(std::span<const double> point, Random& random);
  // Completes a draw whose active effects have the coordinates z.
  void complete(std::span<const double> point, const Pack* z, Random& random);

  // complete() in two parts: the running totals of any rule's nodes, per block and node; and then
  // a draw at that point.
  std::span<const Pack> weigh(std::span<const double> point, const SubjectRule& rule);
  void place(const Pack* z, Random& random);
  // The same with a z for every effect, `effects` packs per block. Not for baskets.
  void place_all(const Pack* z);

  // Effect k of subject i is at i * effects + k.
  std::span<const double> effects() const { return effects_; }
  // Writes the baskets' effects, and their probabilities of being exchangeable given them.
  void report_baskets(std::span<double> values) const;

  // The weighted nodes behind a draw, without drawing. The rest describes one lane of them.
  void weigh_nodes(std::span<const double> point, uint64_t seed);
  int node_count() const { return rule_.size(); }
  void node_weights(int block, int lane, std::span<double> weights) const;
  double node_effect(int block, int lane, int node) const;  // where there is one effect
  double share(int block, int lane) const { return shares_[block][lane]; }

 private:
  void evaluate(std::span<const double> point, Nodes nodes);
  int pick_node(int block, int lane, double uniform) const;
  double prior_mean(int block, int lane) const;
  void map_lane(int block, int lane, const double* z, int32_t subject);
  template <class FillActive>
  void map_subjects(Random& random, FillActive fill_active);

  const NestedDensity& density_;
  const Blocks& blocks_;
  const bool baskets_;
  const int rule_size_;
  NestedDensity::Workspace workspace_;
  SubjectRule rule_;
  std::vector<Pack> z_gradient_;
  std::vector<Pack> shares_;
  std::vector<Pack> running_totals_;
  std::vector<Pack> maps_;
  std::vector<double> effects_;
  std::vector<double> normals_;  // for the effects that are not active
};

}  // namespace tenon
