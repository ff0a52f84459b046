// Which prior and starting value each parameter gets, and the keys that are refused.
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kMixed = outcome("y", "y ~ time + dose + (1 + time | id)");
const std::string kBaskets = outcome("f", "flag ~ exnex(centre) + time", "binomial");

Model with_priors(const std::string& priors, const std::string& outcomes = kMixed) {
  return model_of(outcomes + "[priors]\n" + priors);
}

std::string prior_of(const Model& model, const std::string& parameter) {
  for (const PriorUsed& used : model.structure()->priors)
    if (used.parameter == parameter) return used.prior;
  return "none";
}

Evaluation at_start(const Model& model) { return {model, model.parameter_map().initial_point()}; }

}  // namespace

TEST(the_most_specific_key_wins) {
  const Model model =
      with_priors(R"toml(
      "beta[y,time]" = "normal(0, 1)"
      beta = "normal(0, 2)"
      "beta[y]" = "normal(0, 3)"
      sd = "half_normal(4)"
      "var[id,y.time]" = "gamma(5, 5)")toml",
                  outcome("y", "count ~ time + (1 + time | id)", "poisson", "hurdle = '~ 1'"));
  CHECK(prior_of(model, "beta[y,time]") == "normal(0, 1)");
  CHECK(prior_of(model, "beta[y,Intercept]") == "normal(0, 3)");
  CHECK(prior_of(model, "beta[y.zero,Intercept]") == "normal(0, 2)");
  CHECK(prior_of(model, "sd[id,y.Intercept]") == "half_normal(4)");
  CHECK(prior_of(model, "var[id,y.time]") == "gamma(5, 5)");
  CHECK(prior_of(model, "cor[id]") == "lkj(2)");
  CHECK(prior_of(with_priors("sd = 'half_normal(1)'\n'cov[id]' = 'inv_wishart(3, 1)'"),
                 "cov[id]") == "inv_wishart(3, 1)");
}

TEST(presets) {
  const Model joint = model_of("default_priors = 'inlajoint'\n" + kKeys +
                               outcome("y", "y ~ time + (1 + time | id) + (1 | centre)") +
                               outcome("d", "Surv(years, dead) ~ value(y)", "piecewise"));
  CHECK(prior_of(joint, "beta[y,Intercept]") == "normal(0, 10)");
  CHECK(prior_of(joint, "alpha[d,value(y)]") == "normal(0, 10)");
  CHECK(prior_of(joint, "sigma2[y]") == "inv_gamma(1, 5e-05)");
  CHECK(prior_of(joint, "var[centre,y.Intercept]") == "inv_gamma(1, 5e-05)");
  CHECK(prior_of(joint, "cov[id]") == "inv_wishart(10, 1)");
  // 0.5 over the reference sd of 15 values, from the resistance distances along a path.
  CHECK(prior_of(joint, "smooth_sd[d]") == "pc(0.3327, 0.01)");

  const Model baskets =
      model_of("default_priors = 'exnexsurv'\n" + kKeys +
               outcome("d", "Surv(years, dead) ~ exnex(centre) + dose", "lognormal"));
  for (const char* name : {"beta[d,dose]", "mu[d]", "nex[d,1]"})
    CHECK(prior_of(baskets, name) == "normal(0, 100)");
  for (const char* name : {"sigma2[d]", "tau2[d]"})
    CHECK(prior_of(baskets, name) == "inv_gamma(2, 2)");
  CHECK(prior_of(baskets, "ex[d,2]") == "bernoulli(0.5)");
}

TEST(baskets_have_their_own_priors) {
  const Model model = with_priors(R"toml(nex = "normal(1, 2)"
      "nex[f,1]" = "normal(-1, 3)"
      ex = "bernoulli(0.25)"
      "ex[f,2]" = "fixed(0)")toml",
                                  kBaskets);
  CHECK(names_of(model) ==
        "beta[f,time] mu[f] tau[f] theta[f,0] theta[f,1] theta[f,2] ex[f,0] ex[f,1] ex[f,2]");
  const BasketPrior& prior = *model.parameter_map().basket_prior();
  CHECK(prior.baskets[0].own_mean == 1 && prior.baskets[1].own_sd == 3);
  CHECK(prior.baskets[1].exchangeable == 0.25 && prior.baskets[2].exchangeable == 0);
  CHECK(prior.baskets[1].effect_parameter == 4 && prior.baskets[1].indicator_parameter == 7);
  const Evaluation e(model, wiggle(3, 1));
  CHECK(e.natural.coefficients[prior.mean] == e["mu[f]"]);
  CHECK_NEAR(e.natural.precision[0], std::pow(e["tau[f]"], -2), 1e-12);
  CHECK(model.likelihood().subjects == 3 && model.random_effects().count() == 0);
}

TEST(fixed_values_take_no_coordinate) {
  const Model model = with_priors(R"toml("beta[y,dose]" = "fixed(0.1)"
      sigma2 = "fixed(9)"
      var = "fixed(4)"
      "cov[id]" = "fixed(1)")toml");
  CHECK(model.parameter_map().free_count() == 2);
  const Evaluation e(model, wiggle(2, 1));
  CHECK(e["beta[y,dose]"] == 0.1 && e["sigma[y]"] == 3 && e["sd[id,y.time]"] == 2);
  CHECK_NEAR(e["cor[id,y.Intercept,y.time]"], 0.25, 1e-15);
}

TEST(initial_values_are_as_reported) {
  const std::string text = kKeys + kMixed + outcome("g", "grade ~ dose", "ordinal") +
                           outcome("d", "Surv(years, dead) ~ dose", "piecewise", "cuts = [3, 4]");
  const Model model = model_of(text + R"toml([initial]
      beta = 0.5
      "beta[y,Intercept]" = -3
      sigma2 = 4
      sd = 3
      cor = -0.2
      "cut[g,1]" = 1
      "cut[g,2]" = 2
      "cut[g,3]" = 4
      log_hazard = -2
      "log_hazard[d,2]" = -1)toml");
  const std::map<std::string, double> expected = {
      {"beta[y,Intercept]", -3}, {"beta[g,dose]", 0.5},   {"sigma[y]", 2},
      {"sd[id,y.time]", 3},      {"cut[g,1]", 1},         {"cut[g,3]", 4},
      {"log_hazard[d,2]", -1},   {"log_hazard[d,3]", -2}, {"cor[id,y.Intercept,y.time]", -0.2}};
  for (const auto& entry : expected) CHECK_NEAR(at_start(model)[entry.first], entry.second, 1e-12);
  CHECK(model.structure()->fingerprints.priors == model_of(text).structure()->fingerprints.priors);
}

TEST(starts_are_least_squares_and_moment_estimates) {
  // y = 1 + 2 time + (-2, 0, 2 by subject) + noise that is orthogonal to both.
  const Table table = Table::from_csv(
      "trial", "id,time,y\n1,0,0\n1,1,-1\n1,2,4\n2,0,0\n2,1,5\n2,2,4\n3,0,3\n3,1,5\n3,2,7\n");
  const Evaluation e = at_start(model_of(outcome("y", "y ~ time + (1 | id)"), table));
  CHECK_NEAR(e["beta[y,Intercept]"], 1, 1e-12);
  CHECK_NEAR(e["beta[y,time]"], 2, 1e-12);
  CHECK_NEAR(e["sigma[y]"], std::sqrt(12.0 / 6), 1e-12);
  CHECK_NEAR(e["sd[id,y.Intercept]"], std::sqrt(8.0 / 3 - 2.0 / 3), 1e-12);
}

TEST(unknown_keys_are_refused) {
  CHECK_ERROR(with_priors("'beta[y,tme]' = 'normal(0, 1)'"), "beta[y,tme]", "\"beta[y,time]\"");
  CHECK_ERROR(with_priors("sgma = 'normal(0, 1)'"), "\"sigma\"");
  CHECK_ERROR(with_priors("'b[id,1,y.time]' = 'normal(0, 1)'"), "single random effects");
  CHECK_ERROR(with_priors("theta = 'normal(0, 1)'", kBaskets), "nex");
  CHECK_ERROR(model_of(kMixed + "[initial]\nbta = 1"), "initial", "\"beta\"");
  CHECK_ERROR(
      with_priors("'log_hazard[d,2]' = 'normal(0, 1)'",
                  kKeys + outcome("d", "Surv(years, dead) ~ 1", "piecewise", "cuts = [3, 4]")),
      "random walk");
}

TEST(a_correlation_prior_without_correlations_is_reported) {
  CHECK(with_priors("'cor[id]' = 'lkj(2)'", outcome("y", "y ~ (time || id)")).warnings().size() ==
        1);
  CHECK_ERROR(with_priors("'cor[id]' = 'lkj(2)'", outcome("y", "y ~ (1 | id)")), "cor[id]");
}

TEST(impossible_priors_are_refused) {
  CHECK_ERROR(with_priors("'sd[id]' = 'half_normal(1)'\n'var[id]' = 'gamma(1, 1)'"), "sd[id]",
              "var[id]");
  CHECK_ERROR(with_priors("'sd[id]' = 'half_normal(1)'\n'cov[id]' = 'inv_wishart(3, 1)'"), "sd[id]",
              "cov[id]");
  CHECK_ERROR(with_priors("'sd[id,y.time]' = 'half_normal(1)'\n'cov[id]' = 'inv_wishart(3, 1)'"),
              "the whole of");
  CHECK_ERROR(with_priors("cov = 'inv_wishart(1, 1)'"), "improper");
  CHECK_ERROR(with_priors("cov = 'inv_wishart(4, c(1, 2, 3))'"), "3 entries");
  CHECK_ERROR(with_priors("cov = 'fixed(0.5)'"), "both variances");
  CHECK_ERROR(with_priors("cor = 'normal(0, 1)'"), "lkj");
  CHECK_ERROR(with_priors("cor = 'fixed(1)'"), "positive definite");
  CHECK_ERROR(with_priors("beta = 'lkj(1)'"), "priors.beta", "lkj is for cor");
  CHECK_ERROR(with_priors("sd = 'fixed(0)'"), "remove its term");
  CHECK_ERROR(with_priors("'cor[id,y.Intercept,y.time]' = 'fixed(0)'",
                          outcome("y", "y ~ (time + dose | id)")),
              "all or none");
  CHECK_ERROR(with_priors("cut = 'fixed(1)'", outcome("g", "grade ~ 1", "ordinal")),
              "must increase");
  CHECK_ERROR(with_priors("ex = 'fixed(0.5)'", kBaskets), "bernoulli");
  CHECK_ERROR(with_priors("nex = 'student(3, 0, 1)'", kBaskets), "normal(mean, sd)");
  CHECK_ERROR(model_of(kMixed + "[initial]\nsigma = -1"), "initial", "positive");
  CHECK_ERROR(model_of(outcome("g", "grade ~ 1", "ordinal") + "[initial]\ncut = 0"),
              "must increase");
}
