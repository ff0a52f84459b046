// Simulated files are fitted as they are, and the fits find the truth.
#include <fmt/core.h>

#include "family/event/event_family.hpp"
#include "inla/inla.hpp"
#include "posterior/catalogue.hpp"
#include "support/simulated.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kCovariates = "[covariates]\nx = 'normal(0, 1)'\nn = 10\n[parameters]\n";

// Every true value lies within four posterior sds, of a posterior that is narrow enough to tell.
void check_recovery(const std::string& model, const std::string& study) {
  const Simulated data(model, study);
  const Fit fit = fit_inla(data.model(), {.threads = 1, .tolerance = 0.1}, {});
  const std::vector<double>& truth = data.simulation.truth.values;
  CHECK(truth.size() == fit.parameters.size());
  for (size_t p = 0; p < truth.size(); ++p) {
    if (std::isnan(truth[p])) continue;
    const std::string& name = fit.parameters[p].name;
    const auto posterior = Catalogue(fit).parse(name).distribution(fit);
    check(std::abs(posterior->mean() - truth[p]) < 4 * posterior->sd() &&
              posterior->sd() < 0.3 * std::max(1.0, std::abs(truth[p])),
          fmt::format("{} is {} +- {}, not {}, in\n{}", name, posterior->mean(), posterior->sd(),
                      truth[p], model),
          __FILE__, __LINE__);
  }
}

struct Case {
  std::string family;
  std::string response;
  std::string values;
  std::string keys{};
};

template <class Families>
void check_cases(const std::vector<Case>& cases, const Families& families,
                 const std::string& study) {
  for (const auto* family : families)
    CHECK(std::ranges::count(cases, family->name, &Case::family) > 0);
  for (const Case& one : cases) {
    check_recovery(outcome("y", "d.csv", one.response + " ~ x", one.family, one.keys),
                   study + kCovariates + "beta = 0.6\n" + one.values);
  }
}

}  // namespace

TEST(every_longitudinal_family) {
  check_cases(
      {{"gaussian", "y", "sigma = 2"},
       {"gaussian", "log(y)", "sigma2 = 0.5", "censor_below = 1\ncensor_above = 5"},
       {"gaussian", "y", "", "sigma = '~ x'"},
       {"student", "y", "sigma = 1\ndf = 3"},
       {"lognormal", "y", "sigma = 0.7"},
       {"lognormal", "y", "sigma = 0.7", "hurdle = '~ x'\nmarginal = true"},
       {"poisson", "y", ""},
       {"poisson", "y", "", "zero_inflation = '~ 1'"},
       {"negbinomial", "y", "shape = 2"},
       {"negbinomial", "y", "shape = 2\n'beta[y.zero]' = -1", "hurdle = '~ 1'"},
       {"binomial", "y == 'yes'", "", "link = 'probit'"},
       {"binomial", "y", "", "[levels]\ny = ['well', 'ill']"},
       {"binomial", "cbind(y, n - y)", ""},
       {"betabinomial", "cbind(y, f)", "precision = 4"},
       {"gamma", "sqrt(y)", "shape = 3"},
       {"beta", "y", "precision = 8"},
       {"ordinal", "y", "cut = [-1, 0, 1.5]", "[levels]\ny = ['none', 'mild', 'bad', '+']"}},
      all_families(), "subjects = 1500\nbinomial_trials = 8\n");
}

TEST(every_event_family) {
  check_cases(
      {{"exponential", "Surv(t, e)", ""},
       {"weibull", "Surv(t, e == 'dead')", "shape = 1.5"},
       {"weibull", "Interval(l, u)", "shape = 0.8"},
       {"weibull", "Surv(t, e == 2)", "shape = 1.5", "cure = '~ 1'"},
       {"gompertz", "Surv(t0, t, e)", "shape = 0.4"},
       {"lognormal", "Surv(t, e)", "sigma = 0.8"},
       {"loglogistic", "Surv(t, e)", "sigma = 0.5"},
       {"piecewise", "Surv(t, e)", "log_hazard = [-1, 0, -0.5]", "cuts = [0.5, 1.5]"},
       {"spline", "Surv(t, e)", "log_hazard = [-1.2, -1, -0.8, -0.6]", "cuts = []"}},
      all_event_families(),
      "subjects = 1500\naccrual = { duration = 2 }\nend = 4\ndropout = { share = 0.2, by = 3 }\n"
      "visits = { every = 0.25, jitter = 0.1, missed = 0.1 }\n");
}

TEST(events_that_cannot_be_censored) {
  check_recovery(outcome("y", "d", "Surv(t) ~ x", "lognormal"),
                 "subjects = 300\nfollow_up = 1\n" + kCovariates + "beta = 1\nsigma = 1");
}

TEST(a_joint_model_in_two_tables_or_one) {
  for (const char* events : {"patients.csv", "visits.csv"}) {
    check_recovery(
        "subject = 'id'\ntime = 'time'\n" +
            outcome("y", "visits.csv", "log(y) ~ time + time:drug + (1 + time | id)", "gaussian") +
            outcome("os", events, "Surv(t, e) ~ drug + value(y)", "piecewise",
                    "cuts = [2]\nsmooth = 'none'"),
        "follow_up = 4\nvisits = { every = 0.5, from = 0.5 }\n[arms]\ndrug = { a = 300, b = 300 }\n"
        "[parameters]\n'beta[y]' = [0.1, 0.3, -0.2]\nsigma = 0.3\nvar = [0.64, 0.09]\ncov = 0.12\n"
        "'beta[os]' = -0.4\nalpha = 0.7\nlog_hazard = [-2, -1.5]");
  }
}

TEST(recurrences_and_death_in_one_table) {
  check_recovery("subject = 'id'\n" +
                     outcome("r", "d", "Surv(a, b, again) ~ x + (1 | id)", "exponential") +
                     outcome("os", "d", "Surv(a, b, died) ~ effects(r)", "exponential"),
                 "subjects = 400\nfollow_up = 3\nrecurrent = ['r']\n" + kCovariates +
                     "'beta[r]' = 0.3\n'beta[os]' = -1.5\nalpha = 0.8\nsd = 0.6");
}

TEST(repeated_spells_and_strata) {
  check_recovery("subject = 'id'\n" + outcome("y", "d", "Surv(t, e) ~ strata(g) + (1 | id)",
                                              "weibull", "repeated = true"),
                 "spells = 3\nfollow_up = 3\n[arms]\ng = { a = 150, b = 150 }\n[parameters]\nbeta "
                 "= [-0.5, 0.5]\nshape = [0.8, 1.6]\nsd = 0.7");
}

TEST(crossed_clusters) {
  check_recovery(outcome("y", "d", "y ~ x + (1 | site) + (1 | rater)", "gaussian"),
                 "subjects = 800\n[covariates]\nx = 'uniform(0, 2)'\nsite = 'integer(1, "
                 "40)'\nrater = 'integer(1, 30)'\n"
                 "[parameters]\nbeta = 1\nsigma = 1\nsd = [0.4, 0.9]");
}

TEST(baskets_take_values_in_the_studys_order) {
  const std::string model = outcome("y", "d", "y ~ exnex(g)", "gaussian");
  const std::string study =
      "[baskets]\ng = { z = 60, 'a, b' = 70, m = 80 }\n[parameters]\ntheta = [-3, 0, 3]\nsigma = "
      "0.5";
  check_recovery(model, study);
  const Simulated data(model, study);
  const std::vector<std::string> baskets = data.labels("g");
  for (size_t i = 0; i < baskets.size(); ++i) {
    CHECK_NEAR(data.numbers("y")[i], baskets[i] == "z" ? -3 : baskets[i] == "m" ? 3 : 0, 2.2);
  }
}
