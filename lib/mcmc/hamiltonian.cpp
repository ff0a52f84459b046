#include "mcmc/hamiltonian.hpp"

#include <algorithm>
#include <utility>

namespace tenon {

Hamiltonian::Hamiltonian(Target& target, Metric metric)
    : target_(&target), mask_(target.mask()), pool_(std::make_unique<ArrayPool>(packs())) {
  for (const Pack& pack : mask_) dimension_ += lane_sum(pack);
  set_metric(std::move(metric));
}

void Hamiltonian::set_metric(Metric metric) {
  metric_ = std::move(metric);
  scratch_.resize(metric_.packs());
}

// The target sees the same array with only its leading packs exchanged, so the rest is not copied.
Location Hamiltonian::evaluate(ArrayPool::Array position) {
  Location location{std::move(position), pool_->take()};
  const std::span<Pack> y(location.position.data(), packs());
  const std::span<Pack> gradient(location.gradient.data(), packs());
  if (scratch_.empty()) {
    location.log_density = target_->evaluate(y, gradient);
    return location;
  }
  std::copy_n(y.begin(), scratch_.size(), scratch_.begin());
  metric_.multiply(scratch_.data(), y.data());
  location.log_density = target_->evaluate(y, gradient);
  std::copy(scratch_.begin(), scratch_.end(), y.begin());
  std::copy_n(gradient.begin(), scratch_.size(), scratch_.begin());
  metric_.multiply_transposed(scratch_.data(), gradient.data());
  return location;
}

Location Hamiltonian::locate(std::span<const Pack> position) {
  ArrayPool::Array copy = pool_->take();
  std::copy_n(position.begin(), packs(), copy.data());
  return evaluate(std::move(copy));
}

Phase Hamiltonian::with_random_momentum(const Location& location, Random& random) {
  Phase phase{location, pool_->take()};
  random.fill_normal({reinterpret_cast<double*>(phase.momentum.data()), packs() * kLanes});
  phase.energy = mask_momentum(phase.momentum.data(), mask_.data(), packs()) - location.log_density;
  return phase;
}

// The leading coordinates have the heavy tails, which are flat. Sizes for a curvature of one would
// make a chain slow to leave those, and the usual sizes err at the mode instead. A large model's
// tails are light, and its sizes split the difference.
Stride Hamiltonian::stride(double step) const {
  return {static_cast<size_t>(packs_for(target_->dense_size())),
          is_large() ? StepSizes::exact_for(0.5, step) : StepSizes::usual(step),
          StepSizes::exact_for(1, step)};
}

Phase Hamiltonian::leapfrog(const Phase& from, const Stride& stride) {
  ArrayPool::Array position = pool_->take(), momentum = pool_->take();
  begin_leapfrog({from.location.position.data(), from.momentum.data()},
                 from.location.gradient.data(), stride, {position.data(), momentum.data()},
                 packs());
  Phase to{evaluate(std::move(position)), std::move(momentum)};
  to.energy = end_leapfrog(to.momentum.data(), to.location.gradient.data(), stride, packs()) -
              to.location.log_density;
  return to;
}

}  // namespace tenon
