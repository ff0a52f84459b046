// Estimating the metric from a few draws and their gradients.
#pragma once

#include <vector>

#include "mcmc/metric.hpp"

namespace tenon {

// Above this many leading coordinates, only their scales are estimated.
inline constexpr int kMaxDenseMetric = 100;

// With covariances X of the draws and G of the gradients, the covariance S that solves S G S = X
// brings the target closest to a standard normal in Fisher divergence, as in nutpie. For a Gaussian
// it is exact once there are more draws than dimensions, however the chain has mixed. What is left
// of that divergence measures the estimate's noise, and log scales and log eigenvalues within the
// noise are set to zero, so that a good parameterisation is left alone.
class MetricEstimator {
 public:
  explicit MetricEstimator(int size);

  // Reads the leading coordinates, as the target has them.
  void add(const Pack* position, const Pack* gradient);
  Metric estimate() const;

 private:
  // Welford's running mean and sums of products of deviations.
  struct Moments {
    std::vector<double> mean, deviation, squares;
    std::vector<double> products;  // the lower triangle by columns, if the metric is dense

    Moments(int size, bool dense);
    void add(const Pack* x, double count);
  };

  bool is_dense() const { return size_ > 1 && size_ <= kMaxDenseMetric; }
  bool has_moved(int i) const;
  double scale(int i) const;

  int size_;
  double count_ = 0;
  Moments position_, gradient_;
  std::vector<double> cross_;  // each coordinate's sum of products with its gradient
};

}  // namespace tenon
