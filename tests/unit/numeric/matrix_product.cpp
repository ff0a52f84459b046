#include "numeric/matrix_product.hpp"

#include "numeric/random.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

Matrix random_matrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  Matrix matrix(rows, columns);
  for (double& entry : matrix.reshaped()) entry = random.normal();
  return matrix;
}

}  // namespace

TEST(products_equal_eigens_at_sizes_around_a_tile) {
  Random random(1, 0);
  for (const int rows : {1, 31, 32, 70}) {
    for (const int columns : {0, 1, 6, 13}) {
      const Matrix a = random_matrix(rows, 5, random), b = random_matrix(5, columns, random);
      test::on_every_instruction_set([&] {
        Matrix product;
        multiply(a, b, product);
        CHECK_NEAR((product - a.lazyProduct(b)).norm(), 0, 1e-12);
      });
    }
  }
}

TEST(quadratic_terms_come_in_their_order) {
  Random random(2, 0);
  const Matrix points = random_matrix(37, 2, random);
  const Matrix c = random_matrix(quadratic_size(2), 1, random);
  test::on_every_instruction_set([&] {
    Matrix values;
    multiply_quadratic_terms(points, c, values);
    for (int row = 0; row < points.rows(); ++row) {
      const double x = points(row, 0), y = points(row, 1);
      CHECK_NEAR(values(row),
                 c(0) + c(1) * x + c(2) * x * x + c(3) * y + c(4) * x * y + c(5) * y * y, 1e-12);
    }
  });
}
