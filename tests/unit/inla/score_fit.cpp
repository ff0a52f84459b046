// Marginals from scores, against distributions whose quantiles have closed forms.
#include "inla/score_fit.hpp"

#include <cmath>
#include <vector>

#include "numeric/normal.hpp"
#include "numeric/sobol.hpp"
#include "support/test.hpp"

namespace tenon::test {
namespace {

struct Scored {
  double value;
  double linear;
  double score;
  double weight = 1;
};

template <class Make>
ScoreFit fit(int count, Make make) {
  const Sobol sobol(2, 1);
  std::vector<double> weights, values, linear, scores, uniforms(2);
  double total = 0;
  for (int i = 0; i < count; ++i) {
    sobol.point(i, uniforms);
    const Scored point = make(uniforms[0], uniforms[1]);
    values.push_back(point.value);
    linear.push_back(point.linear);
    scores.push_back(point.score);
    total += weights.emplace_back(point.weight);
  }
  for (double& weight : weights) weight /= total;
  return fit_scores({weights, values, linear, scores});
}

constexpr double kProbabilities[] = {0.005, 0.025, 0.3, 0.5, 0.9, 0.975, 0.995};

}  // namespace

TEST(a_normal_is_exact_from_few_points_whatever_their_weights) {
  const ScoreFit fitted = fit(16, [](double u, double v) {
    const double x = 3 + 2 * normal_quantile(u);
    return Scored{x, x, (3 - x) / 4, v};
  });
  for (const double p : kProbabilities) {
    CHECK_NEAR(fitted.density.quantile(p), 3 + 2 * normal_quantile(p), 2e-3);
  }
  CHECK(fitted.error < 1e-6);
}

// The logarithm of an exponential variable, as of a standard deviation that may be zero.
TEST(a_skewed_density_is_recovered) {
  const ScoreFit fitted = fit(256, [](double u, double) {
    const double x = std::log(-std::log(1 - u));
    return Scored{x, x, 1 - std::exp(x)};
  });
  for (const double p : kProbabilities) {
    CHECK_NEAR(fitted.density.quantile(p), std::log(-std::log(1 - p)), 0.03);
  }
}

TEST(noisy_scores_give_the_error_that_is_stated) {
  const ScoreFit fitted = fit(1024, [](double u, double v) {
    const double x = normal_quantile(u);
    return Scored{x, x, -x + 0.8 * normal_quantile(v)};
  });
  // Between the scores' own standard error and the best mix of them with the plain mean's.
  CHECK(fitted.error < 0.8 / 32 && fitted.error > 0.8 / std::hypot(0.8, 1) / 32);
  CHECK_NEAR(fitted.density.quantile(0.5), 0, 3 * fitted.error);
}

TEST(a_curved_function_of_a_normal_is_recovered) {
  const auto curved = [](double x) { return std::expm1(0.2 * x) / 0.2; };
  const ScoreFit fitted = fit(1024, [&](double u, double) {
    const double x = normal_quantile(u);
    return Scored{curved(x), x, -x};
  });
  for (const double p : kProbabilities) {
    CHECK_NEAR(fitted.density.quantile(p), curved(normal_quantile(p)), 0.06);
  }
}

}  // namespace tenon::test
