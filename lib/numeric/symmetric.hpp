// Functions of small dense symmetric matrices.
#pragma once

#include <Eigen/Core>
#include <span>

namespace tenon {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

inline std::span<double> span_of(Vector& v) { return {v.data(), static_cast<size_t>(v.size())}; }
inline std::span<const double> span_of(const Vector& v) {
  return {v.data(), static_cast<size_t>(v.size())};
}

// Of a matrix's symmetric part.
struct Spectrum {
  Vector values;
  Matrix vectors;

  explicit Spectrum(const Matrix& matrix);
  // The matrix with the same eigenvectors and these eigenvalues.
  Matrix with(const Vector& new_values) const;
};

// The inverse, after the matrix is made positive definite: scaled to a unit diagonal, its
// eigenvalues lose their signs and are kept away from zero.
Matrix positive_inverse(const Matrix& matrix);

// root * root' is the covariance, and each of root's columns is as near to its own coordinate as it
// can be.
struct CovarianceRoot {
  Matrix root;
  Matrix inverse;
  double log_determinant = 0;  // of the root

  CovarianceRoot() = default;
  explicit CovarianceRoot(const Matrix& covariance);
};

}  // namespace tenon
