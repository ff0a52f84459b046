// The effects of the likelihood's subjects that go with each of a fit's draws.
#pragma once

#include <functional>
#include <memory>
#include <span>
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
  // Whether results lean on the tails of each subject's effects.
  enum class Tails { slight, vital };

  DrawnEffects(const Fit& fit, int threads, Tails tails = Tails::slight);
  ~DrawnEffects();

  // Takes a place in a list of draws, and their effects: effect k of subject i at i * effects + k.
  using Visitor = std::function<void(int place, std::span<const double> effects, int thread)>;
  // Those that the fit kept, or else drawn given each point. They depend only on the list.
  void visit(std::span<const size_t> draws, const Visitor& visitor) const;

  // That from which they are drawn; null if the fit kept them.
  const NestedDensity* density() const;

 private:
  struct Sampler;

  std::vector<double> kept(size_t draw) const;

  const Fit& fit_;
  const JointDraws& draws_;
  const int threads_;
  std::unique_ptr<const Sampler> sampler_;
};

}  // namespace tenon
