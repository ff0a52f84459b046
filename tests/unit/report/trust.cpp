// The reports on a fit's trustworthiness, for a normal mean whose posterior is known.
#include <cmath>

#include "compare/refit.hpp"
#include "numeric/normal.hpp"
#include "report/choice_reports.hpp"
#include "report/prediction_reports.hpp"
#include "report/render.hpp"
#include "report/reports.hpp"
#include "support/outside.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

std::shared_ptr<const Model> shared(const std::string& text, const Table& table) {
  return std::make_shared<const Model>(Spec::from_text(text), std::span(&table, 1));
}

// Four observations of 1 with sd 1, under N(0, s^2): the posterior precision is 4 + 1 / s^2.
std::shared_ptr<const Fit> normal_mean(Method method) {
  const std::string text = outcome("y", "y ~ 1") +
                           "[priors]\n\"beta[y,Intercept]\" = \"normal(0, 1)\"\n"
                           "sigma = \"fixed(1)\"\n[quantities]\nr = \"exp(beta[y,Intercept])\"\n";
  return run_fit(shared(text, Table::from_csv("trial", "y\n0\n1\n1\n2\n")), {.method = method}, {});
}

ResultTable::Column column(const Report& report, const std::string& part, const std::string& name) {
  for (const ResultTable::Column& each : report.part(part).table().columns) {
    if (each.full_name() == name) return each;
  }
  throw Error(Status::internal, "no column " + name);
}

ReportOptions asking_for(const std::string& quantity) {
  ReportOptions options;
  options.quantities = {quantity};
  return options;
}

double first(const Report& report, const std::string& part, const std::string& name) {
  return column(report, part, name).numbers.at(0);
}

}  // namespace

TEST(a_comparison_holds_tails_a_verdict_a_rerun_and_its_record) {
  const Comparison comparison(normal_mean(Method::inla), normal_mean(Method::mcmc),
                              {{1.5}, {.scaled = 0.1}, true});
  const Report report = comparison_report(comparison, asking_for("beta[y,Intercept] > 0"));
  CHECK_NEAR(first(report, "tails", "inla"), normal_cdf(-0.7 * std::sqrt(5)), 0.002);
  CHECK_NEAR(first(report, "tails", "difference_in_mcse"), 0, 4);
  CHECK(first(report, "parameters", "cdf_gap") < 0.05);
  CHECK_NEAR(column(report, "parameters", "inla_mean").numbers[2], std::exp(0.8 + 0.1), 0.02);
  CHECK(column(report, "run", "verdict").text[0] == "within");
  CHECK(column(report, "run", "target").text[0] == "verified");
  CHECK(first(report, "run", "rerun_mcmc_draws") == 4000);
  CHECK(first(report, "run", "rerun_mcmc_seed") != first(report, "run", "mcmc_seed"));
  CHECK(says(column(report, "findings", "finding").text.back(), "Stability"));
  for (const Part& part : report.parts()) render(report, &part, "json");
}

TEST(exported_draws_read_back_to_the_same_diagnostics) {
  const auto fit = normal_mean(Method::mcmc);
  const Report ours = diagnosis_report(fit, {});
  const auto back = outside({render(ours, &ours.part("draws"), "csv")});
  const Report theirs = diagnosis_report(back, {});
  for (const char* part : {"parameters", "diagnostics", "autocorrelations", "running_means"}) {
    CHECK(render(ours, &ours.part(part), "csv") == render(theirs, &theirs.part(part), "csv"));
  }
  CHECK(theirs.part("warnings").table().rows() == 0);
  CHECK(first(ours, "autocorrelations", "r") == 1 && first(ours, "sampler", "e_bfmi") > 0.3);
  CHECK(ours.part("transitions").table().rows() == 4000);
  CHECK_ERROR(diagnosis_report(normal_mean(Method::inla), {}), "no chains");
}

TEST(outside_draws_are_matched_by_name_and_gain_the_models_quantities) {
  const auto inla = normal_mean(Method::inla);
  const auto theirs = outside_chains(
      {{"beta[y, Intercept]", normals(1, 0.8, std::sqrt(0.2))}, {"log_lik", normals(2)}});
  const Report report = comparison_report(Comparison(inla, theirs), {});
  CHECK(column(report, "parameters", "name").text ==
        std::vector<std::string>{"beta[y,Intercept]", "r"});
  CHECK_NEAR(column(report, "parameters", "difference_in_mcse").numbers[1], 0, 4);
  CHECK(says(column(report, "findings", "finding").text[0], "cannot verify"));
  CHECK(says(column(report, "notes", "note").text.back(), "log_lik"));
  for (const Part& part : report.parts()) render(report, &part, "json");
  CHECK_ERROR(comparison_report(Comparison(inla, theirs), asking_for("sigma[y]")), "draws");
  CHECK_ERROR(comparison_report(Comparison(inla, outside({"mu\n1\n"})), {}), "no name in common");
}

TEST(what_is_made_from_chains_that_are_too_short_says_so) {
  const auto model = shared(kKeys + outcome("y", "y ~ time + (1 | id)"), table_of(trial()));
  const auto fit = run_fit(model, {.method = Method::mcmc, .draws = 20}, {});
  for (const Report& report :
       {prediction_report(*fit, {}, {}, {}), population_report(*fit, {}, {}, {}),
        predictive_check_report(*fit, {.replicates = 20}, {}, {})}) {
    const std::string warnings = render(report, &report.part("warnings"), "text");
    CHECK(says(warnings, "effective sample size"));
  }
}

TEST(means_scatter_over_seeds_as_their_mcse_says) {
  const auto model = normal_mean(Method::inla)->model;
  std::vector<uint64_t> seeds;
  for (uint64_t seed = 1; seed <= 30; ++seed) seeds.push_back(seed);
  const Report report = seeds_report(model, {.draws = 400}, seeds, {}, {});
  CHECK_NEAR(first(report, "parameters", "mean"), 0.8, 0.015);
  CHECK_NEAR(first(report, "parameters", "spread_in_mcse"), 1, 0.45);
  CHECK(report.part("means").table().columns.size() == 31);
  CHECK_ERROR(seeds_report(model, {}, std::vector<uint64_t>{1, 1}, {}, {}), "all different");
}

TEST(other_priors_shift_the_posterior_as_the_closed_form_says) {
  const auto fit = normal_mean(Method::inla);
  const auto under = [&](const std::vector<std::string>& alternatives) {
    return sensitivity_report(fit, alternatives, {}, {});
  };
  const Report report = under({"beta = normal(0, 0.5)", "sigma2 = fixed(4)"});
  CHECK_NEAR(first(report, "parameters", "prior1_shift"), 0.5 - 0.8, 0.005);
  CHECK_NEAR(first(report, "parameters", "prior1_sd_ratio"), std::sqrt(5 / 8.0), 0.01);
  CHECK_NEAR(first(report, "parameters", "prior2_shift_in_sd"), -0.3 * std::sqrt(5), 0.02);
  CHECK(says(column(report, "findings", "finding").text[0], "different target"));
  CHECK(report.part("alternatives").table().rows() == 2);
  CHECK_ERROR(under({"beta = normal(0, 1)"}), "leaves every prior as it was");
  CHECK_ERROR(under({"betta = normal(0, 1)"}), "Did you mean");
  CHECK_ERROR(under({"default_priors = inla"}), "no preset");
}

TEST(a_preset_leaves_the_cuts_and_so_the_parameters_as_they_were) {
  const std::string text = kKeys + outcome("death", "Surv(years, dead) ~ arm", "piecewise");
  const Fit fit = start_fit(shared(text, table_of(trial())), {});
  CHECK(names_of(*with_priors(fit, "default_priors = inlajoint")) == names_of(*fit.model));
}

TEST(a_model_with_another_data_sets_bases_is_not_given_new_ones_with_its_priors) {
  const auto first = shared(outcome("y", "y ~ poly(dose, 2)"), table_of(trial()));
  std::vector<Visit> fewer = trial();
  fewer.resize(32);
  const Table table = table_of(fewer);
  const auto rebuilt = std::make_shared<const Model>(*first->structure(), std::span(&table, 1));
  CHECK_ERROR(with_priors(start_fit(rebuilt, {}), "beta = normal(0, 1)"), "other data");
}

TEST(a_prior_on_a_covariance_and_priors_on_its_sds_displace_each_other) {
  const auto fit_with = [](const std::string& priors) {
    const std::string text = outcome("y", "y ~ time + (1 + time | id)") + "[priors]\n" + priors;
    return start_fit(shared(text, table_of(trial())), {});
  };
  const Fit wishart = fit_with("\"cov[id]\" = \"inv_wishart(5, 1)\"");
  const Fit separate = fit_with("\"sd[id]\" = \"half_normal(1)\"");
  CHECK(with_priors(wishart, "sd[id] = half_normal(1)")->structure()->fingerprints.priors ==
        separate.structure->fingerprints.priors);
  CHECK(with_priors(separate, "cov = inv_wishart(5, 1)")->structure()->fingerprints.priors ==
        wishart.structure->fingerprints.priors);
}
