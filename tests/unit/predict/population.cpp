#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "numeric/random.hpp"
#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const ArmMeasure& measure(const PopulationPredictions& made, const std::string& arm,
                          const std::string& name) {
  return *std::ranges::find_if(made.measures,
                               [&](auto& row) { return row.arm == arm && row.measure == name; });
}

// Half of the subjects have x = 1.
std::string trial() {
  Random random(2, 0);
  std::string csv = "id,arm,x,t,dead\n";
  for (int id = 0; id < 240; ++id) {
    const double time = random.exponential() * (1 + id % 3) / (1 + id % 2);
    csv +=
        fmt::format("{},{},{},{},{:d}\n", id, "abc"[id % 3], id % 2, std::min(time, 4.0), time < 4);
  }
  return csv;
}

Fit trial_fit(const std::string& terms, const std::string& family) {
  return few_draws(csv_model(outcome("os", "d", "Surv(t, dead) ~ " + terms, family), trial()));
}

}  // namespace

TEST(a_profile_matches_the_weibulls_closed_forms) {
  Fit fit = trial_fit("arm + x", "weibull");
  fit.model = nullptr;
  const auto made = predict_population(
      fit, {.horizon = 1, .at = {{"x", "0"}}, .by = "arm", .levels = {"a", "c"}});
  const auto scale = [](const ParametersAt& p) {
    return std::exp(p("beta[os,Intercept]") + p("beta[os,arm=c]"));
  };
  const double median = posterior_mean(
      fit, [&](auto p) { return std::pow(std::numbers::ln2 / scale(p), 1 / p("shape[os]")); });
  CHECK(median > 1);
  CHECK_NEAR(measure(made, "c", "median").value.mean, median, 1e-9);
  CHECK_NEAR(measure(made, "c", "rmst").value.mean,
             posterior_mean(fit,
                            [&](auto p) {
                              return integral(0, 1, 2000, [&](double t) {
                                return std::exp(-scale(p) * std::pow(t, p("shape[os]")));
                              });
                            }),
             1e-6);
  CHECK(made.differences[0].label == "c - a" && made.contrasts[0].larger == 1);
  CHECK_NEAR(made.differences[0].values[20].mean,
             made.curves[1].values[20].mean - made.curves[0].values[20].mean, 1e-12);
  CHECK_ERROR(predict_population(fit, {.by = "arm"}), "needs a value of \"x\"");
  CHECK_ERROR(predict_population(fit, {.at = {{"x", "0"}, {"arm", "z"}}}), "new level");
  CHECK_ERROR(predict_population(fit, {.by = "arms"}), "not a covariate", "arm");
}

// Years of the calendar: the whole fall lies within a step of the grid from zero.
TEST(a_sudden_fall_has_its_median_and_restricted_mean) {
  Random random(3, 0);
  std::string csv = "t,dead\n";
  for (int id = 0; id < 200; ++id) csv += fmt::format("{},1\n", 1990 + 5 * random.normal());
  const Fit fit = few_draws(csv_model(outcome("os", "d", "Surv(t, dead) ~ 1", "lognormal"), csv));
  const auto location = [](const ParametersAt& p) { return p("beta[os,Intercept]"); };
  const double median = posterior_mean(fit, [&](auto p) { return std::exp(location(p)); });
  const double mean = posterior_mean(
      fit, [&](auto p) { return std::exp(location(p) + 0.5 * std::pow(p("sigma[os]"), 2)); });
  const auto whole = predict_population(fit, {.horizon = 2030});
  CHECK_NEAR(measure(whole, whole.measures[0].arm, "median").value.mean, median, 0.005);
  CHECK_NEAR(measure(whole, whole.measures[0].arm, "rmst").value.mean, mean, 0.01);
  const auto early = predict_population(fit, {.horizon = 1000});
  CHECK_NEAR(measure(early, early.measures[0].arm, "median").value.mean, median, 0.005);
}

TEST(arms_are_standardised_among_survivors) {
  const Fit fit = trial_fit("arm + x", "exponential");
  const auto made = predict_population(fit, {.from = 1, .times = {1, 3}, .by = "arm"});
  CHECK(made.curves.size() == 3 && made.curves[0].values[0].mean == 1);
  CHECK_NEAR(made.curves[0].values[1].mean,
             posterior_mean(fit,
                            [](const ParametersAt& p) {
                              const double rate = std::exp(p("beta[os,Intercept]")),
                                           ratio = std::exp(p("beta[os,x]"));
                              const auto survival = [&](double t) {
                                return std::exp(-rate * t) + std::exp(-rate * ratio * t);
                              };
                              return survival(3) / survival(1);
                            }),
             1e-12);
}

TEST(baskets_are_ranked_and_held_to_thresholds) {
  const Fit fit = trial_fit("exnex(arm)", "lognormal");
  const auto median = [](const ParametersAt& p, const char* basket) {
    return std::exp(p(fmt::format("theta[os,{}]", basket)));
  };
  std::vector<double> medians;
  for (int d = 0; d < kKeptDraws; ++d) medians.push_back(median({fit, d}, "b"));
  std::ranges::sort(medians);
  const double threshold = (medians[2] + medians[3]) / 2;  // well away from every draw
  const auto made = predict_population(fit, {.thresholds = {threshold}});
  const ArmMeasure& b = measure(made, "b", "median");
  CHECK_NEAR(b.value.mean, posterior_mean(fit, [&](auto p) { return median(p, "b"); }), 2e-4);
  CHECK_NEAR(b.above[0], 0.25, 1e-12);
  CHECK_NEAR(
      b.ranks[0],
      posterior_mean(
          fit, [&](auto p) { return median(p, "b") > std::max(median(p, "a"), median(p, "c")); }),
      1e-12);
  CHECK_ERROR(predict_population(fit, {.levels = {"z"}}), "no such basket");
  CHECK_ERROR(predict_population(fit, {.thresholds = {1}, .measure = "mode"}), "no measure");
}

TEST(random_effects_are_averaged_over_or_put_at_zero) {
  const Fit fit =
      few_draws(pbc_model(outcome("bili", "visits.csv", "bili ~ time + (1 | id)", "lognormal")));
  const auto typical = [](const ParametersAt& p) {
    return std::exp(p("beta[bili,Intercept]") + 2 * p("beta[bili,time]") +
                    std::pow(p("sigma[bili]"), 2) / 2);
  };
  const double averaged = posterior_mean(fit, [&](auto p) {
    return typical(p) * std::exp(std::pow(p("sd[id,bili.Intercept]"), 2) / 2);
  });
  CHECK_NEAR(predict_population(fit, {.times = {2}}).curves[0].values[0].mean, averaged, 1e-10);
  CHECK_NEAR(predict_population(fit, {.times = {2}, .typical = true}).curves[0].values[0].mean,
             posterior_mean(fit, typical), 1e-10);
}

TEST(a_two_part_mean_reaches_the_effects_tail) {
  Random random(4, 0);
  std::string csv = "id,y\n";
  for (int id = 0; id < 100; ++id) {
    const double level = 1.5 * random.normal();
    for (int visit = 0; visit < 5; ++visit) {
      csv += fmt::format("{},{}\n", id,
                         random.uniform() < 0.3 ? 0 : std::exp(level + random.normal()));
    }
  }
  const Fit fit = few_draws(
      csv_model(outcome("y", "d", "y ~ 1 + (1 | id)", "lognormal", "hurdle = '~ 1'"), csv));
  const double mean = posterior_mean(fit, [](const ParametersAt& p) {
    const double variance = std::pow(p("sigma[y]"), 2) + std::pow(p("sd[id,y.Intercept]"), 2);
    return std::exp(p("beta[y,Intercept]") + variance / 2) /
           (1 + std::exp(p("beta[y.zero,Intercept]")));
  });
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    PredictionSettings settings;
    settings.seed = seed;
    CHECK_NEAR(predict_population(fit, settings).curves[0].values[0].mean / mean, 1, 0.01);
  }
}

TEST(a_share_is_averaged_over_nodes) {
  const Fit fit =
      few_draws(pbc_model(outcome("y", "visits.csv", "I(bili > 2) ~ 1 + (1 | id)", "binomial")));
  const auto share = [](const ParametersAt& p) {
    const double mean = p("beta[y,Intercept]"), sd = p("sd[id,y.Intercept]");
    return integral(-8, 8, 400, [&](double z) {
      return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) /
             (1 + std::exp(-mean - sd * z));
    });
  };
  CHECK_NEAR(predict_population(fit, {.times = {2}}).curves[0].values[0].mean,
             posterior_mean(fit, share), 5e-4);
}

TEST(one_arm_of_many_subjects_can_be_cancelled_midway) {
  const Fit fit = trial_fit("id", "exponential");
  double reached = 0;
  const Progress stop_past_half([&](const char*, double part) { return (reached = part) < 0.5; });
  CHECK_ERROR(predict_population(fit, {.threads = 2}, stop_past_half), "cancelled");
  CHECK(reached >= 0.5 && reached < 0.75);
}
