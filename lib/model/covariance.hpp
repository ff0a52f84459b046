// The covariance of one grouping factor's effects: block-diagonal up to their order, each block
// given by log standard deviations and the inverse hyperbolic tangents of partial correlations.
#pragma once

#include <span>
#include <vector>

namespace tenon {

class Covariance {
 public:
  int size() const;
  // The entries of x that it depends on.
  const std::vector<int>& coordinates() const;
  int scratch_size() const;

  // Writes the full precision matrix and returns its log determinant.
  double precision(std::span<const double> x, std::span<double> precision,
                   std::span<double> scratch) const;
  // Adds to x's gradient, given a function's gradient in the results of precision(), whose scratch
  // is passed on. No prior is included.
  void backward(std::span<const double> x, std::span<const double> precision_adjoint,
                double log_det_adjoint, std::span<double> scratch,
                std::span<double> gradient) const;
};

}  // namespace tenon
