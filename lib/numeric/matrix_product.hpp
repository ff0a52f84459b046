// Products of tall matrices with vector instructions, which Eigen at the baseline flags lacks.
#pragma once

#include "numeric/symmetric.hpp"

namespace tenon {

template <class AnyMatrix>
auto column_of(AnyMatrix& matrix, Eigen::Index column) {
  return std::span(matrix.col(column).data(), static_cast<size_t>(matrix.rows()));
}

// product = a b. Its storage is kept if it has that size.
void multiply(const Matrix& a, const Matrix& b, Matrix& product);

// A quadratic's terms in a row x are 1 and then, for each j, x[j] and x[j] x[k] for k up to j.
constexpr Eigen::Index quadratic_size(Eigen::Index dimension) {
  return (dimension + 1) * (dimension + 2) / 2;
}

// The same product, where a holds the terms of each row of `points`; it is never stored whole.
void multiply_quadratic_terms(const Matrix& points, const Matrix& b, Matrix& product);

}  // namespace tenon
