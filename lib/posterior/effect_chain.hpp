// Draws of the subjects' effects at one point after another.
//
// In the coordinates z of the kernels, a subject's conditional posterior is nearly standard normal
// at every point. So its last z is nearly a draw at the next, and a few steps of Metropolis and
// Hastings's independence sampler both mend the difference and leave the old z behind. That takes
// a tenth of the nodes of a draw from nothing, which is made instead if too many subjects stick.
#pragma once

#include <span>
#include <vector>

#include "laplace/subject_effects.hpp"

namespace tenon {

// For one thread; a copy goes on from the same state. The density must outlive it.
class EffectChain {
 public:
  // Warms up at a point near the density's sites. `resolution` is that of SubjectEffects, and
  // `most_stuck` the share of subjects who may keep their z from one draw to the next; with 0,
  // every draw is made from nothing.
  EffectChain(const NestedDensity& density, int resolution, double most_stuck,
              std::span<const double> point, Random& random);

  // Effect k of subject i is at i * effects + k.
  std::span<const double> draw(std::span<const double> point, Random& random);

 private:
  // Returns the share of subjects who did not move.
  double step(std::span<const double> point, Random& random);
  void write_nodes(Random& random);

  const Blocks& blocks_;
  SubjectEffects effects_;
  int proposals_ = 0;  // per draw; none if it is made from nothing
  // Per block and active effect: the present state, and the normal variate that it was made from.
  std::vector<Pack> z_, normals_;
  // Per block and node, of which the first is the present state.
  SubjectRule rule_;
  std::vector<Pack> node_normals_, jacobians_, uniforms_;
};

}  // namespace tenon
