// Finding and tuning the leapfrog step.
#pragma once

#include "mcmc/nuts.hpp"

namespace tenon {

// A chain that is still far from the bulk gets the usual sizes. Under those a fall toward it loses
// energy, and is accepted; under the others it gains energy wherever the target is wider than the
// metric.
Stride warm_up_stride(const Hamiltonian& system, const Location& location, double step);

// A step of the right order, from single leapfrog steps at `location`. The search starts from, and
// usually returns, a cautious one for the number of dimensions.
double find_step_size(Hamiltonian& system, const Location& location, double target_accept,
                      Random& random);

// Stochastic approximation on the log step (Robbins and Monro 1951). Acceptance is concave in the
// step, so iterates that keep swinging, like those of dual averaging, average to a step that
// accepts too often. These settle: the gain falls as 1 / n, where n counts only the changes of sign
// of the error (Kesten 1958), so that a distant start is still left quickly.
class StepSizeTuner {
 public:
  StepSizeTuner(double step, double target_accept);

  double step() const { return step_; }
  double target_accept() const { return target_accept_; }
  void observe(const Transition& transition);
  // Aims for fewer rejections from now on, and so for shorter steps.
  void take_care();
  // Ends the tuning, and fits the step to the length of the trajectories.
  void finish(const Hamiltonian& system);
  // The best log step may have moved by about `change`.
  void forget(double change);

 private:
  double step_;
  double target_accept_;
  double evidence_;   // in transitions
  double depth_ = 0;  // the recent trees' mean, each counted up to three
  bool was_above_ = false;
};

}  // namespace tenon
