#include "mcmc/metric_estimator.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <optional>

#include "mcmc/kernels.hpp"

namespace tenon {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Spectrum = Eigen::SelfAdjointEigenSolver<MatrixXd>;

// What one draw of NUTS is worth for estimating a second moment.
constexpr double kDrawWorth = 0.5;
// A log scale is noise within this many standard errors.
constexpr double kScaleThreshold = 2;

// Zero within the noise, and barely changed far outside it. For an eigenvalue of a symmetric matrix
// whose noise alone has spectral radius `edge`, this minimises the squared error.
double shrink(double x, double edge) {
  return std::copysign(std::sqrt(std::max(x * x - edge * edge, 0.0)), x);
}

MatrixXd with_eigenvalues(const Spectrum& spectrum, const VectorXd& values) {
  const MatrixXd scaled = spectrum.eigenvectors() * values.asDiagonal();
  return scaled.lazyProduct(spectrum.eigenvectors().transpose());
}

// Sums of products of `count` draws and of their gradients, once their scales are taken out.
struct Scatter {
  MatrixXd position, gradient;
  double cross;  // the trace of the products of one with the other
  double count;
};

// The solution of S G S = X. A ridge makes it the identity in directions that the draws missed.
MatrixXd balance(const Scatter& scatter) {
  const Eigen::Index size = scatter.position.rows();
  const MatrixXd ridge = (1 + static_cast<double>(size) / 8) * MatrixXd::Identity(size, size);
  const Spectrum gradient(scatter.gradient + ridge);
  const MatrixXd root = with_eigenvalues(gradient, gradient.eigenvalues().cwiseSqrt());
  const MatrixXd inverse_root =
      with_eigenvalues(gradient, gradient.eigenvalues().cwiseSqrt().cwiseInverse());
  const auto between = [](const MatrixXd& outer, const MatrixXd& inner) -> MatrixXd {
    return outer.lazyProduct(MatrixXd(inner.lazyProduct(outer)));
  };
  const Spectrum middle(between(root, scatter.position + ridge));
  return between(inverse_root, with_eigenvalues(middle, middle.eigenvalues().cwiseSqrt()));
}

// The spectral radius of the noise in log S. If a share r of the whitened draws' variance is left
// in their sum with the gradients, each entry has variance r / 2n, and the radius is sqrt(2 d r /
// n).
double noise_edge(const Scatter& scatter, const Spectrum& covariance) {
  const auto trace_with = [&](const MatrixXd& matrix, const VectorXd& values) {
    return matrix.cwiseProduct(with_eigenvalues(covariance, values)).sum();
  };
  const double spread = trace_with(scatter.position, covariance.eigenvalues().cwiseInverse()) +
                        trace_with(scatter.gradient, covariance.eigenvalues());
  const double size = static_cast<double>(scatter.position.rows());
  const double n = kDrawWorth * scatter.count;
  const double unfitted = n > size ? 1 - size / (2 * n) : n / (2 * size);
  const double residual = std::max(2 + 4 * scatter.cross / spread, 0.0) / unfitted;
  return std::sqrt(2 * size * residual / n);
}

// The Cholesky factor of the shrunk S, unless that is the identity or cannot be found.
std::optional<MatrixXd> dense_factor(const Scatter& scatter) {
  const Spectrum covariance(balance(scatter));
  const double edge = noise_edge(scatter, covariance);
  VectorXd values = covariance.eigenvalues();
  for (double& value : values) value = std::exp(shrink(std::log(value), edge));
  if (!values.allFinite() || values.isOnes()) return std::nullopt;
  const Eigen::LLT<MatrixXd> cholesky(with_eigenvalues(covariance, values));
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  return MatrixXd(cholesky.matrixL());
}

}  // namespace

MetricEstimator::Moments::Moments(int size, bool dense)
    : mean(size), deviation(size), squares(size), products(dense ? size * size : 0) {}

void MetricEstimator::Moments::add(const Pack* x, double count) {
  const int size = static_cast<int>(mean.size());
  const double share = 1 / count, weight = std::sqrt(1 - share);
  for (int i = 0; i < size; ++i) {
    const double difference = entry(x, i) - mean[i];
    mean[i] += share * difference;
    deviation[i] = weight * difference;
    squares[i] += deviation[i] * deviation[i];
  }
  if (products.empty()) return;
  for (int j = 0; j < size; ++j) {
#pragma omp simd
    for (int i = j; i < size; ++i) products[j * size + i] += deviation[i] * deviation[j];
  }
}

MetricEstimator::MetricEstimator(int size)
    : size_(size), position_(size, is_dense()), gradient_(size, is_dense()), cross_(size) {}

void MetricEstimator::add(const Pack* position, const Pack* gradient) {
  ++count_;
  position_.add(position, count_);
  gradient_.add(gradient, count_);
  for (int i = 0; i < size_; ++i) cross_[i] += position_.deviation[i] * gradient_.deviation[i];
}

bool MetricEstimator::has_moved(int i) const {
  return std::isnormal(position_.squares[i] / gradient_.squares[i]);
}

// The log of a ratio of two sample variances with correlation c has variance 4 (1 - c^2) / n.
double MetricEstimator::scale(int i) const {
  if (!has_moved(i)) return 1;
  const double x = position_.squares[i], g = gradient_.squares[i];
  const double unexplained = std::max(1 - cross_[i] / x * (cross_[i] / g), 0.0);
  const double error = std::sqrt(4 * unexplained / (kDrawWorth * count_));
  return std::exp(shrink(std::log(x / g), kScaleThreshold * error) / 4);
}

Metric MetricEstimator::estimate() const {
  VectorXd scales(size_);
  for (int i = 0; i < size_; ++i) scales[i] = scale(i);
  if (is_dense()) {
    const auto scaled = [this](const Moments& moments, const VectorXd& by) -> MatrixXd {
      const MatrixXd full =
          MatrixXd::Map(moments.products.data(), size_, size_).selfadjointView<Eigen::Lower>();
      return by.asDiagonal() * full * by.asDiagonal();
    };
    const auto factor =
        dense_factor({scaled(position_, scales.cwiseInverse()), scaled(gradient_, scales),
                      VectorXd::Map(cross_.data(), size_).sum(), count_});
    if (factor) {
      const MatrixXd product = scales.asDiagonal() * *factor;
      return Metric(size_, std::vector<double>(product.data(), product.data() + product.size()));
    }
  }
  if (scales.isOnes()) return {};
  return Metric(size_, std::vector<double>(scales.begin(), scales.end()));
}

}  // namespace tenon
