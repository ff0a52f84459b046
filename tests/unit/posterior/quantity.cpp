// Quantities of fits whose marginals and draws are made here, against closed forms.
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "numeric/normal.hpp"
#include "numeric/random.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"
#include "posterior/sample_statistics.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

constexpr double kZ975 = 1.959963984540054;
const std::vector<double> kProbabilities = {0.025, 0.5, 0.975};
enum Index { kBeta, kSd, kFixedSd, kCor, kEx };

Marginal normal_marginal(Support support, double mean, double sd) {
  std::vector<double> nodes;
  std::vector<double> log_density;
  for (int k = -800; k <= 800; ++k) {
    nodes.push_back(mean + sd * k / 100);
    log_density.push_back(-0.5 * k * k / 1e4);
  }
  return {Marginal::Continuous{support, GridDensity(nodes, log_density)}};
}

// Independent: beta ~ N(1, 2^2), log sd ~ N(0, 0.5^2), atanh cor ~ N(0.3, 0.1^2), P(ex) = 0.3.
Fit sampled_fit(int length = 5000) {
  Fit fit;
  fit.parameters = {
      {.name = "beta[y,x]"},
      {.name = "sd[g,a]", .support = Support::positive, .twin = "var[g,a]"},
      {.name = "sd[g,b]", .support = Support::positive, .fixed = true, .twin = "var[g,b]"},
      {.name = "cor[g,a,b]",
       .support = Support::correlation,
       .twin = "cov[g,a,b]",
       .first_sd = kSd,
       .second_sd = kFixedSd},
      {.name = "ex[y,A]", .support = Support::indicator},
  };
  auto joint = std::make_shared<JointDraws>();
  joint->values = Draws(5, 4, length);
  Random random(7, 0);
  for (size_t d = 0; d < joint->values.count(); ++d) {
    const double draw[] = {1 + 2 * random.normal(), std::exp(0.5 * random.normal()), 3,
                           std::tanh(0.3 + 0.1 * random.normal()), 0.6 * random.uniform()};
    joint->values.set(d, draw);
  }
  fit.draws = [joint]() -> const JointDraws& { return *joint; };
  return fit;
}

// The same by its marginals, which fails the test if it is asked for draws.
Fit exact_fit() {
  Fit fit = sampled_fit(1);
  fit.marginals = {normal_marginal(Support::real, 1, 2),
                   normal_marginal(Support::positive, 0, 0.5),
                   {Marginal::Point{3}},
                   normal_marginal(Support::correlation, 0.3, 0.1),
                   {Marginal::Indicator{0.3}}};
  fit.draws = []() -> const JointDraws& { throw std::logic_error("draws were not to be needed"); };
  return fit;
}

Summary summary_of(const Fit& fit, const std::string& text) {
  return summarise(fit, std::vector{Catalogue(fit).parse(text)}, kProbabilities).front();
}

std::vector<std::string> warnings_of(const Fit& fit) {
  return chain_warnings(fit, summarise(fit, Catalogue(fit).reported({}), kProbabilities));
}

void check_lognormal(const Summary& row, double mu, double sigma) {
  const double mean = std::exp(mu + sigma * sigma / 2);
  CHECK_NEAR(row.mean / mean, 1, 1e-4);
  CHECK_NEAR(row.sd / mean / std::sqrt(std::expm1(sigma * sigma)), 1, 1e-4);
  CHECK_NEAR(std::log(row.mode), mu - sigma * sigma, 1e-4);
  CHECK_NEAR(std::log(row.quantiles[2]), mu + kZ975 * sigma, 1e-4);
}

}  // namespace

TEST(monotone_functions_transform_the_marginal) {
  const Fit fit = exact_fit();
  check_lognormal(summary_of(fit, "sd[g,a]"), 0, 0.5);
  check_lognormal(summary_of(fit, "var[g,a]"), 0, 1);
  check_lognormal(summary_of(fit, "sd[g,b] / sd[g, a]"), std::log(3), 0.5);
  check_lognormal(summary_of(fit, "exp(-beta[y,x] / 4)"), -0.25, 0.5);
  CHECK_NEAR(summary_of(fit, "cor[g,a,b]").quantiles[0], std::tanh(0.3 - 0.1 * kZ975), 1e-5);
  CHECK_NEAR(summary_of(fit, "expit(3 * beta[y,x] - 3)").mean, 0.5, 1e-6);
  CHECK_NEAR(summary_of(fit, "1e6 + beta[y,x]").sd, 2, 1e-4);
}

TEST(density_and_cdf_follow_a_falling_function) {
  const Fit fit = exact_fit();
  const auto marginal = Catalogue(fit).parse("1 / sd[g,a]").distribution(fit);
  const double z = std::log(2) / 0.5;
  CHECK_NEAR(marginal->cdf(2), normal_cdf(z), 1e-5);
  CHECK_NEAR(marginal->density(2), std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi), 1e-5);
  CHECK(marginal->cdf(-1) == 0 && marginal->density(-1) == 0 && marginal->cdf(1e9) == 1);
}

TEST(thresholds_integrate_the_marginal) {
  const Fit fit = exact_fit();
  CHECK_NEAR(summary_of(fit, "beta[y,x] > 0").mean, normal_cdf(0.5), 1e-5);
  CHECK_NEAR(summary_of(fit, "beta[y,x] > 100").mean, 0, 0);
  CHECK_NEAR(summary_of(fit, "abs(beta[y,x]) < 0.01").mean, normal_cdf(-0.495) - normal_cdf(-0.505),
             1e-6);
  CHECK_NEAR(summary_of(fit, "1 - ex[y,A]").mean, 0.7, 1e-15);
  CHECK(summary_of(fit, "var[g,b]").mean == 9 && summary_of(fit, "var[g,b]").sd == 0);
}

TEST(anything_else_uses_the_joint_draws) {
  Fit fit = exact_fit();
  fit.draws = sampled_fit().draws;
  CHECK_NEAR(summary_of(fit, "beta[y,x]^2").mean, 5, 0.2);
  CHECK_NEAR(summary_of(fit, "beta[y,x] + log(sd[g,a])").mode, 1, 0.5);
  CHECK_NEAR(summary_of(fit, "cov[g,a,b] / (cor[g,a,b] * sd[g,a])").mean, 3, 1e-9);
  CHECK_ERROR(summary_of(fit, "log(beta[y,x])"), "log(beta[y,x])", "not finite");
  CHECK_ERROR(summary_of(fit, "exp(beta[y,z])"), "no parameter", "\"beta[y,x]\"");
}

TEST(an_indicator_is_zero_or_one) {
  const Fit fit = sampled_fit();
  const Summary ex = summary_of(fit, "ex[y,A]");
  CHECK_NEAR(ex.mean, mean_of(fit.draws().values.of(kEx)), 1e-12);
  CHECK_NEAR(ex.sd, std::sqrt(ex.mean * (1 - ex.mean)), 1e-12);
  CHECK(ex.quantiles == std::vector<double>{0, 0, 1});
  CHECK_NEAR(summary_of(fit, "ex[y,A] == 1 & beta[y,x] > 1").mean, 0.15, 0.01);
}

TEST(draws_have_a_density_that_respects_their_support) {
  const Fit fit = sampled_fit();
  const auto marginal = Catalogue(fit).parse("sd[g,a]").distribution(fit);
  CHECK_NEAR(marginal->density(1), 2 / std::sqrt(2 * std::numbers::pi), 0.04);
  CHECK_NEAR(marginal->cdf(1), 0.5, 0.015);
  CHECK(marginal->density(0) == 0 && marginal->density(-1) == 0);
}

TEST(quantiles_are_of_type_seven) {
  std::vector<double> values = {10, 1, 4, 2};
  CHECK_NEAR(select_quantile(values, 0.9), 8.2, 1e-12);
  CHECK_NEAR(select_quantile(values, 0.25), 1.75, 1e-12);
  CHECK_NEAR(select_quantile(values, 1), 10, 0);
}

TEST(good_chains_and_fixed_parameters_do_not_warn) { CHECK(warnings_of(sampled_fit()).empty()); }

TEST(each_kind_of_trouble_warns) {
  Fit fit = sampled_fit(1000);
  JointDraws joint = fit.draws();
  for (double& value : joint.values.of(kBeta).first(1000)) value += 5;
  for (double& value : joint.values.of(kSd)) value = 1;
  fit.draws = [&]() -> const JointDraws& { return joint; };
  fit.chains.emplace_back();
  fit.chains[0].tree_depth = {3, fit.options.max_depth, fit.options.max_depth};
  fit.chains[0].divergent = {true, false, false};
  for (int t = 0; t < 100; ++t) fit.chains[0].energy.push_back(t);

  const std::vector<std::string> warnings = warnings_of(fit);
  const char* expected[] = {"to be judged, for sd[g,a].",     "R-hat is above 1.01 for beta[y,x] (",
                            "below 400 for beta[y,x] (",      "1 of 3 transitions diverged",
                            "E-BFMI is below 0.3 in chain 1", "2 of 3 transitions reached"};
  CHECK(warnings.size() == std::size(expected));
  for (size_t k = 0; k < warnings.size(); ++k) {
    CHECK(warnings[k].find(expected[k]) != std::string::npos);
  }
}
