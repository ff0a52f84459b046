// The No-U-Turn Sampler (Hoffman and Gelman 2014), with multinomial selection (Betancourt 2017).
#pragma once

#include "mcmc/hamiltonian.hpp"

namespace tenon {

inline constexpr int kMaxTreeDepth = 20;

// What one transition did.
struct Transition {
  int tree_depth = 0;  // doublings that were kept
  int gradients = 0;
  bool divergent = false;
  bool unstable = false;  // an energy error that only the start of a divergence explains
  double energy = 0;      // of the selected point
  double accept = 0;      // the mean over the trajectory of min(1, exp(-energy error))
};

// Replaces `location` with the next draw. The trajectory doubles, forward or backward at random,
// until it or any of its subtrees makes a U-turn, at most max_depth <= kMaxTreeDepth times.
Transition nuts_transition(Hamiltonian& system, Location& location, const Stride& stride,
                           int max_depth, Random& random);

}  // namespace tenon
