// What the families refuse, their defaults, and how rows are split among sheets.
#include <cmath>

#include "family/response.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

Responses responses(const std::vector<double>& y) { return {std::vector<int32_t>(y.size()), y}; }

// Empty if the row is accepted.
std::string problem(const ResponseModel& model, double y, double trials = 1,
                    Censoring side = Censoring::none) {
  const auto bad = find_bad_response(model, {{0}, {y}, {trials}, {side}});
  return bad ? bad->problem : "";
}

bool says(const std::string& message, const char* fragment) {
  return message.find(fragment) != std::string::npos;
}

}  // namespace

TEST(modifiers_that_a_family_lacks_are_refused) {
  CHECK_ERROR(check_response_model({"gauss"}), "no family 'gauss'");
  CHECK_ERROR(check_response_model({"ordinal", Link::cloglog}), "cloglog", "logit or probit");
  CHECK_ERROR(check_response_model({"ordinal", Link::logit, Zeros::hurdle}), "hurdle");
  CHECK_ERROR(check_response_model({"poisson", Link::log, Zeros::hurdle, Link::log}), "zero part");
  CHECK_ERROR(check_response_model({"poisson", Link::log, Zeros::hurdle, Link::logit, true}),
              "lognormal, gamma");
  CHECK_ERROR(check_response_model({.family = "lognormal", .marginal = true}), "hurdle");
  CHECK_ERROR(check_response_model({.family = "gamma", .link = Link::log, .sigma_predictor = true}),
              "gaussian, student, lognormal");
  CHECK_ERROR(check_response_model({.family = "ordinal", .link = Link::logit, .censored = true}),
              "censored");
}

TEST(responses_outside_the_domain_are_named) {
  CHECK(says(problem({"gaussian"}, HUGE_VAL), "finite"));
  CHECK(says(problem({"gaussian"}, 1, 3), "no trials"));
  CHECK(says(problem({"lognormal"}, 0), "hurdle"));
  CHECK(says(problem({"gamma", Link::log, Zeros::hurdle}, -1), "positive"));
  CHECK(says(problem({"beta"}, 1), "between 0 and 1"));
  CHECK(says(problem({"poisson"}, 1.5), "count"));
  CHECK(says(problem({"binomial"}, 2), "cbind"));
  CHECK(says(problem({"binomial"}, 7, 5), "here 5"));
  CHECK(says(problem({"binomial"}, 1, 2.5), "trials is 2.5"));
  CHECK(says(problem({.family = "ordinal", .categories = 3}, 4), "from 1 to 3"));
  CHECK(says(problem({.family = "ordinal", .categories = 1}, 1), "two categories"));
  CHECK(says(problem({"lognormal"}, 0, 1, Censoring::below), "check the limit"));
  CHECK(says(problem({"binomial"}, 6, 5, Censoring::above), "check the limit"));
  CHECK(problem({"gamma", Link::log, Zeros::hurdle}, 0).empty());
  CHECK(find_bad_response({"poisson"}, responses({0, 2, -1, -2}))->row == 2);
}

TEST(defaults_follow_the_scale_of_the_data) {
  const ResponseDefaults grams = response_defaults({"gaussian"}, responses({1000, 2000, 3000}));
  CHECK_NEAR(grams.eta.location, 2000, 1e-9);
  CHECK_NEAR(grams.eta.scale, 1000, 1e-9);
  CHECK_NEAR(grams.own_parameters.at(0).prior.arguments.at(0), 0.001, 1e-15);

  const ResponseModel two_part{
      .family = "lognormal", .zeros = Zeros::hurdle, .sigma_predictor = true};
  const ResponseDefaults parts = response_defaults(two_part, responses({0, 0, 1, std::exp(2)}));
  CHECK_NEAR(parts.eta.location, 1, 1e-12);
  CHECK_NEAR(parts.zero.location, 0, 1e-12);
  CHECK(parts.own_parameters.empty());
}

TEST(defaults_are_finite_when_every_response_is_the_same) {
  for (const Family* family : all_families()) {
    for (const Zeros zeros : {Zeros::none, Zeros::hurdle}) {
      for (const double y : {0.0, 0.5, 1.0}) {
        const ResponseModel model{.family = std::string(family->name),
                                  .link = family->links[0],
                                  .zeros = zeros,
                                  .categories = 4};
        if (!problem(model, y).empty()) continue;
        const ResponseDefaults defaults = response_defaults(model, responses({y, y, y}));
        CHECK(std::isfinite(defaults.eta.location + defaults.zero.location) &&
              defaults.eta.scale > 0);
        for (const OwnParameter& own : defaults.own_parameters) CHECK(std::isfinite(own.start));
      }
    }
  }
}

TEST(empty_categories_start_with_distinct_cuts) {
  const ResponseModel model{.family = "ordinal", .link = Link::probit, .categories = 4};
  const auto cuts = response_defaults(model, responses({1, 1, 4})).own_parameters;
  CHECK(cuts.size() == 3 && cuts[0].start < cuts[1].start && cuts[1].start < cuts[2].start);
}

TEST(normal_rows_are_left_for_exact_integration) {
  const ResponseModel model{.family = "lognormal", .zeros = Zeros::hurdle, .parameters = {0}};
  Responses rows = responses({0, 2, 3, 9});
  rows.censoring = {Censoring::none, Censoring::none, Censoring::none, Censoring::above};
  Likelihood likelihood;
  likelihood.subjects = 1;
  add_responses(model, rows, {Design{}, Design{}}, likelihood);
  CHECK(likelihood.gaussian.size() == 1 && likelihood.gaussian[0].owner.size() == 2);
  CHECK(likelihood.sheets.size() == 2 && likelihood.sheets[0].rows() == 4 &&
        likelihood.sheets[1].rows() == 1);
}

TEST(rows_without_trials_count_for_nothing) {
  Likelihood likelihood;
  likelihood.subjects = 1;
  add_responses({"binomial", Link::logit, Zeros::hurdle}, {{0}, {0}, {0}}, {Design{}, Design{}},
                likelihood);
  CHECK(log_likelihood(likelihood, {})[0] == 0);
}
