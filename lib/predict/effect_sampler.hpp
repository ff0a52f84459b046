// Draws a subject's unknown effects at every draw of the parameters.
//
// Where the evidence is Gaussian the draws are exact. Otherwise the rest of it is expanded about
// the mode, which gives each lane a Gaussian, and a trial on a few lanes measures its misfit: the
// sd of the log ratio of the true density to it. That decides how much correction it gets.
//
//   negligible  none
//   small       an independence Metropolis chain of a few steps, from a draw of the Gaussian
//   large       such a chain around each lane's own mode and no narrower than its curvature there,
//               until nearly all lanes have moved twice
//
// A chain's proposals are Student, to reach the tails, but for the last, which is Gaussian and from
// evenly spread points. Most lanes take that one, so the draws keep most of the points' evenness.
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
  struct Gaussian;

  // Returns its misfit, which is infinite if a lane is far wider than it. Also moves it by the
  // error in its mean that the trial shows.
  double try_out(EffectDensity& density, Gaussian& gaussian) const;

  // Each pool is a shuffled set of quantiles, and each turn takes it from another start.
  PerDraw take(const std::vector<double>& pool, int turn) const;
  DrawnVector even_normals(const DrawnVector& points, int size) const;

  int draws_;
  DrawnVector sobol_;
  DrawnVector trial_;  // as even, and fewer
  std::vector<double> normals_;
  std::vector<double> log_uniforms_;
  std::vector<double> student_scales_;
};

}  // namespace tenon
