// Longer runs: by a number of draws, and to a goal of precision.
#include <algorithm>

#include "mcmc/mcmc.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

std::shared_ptr<const Model> shared(const std::string& text) {
  const Table table = table_of(trial());
  return std::make_shared<const Model>(Spec::from_text(text), std::span(&table, 1));
}

const std::string kRegression = outcome("y", "y ~ time");

bool identical(const Draws& a, const Draws& b) {
  bool same = a.variables() == b.variables() && a.count() == b.count();
  for (int v = 0; same && v < a.variables(); ++v) same = std::ranges::equal(a.of(v), b.of(v));
  return same;
}

bool identical(const Fit& a, const Fit& b) {
  return identical(a.draws().values, b.draws().values) &&
         identical(a.draws().points, b.draws().points) &&
         identical(a.draws().effects, b.draws().effects) &&
         a.chains.back().energy == b.chains.back().energy &&
         a.chains.back().step_size == b.chains.back().step_size;
}

std::vector<Summary> rows_of(const Fit& fit, const std::vector<std::string>& more = {}) {
  return summarise(fit, Catalogue(fit).reported(more), {});
}

}  // namespace

TEST(five_hundred_and_five_hundred_draws_are_a_thousand) {
  for (const std::string& text :
       {outcome("y", "y ~ time + (1 + time | id) + (1 | rater)"),
        outcome("y", "count ~ time + (1 | id)", "poisson"), outcome("y", "y ~ exnex(rater)")}) {
    const auto model = shared(text);
    const Fit half = fit_mcmc(model, {.chains = 2, .draws = 500, .keep_effects = true}, {});
    const Fit whole = fit_mcmc(model, {.chains = 2, .draws = 1000, .keep_effects = true}, {});
    const Fit extended = extend_mcmc(half, 500, {}, 1, {});
    CHECK(extended.options.draws == 1000 && half.draws().values.length() == 500);
    CHECK(identical(extended, whole));
  }
}

TEST(sampling_goes_on_to_a_requested_ess) {
  const auto model = shared(kRegression);
  const Fit fit = fit_mcmc(model, {.draws = 100, .until = {.ess = 1500}}, {});
  for (const Summary& row : rows_of(fit)) CHECK(row.least_ess() >= 1500);
  CHECK(fit.warnings.empty() && fit.options.draws < 2000);
  CHECK(identical(fit, fit_mcmc(model, {.draws = fit.options.draws}, {})));
}

TEST(an_mcse_goal_watches_the_quantities_named) {
  const std::vector<std::string> watched = {"beta[y,time] > 0.4"};
  const Fit start = fit_mcmc(shared(kRegression), {.draws = 100}, {});
  const Fit fit = extend_mcmc(start, 0, {.mcse = 0.008, .quantities = watched}, 0, {});
  CHECK(rows_of(start, watched).back().mcse_mean > 0.008);
  CHECK(rows_of(fit, watched).back().mcse_mean <= 0.008);
}

TEST(the_cap_stops_sampling_and_says_so) {
  const Fit fit =
      fit_mcmc(shared(kRegression), {.draws = 100, .until = {.ess = 1e6, .max_draws = 250}}, {});
  CHECK(fit.options.draws == 250 && fit.warnings.size() == 1);
  CHECK(fit.warnings[0].find("short of its goal") != std::string::npos);
  CHECK(extend_mcmc(fit, 10, {}, 0, {}).warnings.empty());
}

TEST(a_fixed_parameter_neither_warns_nor_holds_up_a_goal) {
  const Fit fit = fit_mcmc(shared(kRegression + "[priors]\nsigma = \"fixed(1)\"\n"),
                           {.until = {.ess = 500}}, {});
  CHECK(fit.options.draws == 1000 && chain_warnings(fit, rows_of(fit)).empty());
}

TEST(senseless_requests_are_refused) {
  const auto model = shared(kRegression);
  const Fit fit = fit_mcmc(model, {.draws = 10}, {});
  CHECK_ERROR(extend_mcmc(fit, 0, {}, 0, {}), "ask for more draws");
  CHECK_ERROR(extend_mcmc(fit, 2'000'000'000, {}, 0, {}), "limit");
  CHECK_ERROR(extend_mcmc(start_fit(model, {}), 5, {}, 0, {}), "no chains");
  CHECK_ERROR(fit_mcmc(model, {.until = {.quantities = {"sigma[y]"}}}, {}), "need a goal");
  Fit damaged = fit;
  damaged.chains[0].state.metric_size = 1000;
  CHECK_ERROR(extend_mcmc(damaged, 5, {}, 0, {}), "damaged");
}
