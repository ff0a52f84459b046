#include "numeric/bspline.hpp"

#include <numeric>

#include "support/test.hpp"

using tenon::BSpline;

TEST(without_knots_they_are_bernstein_polynomials) {
  for (const double x : {-0.5, 0.0, 0.3, 1.0, 1.5}) {
    const BSpline::Local local = BSpline(0, {}, 1).at(x);
    CHECK_NEAR(local.values[0], (1 - x) * (1 - x) * (1 - x), 1e-14);
    CHECK_NEAR(local.values[2], 3 * x * x * (1 - x), 1e-14);
  }
}

TEST(they_sum_to_one_and_derivatives_match_differences) {
  const std::vector<double> knots = {1, 2.5, 2.5, 4};
  for (int degree = 1; degree <= BSpline::kMaxDegree; ++degree) {
    const BSpline spline(0, knots, 6, degree);
    CHECK(spline.size() == degree + 5);
    for (double x = 0.1; x < 6; x += 0.37) {
      const auto values = spline.at(x).values;
      CHECK_NEAR(std::accumulate(values.begin(), values.end(), 0.0), 1, 1e-13);
      for (int order = 0; order < 3; ++order) {
        const auto above = spline.at(x + 1e-6, order), below = spline.at(x - 1e-6, order);
        for (int j = 0; j <= degree; ++j) {
          CHECK_NEAR(spline.at(x, order + 1).values[j], (above.values[j] - below.values[j]) / 2e-6,
                     1e-6);
        }
      }
    }
  }
}
