#include "mcmc/chain.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "numeric/error.hpp"

namespace tenon {
namespace {

constexpr int kShortestWindow = 3;
constexpr int kShortestWarmUpForMetric = 16;

// The metric is estimated afresh in each window. The first quarter of warm-up has windows that
// double, which soon mend a bad scale; the middle half is one window; the rest tunes the step size.
// Returns the end of the window that holds an iteration, or 0 if none does.
int window_end(int iteration, int total) {
  if (total < kShortestWarmUpForMetric) return 0;
  for (int start = total / 4, end = total - start; end - start >= kShortestWindow;
       end = std::exchange(start, start / 2)) {
    if (iteration >= start && iteration < end) return end;
  }
  return 0;
}

// When a scale changes by a larger log factor, the old step size says nothing.
constexpr double kLargeChange = 1;

double largest_log_change(const Metric& before, const Metric& after) {
  double change = 0;
  for (int i = 0; i < std::max(before.size(), after.size()); ++i) {
    change = std::max(change, std::abs(std::log(after.at(i, i) / before.at(i, i))));
  }
  return change;
}

ChainSettings checked(ChainSettings settings) {
  if (!(settings.target_accept > 0 && settings.target_accept < 1)) {
    throw Error(Status::invalid_argument, "target_accept must lie strictly between 0 and 1");
  }
  if (settings.max_depth < 1 || settings.max_depth > kMaxTreeDepth) {
    throw Error(Status::invalid_argument,
                "max_depth must be from 1 to " + std::to_string(kMaxTreeDepth));
  }
  return settings;
}

bool is_finite(const Location& location, size_t packs) {
  const Pack* gradient = location.gradient.data();
  return std::isfinite(location.log_density) &&
         std::all_of(gradient, gradient + packs,
                     [](const Pack& pack) { return std::isfinite(lane_sum(pack)); });
}

}  // namespace

Chain::Chain(Target& target, std::span<const Pack> whitened, Metric metric, Random random,
             ChainSettings settings)
    : settings_(checked(settings)),
      random_(random),
      system_(target, std::move(metric)),
      position_(system_.packs()),
      leading_gradient_(packs_for(target.dense_size())),
      tuner_(1, settings.target_accept),
      estimator_(target.dense_size()) {
  if (whitened.size() != system_.packs() || system_.metric().size() > target.dense_size()) {
    throw Error(Status::mismatch, "the chain's state belongs to a model of another size");
  }
  location_ = system_.locate(whitened);
  if (!is_finite(location_, system_.packs())) {
    throw Error(Status::numerical,
                "the posterior density or its gradient is not finite where a chain starts; give "
                "starting values in [initial]");
  }
  publish_position();
}

Chain::Chain(Target& target, std::span<const Pack> start, Random random, ChainSettings settings)
    : Chain(target, start, Metric(), random, settings) {
  restart_step_size();
}

Chain::Chain(Target& target, const ChainState& state, ChainSettings settings)
    : Chain(target, state.whitened, state.metric, state.random, settings) {
  tuner_ = StepSizeTuner(state.step_size, settings_.target_accept);
}

ChainState Chain::state() const {
  return {{whitened().begin(), whitened().end()}, system_.metric(), step_size(), random_};
}

void Chain::publish_position() {
  std::copy(whitened().begin(), whitened().end(), position_.begin());
  system_.metric().multiply(whitened().data(), position_.data());
}

Transition Chain::step() { return move(system_.stride(step_size())); }

Transition Chain::move(const Stride& stride) {
  const bool leapt = leap();  // first, so that the transition's energy is that of the draw
  Transition transition = nuts_transition(system_, location_, stride, settings_.max_depth, random_);
  publish_position();
  if (leapt) ++transition.gradients;
  return transition;
}

// NUTS is slow to enter or leave a funnel's mouth or a shelf, whose density is far below the
// mode's. Where the leading coordinates are few, an independent proposal with Student's tails does
// both in one Metropolis step.
bool Chain::leap() {
  constexpr int kMostLeading = 16;
  constexpr size_t kMostPacks = 64;  // more subjects than this leave the posterior nearly normal
  constexpr double kDegrees = 2;
  const int size = system_.target().dense_size();
  if (size == 0 || size > kMostLeading || system_.packs() > kMostPacks) return false;
  const auto log_proposal = [&](std::span<const Pack> at) {
    double squares = 0;
    for (int k = 0; k < size; ++k)
      squares += at[k / kLanes][k % kLanes] * at[k / kLanes][k % kLanes];
    return -0.5 * (kDegrees + size) * std::log1p(squares / kDegrees);
  };
  const double before = log_density() - log_proposal(position_);
  const double scale = std::sqrt(0.5 * kDegrees / random_.gamma(0.5 * kDegrees));
  for (int k = 0; k < size; ++k) position_[k / kLanes][k % kLanes] = scale * random_.normal();
  const double proposed = log_proposal(position_);
  system_.metric().solve(position_.data());
  Location there = system_.locate(position_);
  const bool accepted = there.log_density - proposed - before > -random_.exponential();
  if (accepted && is_finite(there, system_.packs())) location_ = std::move(there);
  return true;
}

Transition Chain::warm_up(int iteration, int total) {
  const Transition transition = move(warm_up_stride(system_, location_, step_size()));
  tuner_.observe(transition);
  // Once the first windows have found the scales, instability is the posterior's doing.
  if (transition.unstable && 3 * iteration > total) tuner_.take_care();
  if (const int end = window_end(iteration, total)) {
    record_for_metric();
    if (iteration + 1 == end) update_metric();
  }
  if (iteration + 1 == total) tuner_.finish(system_);
  return transition;
}

void Chain::restart_step_size() {
  const double accept = tuner_.target_accept();
  tuner_ = StepSizeTuner(find_step_size(system_, location_, accept, random_), accept);
}

void Chain::record_for_metric() {
  std::copy_n(location_.gradient.data(), leading_gradient_.size(), leading_gradient_.begin());
  system_.metric().solve_transposed(leading_gradient_.data());
  estimator_.add(position_.data(), leading_gradient_.data());
}

void Chain::update_metric() {
  Metric metric = estimator_.estimate();
  estimator_ = MetricEstimator(system_.target().dense_size());
  const double change = largest_log_change(system_.metric(), metric);
  metric.solve(position_.data());
  system_.set_metric(std::move(metric));
  location_ = system_.locate(position_);
  publish_position();
  if (change > kLargeChange) {
    restart_step_size();
  } else {
    tuner_.forget(change);
  }
}

}  // namespace tenon
