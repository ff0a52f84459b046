#include "simulate/predictive_check.hpp"

#include <algorithm>
#include <utility>

#include "inla/inla.hpp"
#include "numeric/random.hpp"
#include "posterior/sample_statistics.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

using Outcome = PredictiveCheck::Outcome;

Fit fit_of(const std::string& text, const Table& table = table_of(trial())) {
  return fit_inla(std::make_shared<const Model>(Spec::from_text(text), std::span(&table, 1)), {},
                  {});
}

int place_of(const Outcome& outcome, const std::string& statistic) {
  const std::vector<std::string>& names = outcome.measures.statistics;
  const auto found = std::ranges::find(names, statistic);
  CHECK(found != names.end());
  return static_cast<int>(found - names.begin());
}

// How many of the replicates' standard deviations the data lie above their mean.
double surprise(const Outcome& outcome, int measure) {
  const std::span<const double> values = outcome.replicated.of(measure);
  return (outcome.observed[measure] - mean_of(values)) / sd_of(values);
}

}  // namespace

// With mu ~ N(m, 1 / 48) a replicate's mean is N(m, 2 / 48).
TEST(a_replicated_mean_has_its_closed_form) {
  const Fit fit =
      fit_of(outcome("y", "y ~ 1") + "[priors]\nbeta = 'normal(0, 100)'\nsigma = 'fixed(1)'");
  const Outcome got = check_predictions(fit, {.replicates = 2000, .threads = 2}, {}).outcomes[0];
  double mean = 0;
  for (const Visit& v : trial()) mean += v.y / 48;
  CHECK_NEAR(got.observed[0], mean, 1e-12);
  CHECK_NEAR(mean_of(got.replicated.of(0)), mean, 0.015);
  CHECK_NEAR(sd_of(got.replicated.of(0)), std::sqrt(2.0 / 48), 0.012);
  const Outcome alone = check_predictions(fit, {.replicates = 2000, .threads = 1}, {}).outcomes[0];
  CHECK(std::ranges::equal(alone.replicated.of(1), got.replicated.of(1)));
  CHECK_ERROR(check_predictions(fit, {.replicates = 3}, {}), "at least 20");
}

TEST(excess_zeros_show_until_they_are_modelled) {
  Random random(1, 0);
  std::string text = "n\n";
  for (int i = 0; i < 200; ++i) text += fmt::format("{}\n", i % 3 == 0 ? 0 : random.poisson(6));
  const auto zeros = [&](std::string_view keys) {
    const Fit fit = fit_of(outcome("y", "n ~ 1", "poisson", keys), Table::from_csv("trial", text));
    const Outcome got = check_predictions(fit, {}, {}).outcomes[0];
    return surprise(got, place_of(got, "share of zeros"));
  };
  CHECK(zeros("") > 10);
  CHECK(std::abs(zeros("zero_inflation = '~ 1'")) < 1);
}

TEST(replicates_are_censored_as_the_data_are) {
  const Fit fit =
      fit_of(kKeys + outcome("y", "log(y) ~ time + (1 | id)", "gaussian", "censor_below = 5"));
  const Outcome got = check_predictions(fit, {}, {}).outcomes[0];
  CHECK_NEAR(std::ranges::min(got.replicated.of(place_of(got, "minimum"))), std::log(5), 1e-12);
  CHECK(std::abs(surprise(got, place_of(got, "share censored"))) < 2);
}

TEST(the_cumulative_hazard_is_nelson_and_aalens) {
  const Table table = Table::from_csv("trial", "a,b,e\n0,1,1\n0,2,1\n0,2,0\n1.5,3,1\n0,4,0\n");
  const Fit fit = fit_of(outcome("t", "Surv(a, b, e) ~ 1", "exponential"), table);
  const Outcome got = check_predictions(fit, {}, {}).outcomes[0];
  CHECK(got.observed[0] == 3);
  CHECK_NEAR(got.observed[place_of(got, "cumulative hazard at 2")], 1 / 4.0 + 1 / 4.0, 1e-12);
  CHECK_NEAR(got.observed.back(), 1 / 4.0 + 1 / 4.0 + 1 / 2.0, 1e-12);
}

// Frail subjects' events hide their censoring times, which must not be taken for the longest.
TEST(a_right_model_passes_under_heavy_censoring) {
  Random random(2, 0);
  std::string text = "x,t,e\n";
  for (int i = 0; i < 2000; ++i) {
    const double x = random.normal();
    const double event = random.exponential() / std::exp(x - 1);
    const double censoring = random.exponential();
    text += fmt::format("{},{},{:d}\n", x, std::min(event, censoring), event < censoring);
  }
  const Fit fit =
      fit_of(outcome("t", "Surv(t, e) ~ x", "exponential"), Table::from_csv("trial", text));
  const Outcome got = check_predictions(fit, {.replicates = 60}, {}).outcomes[0];
  for (int k = 0; k < 4; ++k) CHECK(std::abs(surprise(got, k)) < 2.5);
}

// Follow-up ends within a few years of entry, whatever the age.
TEST(a_right_model_passes_on_a_scale_of_age) {
  Random random(3, 0);
  std::string text = "a,b,e\n";
  for (int i = 0; i < 1000; ++i) {
    const double age = 30 + 40 * random.uniform();
    const double event = 5 * random.exponential(), censoring = 2 + 4 * random.uniform();
    text += fmt::format("{},{},{:d}\n", age, age + std::min(event, censoring), event < censoring);
  }
  const Fit fit =
      fit_of(outcome("t", "Surv(a, b, e) ~ 1", "exponential"), Table::from_csv("trial", text));
  CHECK(std::abs(surprise(check_predictions(fit, {.replicates = 60}, {}).outcomes[0], 0)) < 1);
}

TEST(a_right_model_passes_under_uneven_inspections) {
  Random random(4, 0);
  std::string text = "a,b\n";
  for (int i = 0; i < 1000; ++i) {
    const double event = 3 * random.exponential();
    double before = 0, after = 0;
    for (int k = 1; k <= 6 && after < event; ++k) {
      before = std::exchange(after, k + 0.4 * (random.uniform() - 0.5));
    }
    text += after < event ? fmt::format("{},\n", after) : fmt::format("{},{}\n", before, after);
  }
  const Fit fit =
      fit_of(outcome("t", "Interval(a, b) ~ 1", "exponential"), Table::from_csv("trial", text));
  const Outcome got = check_predictions(fit, {.replicates = 60}, {}).outcomes[0];
  for (int k = 0; k < 4; ++k) CHECK(std::abs(surprise(got, k)) < 2);
}
