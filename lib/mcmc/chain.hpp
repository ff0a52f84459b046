// One Markov chain: its warm-up, its transitions, and stopping and resuming it.
#pragma once

#include <span>
#include <vector>

#include "mcmc/metric_estimator.hpp"
#include "mcmc/nuts.hpp"
#include "mcmc/step_size.hpp"

namespace tenon {

struct ChainSettings {
  double target_accept = 0.8;  // inside (0, 1)
  int max_depth = 10;          // from 1 to kMaxTreeDepth
};

// All that a chain's future after warm-up depends on.
struct ChainState {
  std::vector<Pack> whitened;  // the position, before the metric multiplies it
  Metric metric;
  double step_size;
  Random random;
};

// The target must outlive the chain.
class Chain {
 public:
  // Throws unless the density and its gradient are finite at `start`.
  Chain(Target& target, std::span<const Pack> start, Random random, ChainSettings settings = {});
  // Carries on exactly as the chain that `state` came from would have.
  Chain(Target& target, const ChainState& state, ChainSettings settings = {});
  Chain(Chain&&) = default;
  Chain& operator=(Chain&&) = delete;

  // A transition that also adapts. Call it for iteration = 0, ..., total - 1; total may be 0.
  Transition warm_up(int iteration, int total);
  Transition step();

  // The current draw, which is seldom the position that the target evaluated last.
  std::span<const Pack> position() const { return position_; }
  double log_density() const { return location_.log_density; }
  double step_size() const { return tuner_.step(); }
  ChainState state() const;

 private:
  Chain(Target& target, std::span<const Pack> whitened, Metric metric, Random random,
        ChainSettings settings);

  std::span<const Pack> whitened() const { return {location_.position.data(), system_.packs()}; }
  Transition move(const Stride& stride);
  bool leap();  // returns whether it was tried; spoils position_
  void publish_position();
  void restart_step_size();
  void record_for_metric();
  void update_metric();

  ChainSettings settings_;
  Random random_;
  Hamiltonian system_;
  Location location_;
  std::vector<Pack> position_;
  std::vector<Pack> leading_gradient_;
  StepSizeTuner tuner_;
  MetricEstimator estimator_;
};

}  // namespace tenon
