#include "numeric/sparse_cholesky.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "numeric/parallel.hpp"
#include "numeric/random.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

struct Matrix {
  int size;
  std::vector<int> start{0}, row{};
  std::vector<double> values{};

  SparseCholesky analysed() const { return SparseCholesky(size, start, row); }

  std::vector<double> times(const std::vector<double>& x) const {
    std::vector<double> y(size);
    for (int j = 0; j < size; ++j) {
      for (int e = start[j]; e < start[j + 1]; ++e) {
        y[row[e]] += values[e] * x[j];
        if (row[e] != j) y[j] += values[e] * x[row[e]];
      }
    }
    return y;
  }

  // By Gaussian elimination on the full lower triangle.
  double log_determinant() const {
    std::vector<std::vector<double>> columns(size, std::vector<double>(size));
    for (int j = 0; j < size; ++j) {
      for (int e = start[j]; e < start[j + 1]; ++e) columns[j][row[e]] = values[e];
    }
    double sum = 0;
    for (int k = 0; k < size; ++k) {
      sum += std::log(columns[k][k]);
      for (int j = k + 1; j < size; ++j) {
        const double multiple = columns[k][j] / columns[k][k];
        for (int i = j; i < size; ++i) columns[j][i] -= multiple * columns[k][i];
      }
    }
    return sum;
  }
};

// Positive definite, with each column's rows descending so that its diagonal comes last.
Matrix random_matrix(int size, const std::function<bool(int, int)>& has_entry) {
  Random random(size, 0);
  Matrix matrix{size};
  std::vector<double> diagonal(size, 0.1);
  for (int j = 0; j < size; ++j) {
    for (int i = size - 1; i > j; --i) {
      if (!has_entry(i, j)) continue;
      matrix.row.push_back(i);
      matrix.values.push_back(random.normal());
      for (const int k : {i, j}) diagonal[k] += std::abs(matrix.values.back());
    }
    matrix.row.push_back(j);
    matrix.values.push_back(diagonal[j]);
    matrix.start.push_back(static_cast<int>(matrix.row.size()));
  }
  return matrix;
}

Matrix full(int size) {
  return random_matrix(size, [](int, int) { return true; });
}

// Its first column fills the whole factor unless it is reordered.
Matrix arrow(int size) {
  return random_matrix(size, [](int i, int j) { return j == 0 || i == j + 1; });
}

std::vector<double> normals(int size) {
  std::vector<double> z(size);
  Random(7, 7).fill_normal(z);
  return z;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void check_factor(const Matrix& matrix, bool dense) {
  SparseCholesky factor = matrix.analysed();
  CHECK(factor.is_dense() == dense && factor.factorize(matrix.values));
  CHECK_NEAR(factor.log_determinant(), matrix.log_determinant(), 1e-10);
  const std::vector<double> z = normals(matrix.size);
  std::vector<double> x = matrix.times(z);
  factor.solve(x);
  for (int i = 0; i < matrix.size; ++i) CHECK_NEAR(x[i], z[i], 1e-12);
  // R R' is the inverse of A just when R' A R is the identity.
  std::vector<Pack> draws(matrix.size);
  for (int i = 0; i < matrix.size * kLanes; ++i) draws[i / kLanes][i % kLanes] = std::sin(i * i);
  const std::vector<Pack> white = draws;
  factor.solve_root(draws);
  for (int lane = 0; lane < kLanes; ++lane) {
    double squares = 0;
    for (int i = 0; i < matrix.size; ++i) {
      x[i] = draws[i][lane];
      squares += white[i][lane] * white[i][lane];
    }
    CHECK_NEAR(dot(x, matrix.times(x)), squares, 1e-10);
  }
}

}  // namespace

TEST(dense_factors_solve) {
  test::on_every_instruction_set([] {
    for (const int size : {0, 1, 2, 9, 23, 24, 25, 73, 230}) check_factor(full(size), true);
  });
}

TEST(sparse_factors_solve) {
  check_factor(arrow(200), false);
  check_factor(random_matrix(50, [](int, int) { return false; }), false);
}

TEST(heavy_fill_is_found_by_the_analysis) {
  Random random(1, 0);
  check_factor(random_matrix(300, [&](int, int) { return random.uniform() < 0.05; }), true);
}

TEST(bad_matrices_fail_and_leave_the_factor_usable) {
  for (const Matrix& matrix : {full(100), arrow(200)}) {
    SparseCholesky factor = matrix.analysed();
    for (const size_t entry : {size_t{0}, size_t{5}, matrix.values.size() - 1}) {
      for (const double bad : {-1e6, double{NAN}, double{INFINITY}}) {
        std::vector<double> values = matrix.values;
        values[entry] = bad;
        CHECK(!factor.factorize(values));
      }
    }
    CHECK(!factor.factorize(std::vector<double>(matrix.values.size())));
    CHECK(factor.factorize(matrix.values));
    CHECK_NEAR(factor.log_determinant(), matrix.log_determinant(), 1e-10);
  }
}

TEST(threads_change_no_digit) {
  for (const Matrix& matrix : {full(400), arrow(400)}) {
    SparseCholesky factor = matrix.analysed();
    std::vector<double> expected = normals(400);
    CHECK(factor.factorize(matrix.values, 1));
    factor.solve(expected);
    CHECK(factor.factorize(matrix.values, 3));
    parallel_for(12, 3, [&](int, int) {
      std::vector<double> x = normals(400);
      factor.solve(x);
      CHECK(x == expected);
    });
  }
}

TEST(wrong_patterns_are_refused) {
  CHECK_ERROR(SparseCholesky(2, {0, 1, 2}, {0, 0}), "lower triangle");
  CHECK_ERROR(SparseCholesky(2, {0, 2, 3}, {0, 0, 1}), "lower triangle");
  CHECK_ERROR(SparseCholesky(2, {0, 1}, {0}), "lower triangle");
  CHECK_ERROR(SparseCholesky(1, {0, 1}, {0}).factorize({}), "do not match");
}
