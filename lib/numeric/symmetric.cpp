#include "numeric/symmetric.hpp"

#include <Eigen/Eigenvalues>

namespace tenon {
namespace {

constexpr double kSmallest = 1e-13;

Matrix scaled(const Matrix& matrix, const Vector& scale) {
  return scale.asDiagonal() * matrix * scale.asDiagonal();
}

}  // namespace

Spectrum::Spectrum(const Matrix& matrix) {
  if (matrix.size() == 0) return;
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(0.5 * (matrix + matrix.transpose())));
  values = solver.eigenvalues();
  vectors = solver.eigenvectors();
}

Matrix Spectrum::with(const Vector& new_values) const {
  return Matrix(vectors * new_values.asDiagonal()) * vectors.transpose();
}

Matrix positive_inverse(const Matrix& matrix) {
  const Vector scale = matrix.diagonal().array().abs().max(1e-100).rsqrt();
  const Spectrum spectrum(scaled(matrix, scale));
  return scaled(spectrum.with(spectrum.values.array().abs().max(kSmallest).inverse()), scale);
}

CovarianceRoot::CovarianceRoot(const Matrix& covariance) {
  const Vector sd = covariance.diagonal().array().sqrt();
  const Vector scale = sd.array().inverse();
  const Spectrum spectrum(scaled(covariance, scale));
  const Vector lengths = spectrum.values.array().max(kSmallest).sqrt();
  root = sd.asDiagonal() * spectrum.with(lengths);
  inverse = spectrum.with(lengths.array().inverse()) * scale.asDiagonal();
  log_determinant = (sd.array() * lengths.array()).log().sum();
}

}  // namespace tenon
