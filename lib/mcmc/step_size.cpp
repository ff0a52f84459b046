#include "mcmc/step_size.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tenon {
namespace {

// Three of these pass half a turn, after which a trajectory comes back.
constexpr double kLongestStep = 1.2;

constexpr double kSearchFactor = 1.5;
constexpr int kMaxSearchSteps = 100;
constexpr int kTrialMomenta = 3;
// Bounds on one step's energy error, per unit of the intended rejection rate.
constexpr double kLargestRise = 2.5;
constexpr double kSmallestError = 0.005;

constexpr double kLeastEvidence = 4;
constexpr double kLargestLogMove = 0.7;
// The standard error of a log step that is estimated from one transition.
constexpr double kTransitionNoise = 0.5;

// In n dimensions, where the curvature is off by its own size, the rejection rate is about
// step^2 sqrt(n) / 14.
double cautious_step(double dimension, double target_accept) {
  return std::sqrt(14 * (1 - target_accept) / std::sqrt(dimension + 4));
}

// Means over a few momenta. Far from the bulk a step may lose much energy, which is no harm.
struct EnergyError {
  double size = 0, rise = 0;
};

EnergyError try_step(Hamiltonian& system, const Location& location, double step, Random& random) {
  const Stride stride = warm_up_stride(system, location, step);
  EnergyError mean;
  for (int trial = 0; trial < kTrialMomenta; ++trial) {
    const Phase start = system.with_random_momentum(location, random);
    const double error = system.leapfrog(start, stride).energy - start.energy;
    mean.size += std::abs(error) / kTrialMomenta;
    mean.rise += std::max(error, 0.0) / kTrialMomenta;
  }
  return mean;
}

}  // namespace

// In the bulk of any target, minus the product of position and gradient averages one a coordinate.
Stride warm_up_stride(const Hamiltonian& system, const Location& location, double step) {
  const auto size = static_cast<int>(system.packs() * kLanes);
  double pull = 0;
  for (int i = 0; i < size; ++i) {
    pull -= entry(location.position.data(), i) * entry(location.gradient.data(), i);
  }
  constexpr double kFar = 4;
  return std::abs(pull) > kFar * size ? Stride{0, {}, StepSizes::usual(step)} : system.stride(step);
}

double find_step_size(Hamiltonian& system, const Location& location, double target_accept,
                      Random& random) {
  double step = std::min(cautious_step(system.dimension(), target_accept), kLongestStep);
  bool shrunk = false;
  for (int i = 0; i < kMaxSearchSteps; ++i) {
    const EnergyError error = try_step(system, location, step, random);
    if (!std::isfinite(error.size) || error.rise > kLargestRise * (1 - target_accept)) {
      step /= kSearchFactor;
      shrunk = true;
    } else if (error.size < kSmallestError * (1 - target_accept) && !shrunk &&
               step * kSearchFactor < kLongestStep) {
      step *= kSearchFactor;
    } else {
      break;
    }
  }
  return step;
}

StepSizeTuner::StepSizeTuner(double step, double target_accept)
    : step_(step), target_accept_(target_accept), evidence_(kLeastEvidence) {}

// The rejection rate goes as step^2, which gives the slope for a Newton step. Near the solution
// the sign changes about every other time.
void StepSizeTuner::observe(const Transition& transition) {
  constexpr double kMemory = 30;  // transitions
  depth_ += (std::min(transition.tree_depth, 3) - depth_) / kMemory;
  const double newton_step = (transition.accept - target_accept_) / (2 * (1 - target_accept_));
  step_ =
      std::min(step_ * std::exp(std::max(newton_step / evidence_, -kLargestLogMove)), kLongestStep);
  if (was_above_ != (newton_step > 0)) evidence_ += 2;
  was_above_ = newton_step > 0;
}

void StepSizeTuner::take_care() {
  constexpr double kFewer = 0.6;
  constexpr double kHighestTarget = 0.96;
  if (target_accept_ >= kHighestTarget) return;
  target_accept_ = 1 - kFewer * (1 - target_accept_);
  step_ *= std::sqrt(kFewer);
}

// Trajectories turn after an angle of about pi, and take 2^k - 1 steps. In many dimensions the
// angle hardly varies, and steps that fall just short of it would double every trajectory for
// nothing. Coordinates that turn exactly let the step grow, and where seven long steps are then the
// rule, shorter ones cost no more and diverge less.
void StepSizeTuner::finish(const Hamiltonian& system) {
  constexpr double kMostStretch = 1.2;
  constexpr double kUsualTarget = 0.8;  // a higher one is a wish for short steps
  constexpr double kMostlySeven = 2.85, kSeventh = 0.57;
  const double turn = std::numbers::pi + 3 / std::sqrt(system.dimension());
  const double steps = std::exp2(std::floor(std::log2(turn / step_ + 1))) - 1;  // too few
  if (system.is_large() && target_accept_ <= kUsualTarget && turn < kMostStretch * steps * step_) {
    step_ = turn / steps;
  } else if (depth_ > kMostlySeven && system.dimension() > system.target().dense_size()) {
    step_ = std::min(step_, kSeventh);
  }
}

void StepSizeTuner::forget(double change) {
  const double added = change / kTransitionNoise;
  evidence_ = std::max(kLeastEvidence, 1 / (1 / evidence_ + added * added));
}

}  // namespace tenon
