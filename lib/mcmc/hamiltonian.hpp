// Hamiltonian dynamics on a target, in the coordinates where its metric is the identity.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mcmc/array_pool.hpp"
#include "mcmc/kernels.hpp"
#include "mcmc/metric.hpp"
#include "mcmc/target.hpp"
#include "numeric/random.hpp"

namespace tenon {

// These share their arrays, which are never changed once made, so copies are cheap.
struct Location {
  ArrayPool::Array position, gradient;
  double log_density = 0;
};

struct Phase {
  Location location;
  ArrayPool::Array momentum;
  double energy = 0;
};

// It must outlive the locations and phases that it makes.
class Hamiltonian {
 public:
  Hamiltonian(Target& target, Metric metric);

  Target& target() const { return *target_; }
  size_t packs() const { return mask_.size(); }
  double dimension() const { return dimension_; }
  bool is_large() const { return dimension_ >= 100; }
  const Metric& metric() const { return metric_; }
  // Earlier locations lose their meaning.
  void set_metric(Metric metric);

  Location locate(std::span<const Pack> position);
  Phase with_random_momentum(const Location& location, Random& random);
  Stride stride(double step) const;
  Phase leapfrog(const Phase& from, const Stride& stride);

 private:
  Location evaluate(ArrayPool::Array position);

  Target* target_;
  std::span<const Pack> mask_;
  double dimension_ = 0;
  Metric metric_;
  std::vector<Pack> scratch_;  // for the metric's packs
  std::unique_ptr<ArrayPool> pool_;
};

}  // namespace tenon
