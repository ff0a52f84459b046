// The covariance of one grouping factor's effects: block-diagonal up to their order, each block
// given by log standard deviations and the inverse hyperbolic tangents of partial correlations.
#pragma once

#include <span>
#include <vector>

#include "model/prior/kernel.hpp"

namespace tenon {

// Effects that are correlated with each other. Pairs are in the order (0, 1), (0, 2), ..., (1, 2).
struct CovarianceBlock {
  // log sd = offset + x[coordinate].
  struct Sd {
    int effect;           // its row in the whole matrix
    int coordinate = -1;  // none, if it is fixed
    double offset = 0;
    Kernel prior{};
    int parameter = -1;  // where it is reported
  };

  std::vector<Sd> sds;
  // Pair k has atanh(partial correlation) = pair_offsets[k] + x[first_pair_coordinate + k].
  std::vector<double> pair_offsets;
  int first_pair_coordinate = -1;  // none, if they are fixed
  int first_pair_parameter = -1;

  // The log prior is that of the sds, plus
  //   sum over pairs (j, i) of pair_powers[j] * log(1 - partial correlation^2)
  //   - wishart_df * sum of log sd - sum of wishart_scale[i] * precision[i, i] / 2,
  // which covers both LKJ and inverse Wishart, with their Jacobians. A vector may be empty.
  std::vector<double> pair_powers;
  double wishart_df = 0;
  std::vector<double> wishart_scale;
};

using CovarianceLayout = std::vector<CovarianceBlock>;

class Covariance {
 public:
  Covariance() = default;
  explicit Covariance(CovarianceLayout blocks);

  int size() const { return size_; }
  const CovarianceLayout& blocks() const { return blocks_; }
  // The entries of x that it depends on.
  const std::vector<int>& coordinates() const { return coordinates_; }
  int scratch_size() const { return scratch_size_; }

  // Writes the full precision matrix and returns its log determinant.
  double precision(std::span<const double> x, std::span<double> precision,
                   std::span<double> scratch) const;
  // Adds to x's gradient, given a function's gradient in the results of precision(), whose scratch
  // is passed on. No prior is included.
  void backward(std::span<const double> x, std::span<const double> precision_adjoint,
                double log_det_adjoint, std::span<double> scratch,
                std::span<double> gradient) const;

  // These follow precision(), and take its scratch.
  // The log prior of the coordinates, up to a constant.
  double log_prior(std::span<double> scratch) const;
  // As backward(), after log_prior() and with its gradient included.
  void backward_with_prior(std::span<const double> precision_adjoint, double log_det_adjoint,
                           std::span<double> scratch, std::span<double> gradient) const;
  // Writes standard deviations and correlations where the blocks say.
  void report(std::span<const double> scratch, std::span<double> values) const;

 private:
  void pull_back(const double* precision_adjoint, double log_det_adjoint, bool with_prior,
                 double* scratch, double* gradient) const;

  CovarianceLayout blocks_;
  std::vector<int> coordinates_;
  int size_ = 0;
  int scratch_size_ = 0;
};

}  // namespace tenon
