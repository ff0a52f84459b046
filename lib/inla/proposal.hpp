// A density that is easy to sample and near the outer vector's posterior: independent axes, each
// with a shape of its own.
#pragma once

#include <span>
#include <vector>

#include "numeric/grid_density.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

class Proposal {
 public:
  // The vector is centre + root * t, where t's entries have these densities, but somewhat fatter.
  Proposal(Vector centre, CovarianceRoot spread, const std::vector<GridDensity>& axes);
  static Proposal gaussian(Vector centre, const Matrix& covariance);
  Proposal widened(double factor) const;

  Vector transform(std::span<const double> uniforms) const;
  // At each column.
  Vector log_density(const Matrix& points) const;

 private:
  Vector centre_;
  CovarianceRoot spread_;
  std::vector<GridDensity> axes_;
};

}  // namespace tenon
