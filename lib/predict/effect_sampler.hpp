// Draws a subject's unknown effects at every draw of the parameters.
//
// Where the evidence is Gaussian the draws are exact. Otherwise each lane runs an independence
// Metropolis chain around its own mode: Student proposals, which reach the tails, until nearly all
// lanes have moved twice; then one Gaussian proposal from evenly spread points. Most lanes take
// that one, so the draws keep most of the points' evenness.
#pragma once

#include <cstdint>
#include <vector>

#include "predict/effect_density.hpp"

namespace tenon {

struct SampledEffects {
  DrawnVector values;
  bool settled = true;  // whether the chains met their rule for stopping
};

// Its random numbers depend on the seed and the draw alone. It may be used from many threads.
class EffectSampler {
 public:
  EffectSampler(const Structure& structure, int draws, uint64_t seed);

  SampledEffects draw(EffectDensity& density) const;

 private:
  class Chains;

  // Each pool is a shuffled set of quantiles, and each turn takes it from another start.
  PerDraw take(const std::vector<double>& pool, int turn) const;
  DrawnVector even_normals(int size) const;

  int draws_;
  DrawnVector sobol_;
  std::vector<double> normals_;
  std::vector<double> log_uniforms_;
  std::vector<double> student_scales_;
};

}  // namespace tenon
