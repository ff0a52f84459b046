#include "posterior/prior_marginal.hpp"

#include <algorithm>

#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

// NaN if there is no formula for it.
double prior_cdf(const std::string& priors, const std::string& name, double x) {
  const Model model =
      model_of(kKeys + outcome("y", "y ~ dose + (1 + time | id)") + "[priors]\n" + priors);
  const Layout& layout = model.structure()->layout;
  const auto parameter = std::ranges::find(layout.parameters, name, &Parameter::name);
  const auto prior =
      prior_marginal(layout, static_cast<int>(parameter - layout.parameters.begin()));
  return prior ? prior->normal_scale.cdf(to_normal_scale(prior->support, x)) : NAN;
}

constexpr double kTolerance = 2e-4;
const std::string kCorrelation = "cor[id,y.Intercept,y.time]";

}  // namespace

TEST(coefficients) {
  CHECK_NEAR(prior_cdf("beta = 'normal(300, 0.01)'", "beta[y,dose]", 300.01), 0.8413447,
             kTolerance);
  CHECK_NEAR(prior_cdf("beta = 'student(1, 0, 50)'", "beta[y,dose]", 50), 0.75, kTolerance);
  CHECK(std::isnan(prior_cdf("", "beta[y,Intercept]", 0)));
  CHECK(std::isnan(prior_cdf("beta = 'fixed(1)'", "beta[y,dose]", 0)));
}

TEST(positive_parameters_on_either_scale) {
  CHECK_NEAR(prior_cdf("sigma = 'half_normal(2)'", "sigma[y]", 2), 0.6826895, kTolerance);
  CHECK_NEAR(prior_cdf("sigma2 = 'inv_gamma(1, 5e-5)'", "sigma[y]", 0.01), std::exp(-0.5),
             kTolerance);
  CHECK_NEAR(prior_cdf("var = 'exponential(3)'", "sd[id,y.time]", 0.5), 1 - std::exp(-0.75),
             kTolerance);
}

// In two dimensions, lkj(2) has the density 3 (1 - r^2) / 4. Under inv_wishart(3, s), a correlation
// is uniform and a variance is inv_gamma(1, s / 2).
TEST(covariance_blocks) {
  CHECK_NEAR(prior_cdf("cor = 'lkj(2)'", kCorrelation, 0.5), 27.0 / 32, kTolerance);
  CHECK_NEAR(prior_cdf("cov = 'inv_wishart(3, c(1, 8))'", kCorrelation, 0.5), 0.75, kTolerance);
  CHECK_NEAR(prior_cdf("cov = 'inv_wishart(3, c(1, 8))'", "sd[id,y.time]", 2), std::exp(-1),
             kTolerance);
}
