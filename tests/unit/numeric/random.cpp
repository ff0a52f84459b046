#include "numeric/random.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "numeric/normal.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

constexpr int kDraws = 40'000;

// Within 4.5 standard errors, estimated from the sample.
void check_mean(const std::vector<double>& draws, const std::function<double(double)>& f,
                double expected) {
  double sum = 0, squares = 0;
  for (const double x : draws) {
    sum += f(x) - expected;
    squares += std::pow(f(x) - expected, 2);
  }
  CHECK_NEAR(sum, 0, 4.5 * std::sqrt(squares));
}

void check_moments(const std::function<double(Random&)>& variate, double mean, double variance,
                   double third) {
  Random random(3, 1);
  std::vector<double> deviations(kDraws);
  for (double& x : deviations) x = variate(random) - mean;
  check_mean(
      deviations, [](double x) { return x; }, 0);
  check_mean(
      deviations, [](double x) { return x * x; }, variance);
  check_mean(
      deviations, [](double x) { return x * x * x; }, third);
}

}  // namespace

TEST(bits_are_the_published_philox_answer) {
  Random random(0, 0);
  CHECK(random.bits() == 0x16554d9eca36314c && random.bits() == 0xdb20fe9d672d0fdc);
}

TEST(seeds_and_streams_differ) {
  CHECK(Random(1, 0).bits() != Random(1, 1).bits() && Random(1, 0).bits() != Random(0, 1).bits());
}

TEST(a_position_resumes_the_sequence) {
  Random random(5, 6);
  for (int i = 0; i < 10; ++i) {
    Random resumed(random.seed(), random.stream(), random.position());
    CHECK(resumed.bits() == random.bits());
  }
}

TEST(filling_equals_drawing_one_at_a_time) {
  test::on_every_instruction_set([] {
    Random filled(2, 0), single(2, 0);
    for (const int count : {0, 1, 2, 7, 8, 29, 1000}) {
      std::vector<double> values(count);
      filled.fill_normal(values);
      for (const double x : values) CHECK_NEAR(x, single.normal(), 1e-14);
    }
  });
}

TEST(the_normal_quantile_inverts_the_distribution_function) {
  std::vector<double> points, values;
  for (double x = -37; x < 2; x += 0.013) points.push_back(x);
  for (const double x : points)
    CHECK_NEAR(normal_quantile(normal_cdf(x)), x, 3e-15 * (1 + std::abs(x)));
  test::on_every_instruction_set([&] {
    values.resize(points.size());
    std::transform(points.begin(), points.end(), values.begin(), normal_cdf);
    normal_quantiles(values);
    for (size_t i = 0; i < points.size(); ++i) {
      CHECK_NEAR(values[i], points[i], 3e-15 * (1 + std::abs(points[i])));
    }
  });
  CHECK_NEAR(normal_quantile(0.975), 1.959963984540054, 1e-15);
}

TEST(the_normal_quantile_at_and_beyond_its_ends) {
  test::on_every_instruction_set([] {
    for (const double p : {0.0, 1.0, -0.1, 1.1, double{NAN}}) {
      std::vector<double> values(8, 0.5);
      values[3] = p;
      normal_quantiles(values);
      CHECK(p == 0   ? values[3] == -INFINITY
            : p == 1 ? values[3] == INFINITY
                     : std::isnan(values[3]));
      CHECK(values[2] == 0);
    }
  });
}

TEST(continuous_variates_have_their_moments) {
  check_moments(&Random::uniform, 0.5, 1.0 / 12, 0);
  check_moments(&Random::normal, 0, 1, 0);
  check_moments(&Random::exponential, 1, 1, 2);
  for (const double a : {0.05, 0.7, 1.0, 3.5, 1e6}) {
    check_moments([=](Random& r) { return r.gamma(a); }, a, a, 2 * a);
    for (const double b : {0.002, 2.0}) {
      if (a / b > 1e3) continue;  // the third moment rests on events too rare to sample
      const double n = a + b, variance = a * b / (n * n * (n + 1));
      check_moments([=](Random& r) { return r.beta(a, b); }, a / n, variance,
                    2 * variance * (b - a) / (n * (n + 2)));
    }
  }
}

TEST(counts_have_their_moments) {
  check_moments([](Random& r) { return static_cast<double>(r.below(7)); }, 3, 4, 0);
  for (const double mean : {0.0, 0.1, 5.0, 32.0, 33.0, 400.0, 3e9}) {
    check_moments([=](Random& r) { return r.poisson(mean); }, mean, mean, mean);
  }
  for (const double n : {0.0, 1.0, 20.0, 70.0, 1e7}) {
    for (const double p : {0.0, 0.02, 0.5, 0.8, 1.0}) {
      const double variance = n * p * (1 - p);
      check_moments([=](Random& r) { return r.binomial(n, p); }, n * p, variance,
                    variance * (1 - 2 * p));
    }
  }
}

TEST(extreme_parameters_finish) {
  Random random(1, 1);
  CHECK(std::isnan(random.gamma(NAN)) && std::isnan(random.beta(NAN, 1)));
  CHECK(std::isnan(random.poisson(NAN)) && std::isnan(random.binomial(3, NAN)));
  CHECK(random.poisson(INFINITY) == INFINITY && random.gamma(0) == 0);
  CHECK_NEAR(random.poisson(1e300) / 1e300, 1, 1e-12);
  CHECK_NEAR(random.binomial(1e300, 0.25) / 1e300, 0.25, 1e-12);
}
