#include <algorithm>
#include <cmath>
#include <set>

#include "numeric/quadrature.hpp"
#include "numeric/sobol.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

double moment(const Quadrature& rule, int power) {
  double sum = 0;
  for (size_t i = 0; i < rule.nodes.size(); ++i)
    sum += rule.weights[i] * std::pow(rule.nodes[i], power);
  return sum;
}

std::vector<std::vector<double>> first_points(int dimension, uint64_t scramble, int count) {
  const Sobol sobol(dimension, scramble);
  std::vector<std::vector<double>> points(count, std::vector<double>(dimension));
  for (int i = 0; i < count; ++i) sobol.point(i, points[i]);
  return points;
}

}  // namespace

TEST(gaussian_rules_integrate_polynomials) {
  for (int n = 1; n <= kMaxQuadratureNodes; n += n < 40 ? 1 : 9) {
    const Quadrature hermite = gauss_hermite(n), legendre = gauss_legendre(n);
    CHECK(std::is_sorted(hermite.nodes.begin(), hermite.nodes.end()));
    CHECK(std::is_sorted(legendre.nodes.begin(), legendre.nodes.end()));
    double normal_moment = 1;
    for (int power = 0; power < std::min(2 * n, 100); power += 2) {
      CHECK_NEAR(moment(hermite, power) / normal_moment, 1, 1e-13);
      CHECK_NEAR(moment(legendre, power) * (power + 1), 1, 1e-13);
      CHECK_NEAR(moment(legendre, power + 1) * (power + 2), 1, 1e-13);
      normal_moment *= power + 1;
    }
  }
  CHECK_ERROR(gauss_hermite(0), "1 to 256");
  CHECK_ERROR(gauss_legendre(257), "1 to 256");
}

TEST(each_sobol_coordinate_fills_every_interval) {
  const auto points = first_points(3667, 9, 64);
  for (int k = 0; k < 3667; ++k) {
    std::set<int> intervals;
    for (const auto& point : points) intervals.insert(static_cast<int>(point[k] * 64));
    CHECK(intervals.size() == 64 && *intervals.rbegin() == 63);
  }
}

// Sobol's t-value for a pair of coordinates is at most the sum of their degrees less one each.
TEST(pairs_of_sobol_coordinates_form_nets) {
  const int degrees[] = {1, 1, 2, 3, 3, 4, 4};
  const auto points = first_points(7, 4, 4096);
  for (int a = 0; a < 7; ++a) {
    for (int b = 0; b < a; ++b) {
      const int t = degrees[a] + degrees[b] - 2, digits = 12 - t;
      for (int across = 0; across <= digits; ++across) {
        std::vector<int> counts(1 << digits);
        for (const auto& p : points) {
          ++counts[static_cast<int>(std::ldexp(p[a], digits - across)) << across |
                   static_cast<int>(std::ldexp(p[b], across))];
        }
        CHECK(*std::max_element(counts.begin(), counts.end()) == 1 << t);
      }
    }
  }
}

// Under Owen's scrambling the mean of n points is that of a stratified sample: variance 1 / 12n^3.
TEST(scrambles_are_unbiased_with_owens_variance) {
  constexpr int kCount = 256, kScrambles = 400;
  double sum = 0, squares = 0;
  for (int scramble = 0; scramble < kScrambles; ++scramble) {
    double error = 0;
    for (const auto& point : first_points(3, scramble, kCount)) error += (point[2] - 0.5) / kCount;
    error *= std::sqrt(12 * std::pow(kCount, 3));
    sum += error;
    squares += error * error;
  }
  CHECK_NEAR(sum / kScrambles, 0, 0.2);
  CHECK_NEAR(squares / kScrambles, 1, 0.4);
}

TEST(coordinates_past_the_table_are_uniform) {
  const auto points = first_points(13'667, 1, 2);
  double sum = 0;
  for (int k = 3667; k < 13'667; ++k) {
    CHECK(points[1][k] > 0 && points[1][k] < 1 && points[1][k] != points[0][k]);
    sum += points[1][k];
  }
  CHECK_NEAR(sum / 10'000, 0.5, 0.012);
}
