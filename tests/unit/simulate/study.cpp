// Study files, and simulation for a model's own subjects.

#include <map>

#include "inla/inla.hpp"
#include "numeric/text_file.hpp"
#include "support/simulated.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kMean = outcome("y", "d", "y ~ 1", "gaussian");
const std::string kValues = "\n[parameters]\nbeta = 0\nsigma = 1\n";

Simulated on_own_rows(const std::string& model, const std::string& values,
                      const std::string& rows) {
  const Table table = Table::from_csv("d", rows);
  return {model, "[parameters]\n" + values, {&table, 1}};
}

}  // namespace

TEST(arms_are_balanced_within_baskets) {
  const Simulated data(
      kMean, "[baskets]\ng = { a = 30, b = 60 }\n[arms]\ndrug = { p = 10, q = 20 }" + kValues);
  std::map<std::string, int> counts;
  for (size_t i = 0; i < 90; ++i) ++counts[data.labels("g")[i] + data.labels("drug")[i]];
  CHECK(counts == std::map<std::string, int>{{"ap", 10}, {"aq", 20}, {"bp", 20}, {"bq", 40}});
}

TEST(covariates_may_depend_on_earlier_ones) {
  const Simulated data(
      kMean,
      "subjects = 4000\n[covariates]\nsex = { f = 1, m = 3 }\nmale = \"sex == 'm'\"\n"
      "w = 'normal(70 + 10 * male, sd = uniform(0, 1))'" +
          kValues);
  CHECK_NEAR(average(data.numbers("male")), 0.75, 0.025);
  for (size_t i = 0; i < 4000; ++i)
    CHECK_NEAR(data.numbers("w")[i], 70 + 10 * data.numbers("male")[i], 4.5);
}

TEST(distributions_have_their_means) {
  const std::map<std::string, double> means{{"lognormal(0, 0.5)", std::exp(0.125)},
                                            {"exponential(2)", 0.5},
                                            {"weibull(2, 1)", std::tgamma(1.5)},
                                            {"gamma(3, 4)", 0.75},
                                            {"beta(1, 3)", 0.25},
                                            {"bernoulli(0.2)", 0.2},
                                            {"binomial(3, 0.1)", 0.3},
                                            {"poisson(0.4)", 0.4},
                                            {"integer(1, 2)", 1.5},
                                            {"uniform(1, 3)", 2}};
  for (const auto& [text, mean] : means) {
    CHECK_NEAR(
        average(Simulated(kMean, "subjects = 4000\n[covariates]\nx = '" + text + "'" + kValues)
                    .numbers("x")),
        mean, 0.04);
  }
}

TEST(a_covariate_table_is_taken_whole_or_sampled_by_basket) {
  const Table table = Table::from_csv("c.csv", "g;age;note\na;30,5;x\nb;60;y\nb;70;z\n");
  const std::string model = outcome("y", "d", "y ~ age", "gaussian");
  CHECK(Simulated(model, "covariate_table = 'c.csv'" + kValues, {&table, 1}).numbers("age") ==
        std::vector<double>{30.5, 60, 70});
  const Simulated data(
      model, "covariate_table = 'c.csv'\n[baskets]\ng = { b = 20, a = 20 }" + kValues, {&table, 1});
  for (size_t i = 0; i < 40; ++i)
    CHECK((data.numbers("age")[i] < 40) == (data.labels("g")[i] == "a"));
}

TEST(accrual_dropout_and_the_end_censor) {
  const std::string model = outcome("y", "d", "Surv(t, e) ~ 1", "exponential");
  const Simulated ended(model,
                        "subjects = 4000\naccrual = { rate = 1000 }\nend = 3\nfollow_up = "
                        "2\n[parameters]\nbeta = -50");
  CHECK_NEAR(ended.numbers("t").size(), 3000, 200);
  for (size_t i = 0; i < ended.numbers("t").size(); ++i) {
    CHECK(ended.numbers("t")[i] == std::min(2.0, 3 - ended.numbers("enrolled")[i]));
  }
  const Simulated left(model,
                       "subjects = 4000\nfollow_up = 2\ndropout = { share = 0.3, by = 2 "
                       "}\n[parameters]\nbeta = -50");
  CHECK_NEAR(std::ranges::count(left.numbers("t"), 2), 2800, 100);
}

TEST(own_subjects_keep_their_censoring_times) {
  const std::string model = "subject = 'id'\ncompeting = ['a', 'b']\n" +
                            outcome("a", "d", "Surv(t, s == 'dead') ~ 1", "exponential") +
                            outcome("b", "d", "Surv(t, s == 'moved') ~ 1", "exponential");
  const Simulated data =
      on_own_rows(model, "beta = -50", "id,t,s\n007,1,dead\nb,2,alive\nc,3,moved\nd,5,alive\n");
  CHECK(to_csv(data.observed.tables[0], false) ==
        "id,t,s\n007,5,alive\nb,2,alive\nc,5,alive\nd,5,alive\n");
  CHECK(data.simulator.obstacle_to_fitting(data.observed).find("[levels]") != std::string::npos);
}

TEST(a_level_that_nobody_has_is_pointed_out) {
  const std::string model = outcome("y", "d", "y ~ g", "gaussian");
  const auto obstacle = [&](const std::string& weights) {
    const Simulated data(model, "subjects = 30\n[covariates]\ng = " + weights + kValues);
    return data.simulator.obstacle_to_fitting(data.observed);
  };
  CHECK(obstacle("{ a = 1, b = 1, c = 1 }").empty());
  CHECK(obstacle("{ a = 1, b = 1, c = 1e-9 }").ends_with("no beta[y,g=c]."));
}

TEST(own_start_stop_rows_keep_their_covariates) {
  const Simulated data =
      on_own_rows("subject = 'id'\n" + outcome("y", "d", "Surv(a, b, e) ~ x", "exponential"),
                  "beta = [-50, 60]", "id,a,b,e,x\n1,0,1,0,0\n1,1,2,0,1\n1,2,9,0,0\n2,1,3,1,0\n");
  CHECK(data.numbers("e") == std::vector<double>{0, 1, 0});
  CHECK_NEAR(data.numbers("b")[1], 1, 0.001);
  CHECK(data.numbers("a")[2] == 1 && data.numbers("b")[2] == 9);
}

TEST(own_intervals_trials_and_limits) {
  const Simulated intervals =
      on_own_rows(outcome("y", "d", "Interval(l, u) ~ 1", "lognormal"),
                  "beta = 'log(2.5)'\nsigma = 1e-4", "l,u\n0,2\n4,6\n1,\n3,3\n");
  CHECK(intervals.numbers("l")[0] == 2 && intervals.numbers("u")[0] == 4 &&
        intervals.numbers("l")[2] == 1);
  CHECK(std::isnan(intervals.numbers("u")[2]));
  CHECK_NEAR(intervals.numbers("u")[3], 2.5, 0.01);
  const Simulated trials =
      on_own_rows(outcome("y", "d", "cbind(s, f) ~ 1", "binomial"), "beta = 50", "s,f\n1,4\n0,2\n");
  CHECK(to_csv(trials.observed.tables[0], false) == "s,f\n5,0\n2,0\n");
  const Simulated limits =
      on_own_rows(outcome("y", "d", "log(y) ~ 1", "gaussian", "censor_below = 'lod'"),
                  "beta = -9\nsigma = 1", "y,lod\n7,3\n8,5\n");
  CHECK(limits.numbers("y") == std::vector<double>{3, 5});
}

TEST(a_joint_fit_gives_files_that_can_be_fitted) {
  const std::string text = read_file(source_path("docs/examples/pbc/model.toml"), 100'000);
  std::vector<Table> tables;
  for (const std::string name : {"visits.csv", "patients.csv"}) {
    tables.push_back(Table::from_file(name, source_path("docs/examples/pbc/" + name)));
  }
  const auto model = std::make_shared<const Model>(Spec::from_text(text), tables);
  const auto fit =
      std::make_shared<const Fit>(fit_inla(model, {.threads = 1, .tolerance = 0.1}, {}));
  const Simulated data(text, "", tables, fit);
  const auto again = data.model();
  CHECK(again->warnings().empty());
  CHECK(again->data().dataset.subjects == model->data().dataset.subjects);
  const auto deaths = [](const Model& m) {
    return average(m.data().dataset.outcomes.back().response[1]);
  };
  CHECK(deaths(*again) > 0.7 * deaths(*model) && deaths(*again) < 1.4 * deaths(*model));
  CHECK_ERROR(Simulated(kMean, "", tables, fit), "another model");
}

TEST(what_cannot_be_simulated_is_refused) {
  CHECK_ERROR(Simulated(outcome("y", "d", "y / 2 ~ 1", "gaussian"), "subjects = 9" + kValues),
              "cannot turn this back");
  CHECK_ERROR(Simulated(kMean + outcome("z", "d", "z ~ y", "gaussian"), "subjects = 9" + kValues),
              "a covariate here and a response");
  CHECK_ERROR(
      on_own_rows("subject = 'id'\n" + outcome("ill", "d", "Surv(t, e) ~ 1", "exponential") +
                      outcome("os", "d", "Surv(t, u, f) ~ 1", "exponential"),
                  "beta = 0", "id,t,e,u,f\n1,1,1,2,1\n2,2,1,4,0\n"),
      "multi-state");
  CHECK_ERROR(Simulated(outcome("y", "d", "Surv(t, e) ~ 1", "piecewise"), "subjects = 9\nend = 1"),
              "outcome.y.cuts");
  CHECK_ERROR(Simulated(outcome("y", "d", "Surv(t, e) ~ 1", "weibull"), "subjects = 9"),
              "follow_up");
  CHECK_ERROR(Simulated(outcome("y", "d", "y ~ 1", "ordinal"), "subjects = 9"), "[levels]");
  CHECK_ERROR(
      Simulated(outcome("y", "d", "y ~ age", "gaussian"), "subjects = 9\n[covariates]\nAge = 1"),
      "\"age\"", "Did you mean \"Age\"");
}

TEST(slips_in_a_study_are_named) {
  const auto refused = [](const std::string& study, std::string_view fragment) {
    CHECK_ERROR(Simulated(kMean, study), fragment);
  };
  refused("subjcts = 9", "Did you mean \"subjects\"");
  refused("subjects = ", "The study file is not valid TOML");
  refused("subjects = 1e12", "limit");
  refused("subjects = 1e7\nvisits = [0, 1, 2]" + kValues, "limit");
  refused("end = 3", "needs their number");
  refused("subjects = 9\n[parameters]\nbeta = 1", "no true value for sigma[y]");
  refused("subjects = 9\n[parameters]\nbeta = [1, 2]", "2 values, for 1 parameter");
  refused("subjects = 9" + kValues + "sigmas = 1", "Did you mean \"sigma\"");
  refused("subjects = 9\n[parameters]\nsigma = -1", "must be above 0");
  refused("subjects = 9\nfrom = 'fit'", "none was given");
  refused("subjects = 9\nvisits = { times = [0, 1], jitter = 0.6 }", "change places");
  refused("subjects = 9\ndropout = { share = 10, by = 1 }", "0.05 for 5%");
  refused("subjects = 9\n[covariates]\nx = 'normal(0, -1)'" + kValues, "sd >= 0");
  refused("subjects = 9\n[covariates]\nx = 'norml(0, 1)'", "The distributions are normal");
  refused("[arms]\nplacebo = 5\nactive = 5", "one column with a size for each level");
}
