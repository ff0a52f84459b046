// The effects of the likelihood's subjects that go with each of a fit's draws.
#pragma once

#include <memory>
#include <vector>

#include "posterior/fit.hpp"

namespace tenon {

class NestedDensity;

// The posterior mean of the point (x, u).
std::vector<double> mean_point(const Fit& fit);

// `count` of a fit's draws, or all that it has, spread over its posterior.
std::vector<size_t> spread_draws(const Fit& fit, size_t count);

// The fit must have its model, and outlive it.
class DrawnEffects {
 public:
  DrawnEffects(const Fit& fit, int threads);
  ~DrawnEffects();

  // Those that the fit kept, or else a draw given its point, which depends only on `draw`. Effect k
  // of subject i is at i * effects + k.
  std::vector<double> at(size_t draw, int thread);

 private:
  struct Sampler;

  const Fit& fit_;
  const JointDraws& draws_;
  std::unique_ptr<Sampler> sampler_;
};

}  // namespace tenon
