#include "posterior/quadratic_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/dense_cholesky.hpp"
#include "numeric/matrix_product.hpp"
#include "numeric/sort.hpp"

namespace tenon {
namespace {

constexpr Eigen::Index kFarDraws = 12;
constexpr int kDesignSteps = 6;

// Gives the rows mean zero and unit covariance, and returns the root of the one that they had.
Matrix whiten_rows(Matrix& rows) {
  rows.rowwise() -= rows.colwise().mean().eval();
  Matrix squares;
  multiply(rows.transpose(), rows, squares);
  const CovarianceRoot spread(squares / static_cast<double>(rows.rows()));
  multiply(Matrix(rows), spread.inverse.transpose(), rows);
  return spread.root;
}

// A column for each row x, with all the products x[j] x[k].
Matrix products_of(const Matrix& rows) {
  const Matrix x = rows.transpose();
  Matrix products(x.rows() * x.rows(), x.cols());
  for (Eigen::Index i = 0; i < x.cols(); ++i) {
    Matrix::Map(products.col(i).data(), x.rows(), x.rows()) =
        x.col(i).lazyProduct(x.col(i).transpose());
  }
  return products;
}

// A row for each product, and a column for the third factor.
Matrix third_moments(const Matrix& rows) {
  constexpr Eigen::Index kAtOnce = 64;
  Matrix sum = Matrix::Zero(rows.cols() * rows.cols(), rows.cols()), part;
  for (Eigen::Index first = 0; first < rows.rows(); first += kAtOnce) {
    const Matrix some = rows.middleRows(first, std::min(kAtOnce, rows.rows() - first));
    multiply(products_of(some), some, part);
    sum += part;
  }
  return sum / static_cast<double>(rows.rows());
}

// (X'X)^-1 X', or NaN if the columns of X are dependent.
Matrix least_squares_solver(const Matrix& terms) {
  Matrix solver = terms.transpose();
  Matrix squares;
  multiply(solver, terms, squares);
  DenseCholesky factor(static_cast<int>(squares.rows()));
  factor.clear();
  for (int column = 0; column < squares.cols(); ++column) {
    for (int row = column; row < squares.rows(); ++row)
      factor.at(row, column) = squares(row, column);
  }
  if (!factor.factorize()) return solver.setConstant(NAN);
  for (int point = 0; point < solver.cols(); ++point) factor.solve(column_of(solver, point));
  return solver;
}

}  // namespace

WhiteDraws::WhiteDraws(const Matrix& draws, bool in_even_order)
    : in_even_order_(in_even_order),
      mean_(draws.rowwise().mean()),
      white_(draws.transpose()),
      root_(whiten_rows(white_)) {}

Matrix WhiteDraws::rows(Eigen::Index count) const {
  if (count >= white_.rows()) return white_;
  Matrix some(count, white_.cols());
  for (Eigen::Index k = 0; k < count; ++k)
    some.row(k) = white_.row(in_even_order_ ? k : k * white_.rows() / count);
  whiten_rows(some);
  return some;
}

// Moving each x[i] by the sum of gap[i, j, k] x[j] x[k] / 6 would close the gap of a large normal
// sample. A small one takes shorter steps.
Matrix WhiteDraws::design(Eigen::Index count) const {
  const Matrix target = third_moments(white_);
  Matrix design = rows(count);
  Matrix gap = target - third_moments(design);
  double length = 1.0 / 10;
  for (int step = 0; step < kDesignSteps; ++step) {
    Matrix moved;
    multiply(products_of(design).transpose(), length * gap, moved);
    moved += design;
    whiten_rows(moved);
    Matrix left = target - third_moments(moved);
    if (left.squaredNorm() < gap.squaredNorm()) {
      design = std::move(moved);
      gap = std::move(left);
    } else {
      length /= 2;
    }
  }
  return design;
}

Matrix WhiteDraws::furthest(Eigen::Index count) const {
  const Vector distances = white_.rowwise().squaredNorm();
  const std::vector<IndexedValue> sorted = sort_with_indices(span_of(distances));
  Matrix far(count, white_.cols());
  for (Eigen::Index k = 0; k < count; ++k) far.row(k) = white_.row(sorted.end()[-1 - k].index);
  return far;
}

Matrix WhiteDraws::points(const Matrix& rows) const {
  Matrix points;
  multiply(root_, rows.transpose(), points);
  return points.colwise() + mean_;
}

Eigen::Index QuadraticFit::least_size(Eigen::Index dimension) {
  const Eigen::Index terms = quadratic_size(dimension);
  return terms + std::max<Eigen::Index>(terms / 4, 48);
}

double QuadraticFit::cost(Eigen::Index dimension, Eigen::Index size, Eigen::Index draws) {
  return 0.2 * double(size) * std::pow(quadratic_size(dimension), 2) +
         0.08 * std::pow(dimension, 3) * double(draws + (2 * kDesignSteps + 1) * size);
}

double QuadraticFit::value_cost(Eigen::Index dimension) {
  return 0.03 * double(quadratic_size(dimension));
}

QuadraticFit::QuadraticFit(const WhiteDraws& draws, Eigen::Index size)
    : rows_(size + kFarDraws, draws.dimension()), far_share_(1 / double(draws.count())) {
  rows_ << draws.design(size), draws.furthest(kFarDraws);
  points_ = draws.points(rows_);
  const Eigen::Index count = quadratic_size(draws.dimension());
  Matrix terms;
  multiply_quadratic_terms(rows_.topRows(size), Matrix::Identity(count, count), terms);
  solver_ = least_squares_solver(terms);
}

Quadratics QuadraticFit::fit(const Matrix& values) const {
  const Eigen::Index size = solver_.cols();
  const Matrix near = values.topRows(size);
  Quadratics made;
  multiply(solver_, near, made.coefficients);
  made.variance =
      (near.rowwise() - near.colwise().mean().eval()).colwise().squaredNorm() / double(size);
  Matrix fitted;
  multiply_quadratic_terms(rows_, made.coefficients, fitted);
  made.residuals =
      (near - fitted.topRows(size)) * std::sqrt(double(size) / double(size - solver_.rows()));
  made.far_residuals = values.bottomRows(kFarDraws) - fitted.bottomRows(kFarDraws);
  made.far_share = far_share_;
  return made;
}

}  // namespace tenon
