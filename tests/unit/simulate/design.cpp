// Simulated designs against exact operating characteristics.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "numeric/normal.hpp"
#include "simulate/design/characteristics.hpp"
#include "simulate/design/enrolment.hpp"
#include "simulate/design/trials.hpp"
#include "support/simulated.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

TrialPlan plan_of(const std::string& model, const std::string& design) {
  const auto path =
      std::filesystem::temp_directory_path() / ("tenon-design-" + std::to_string(getpid()));
  std::ofstream(path) << model;
  const std::shared_ptr<void> remover(nullptr, [&](void*) { std::filesystem::remove(path); });
  return TrialPlan(TrialDesign::from_text("model = '" + path.string() + "'\n" + design));
}

DesignResults results_of(const TrialPlan& plan) {
  return summarise_trials(plan, run_trials(plan, {}, 2, {}));
}

#define CHECK_MEAN(mean, exact) CHECK_NEAR((mean).value(), exact, 3.5 * (mean).mcse() + 1e-9)

double binomial(int n, int k, double p) {
  return std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1) * std::pow(p, k) *
         std::pow(1 - p, n - k);
}

// P(rate > 0.2 | k of n) under a normal(-1, 2) prior on its logit, by brute force.
double posterior_above(int n, int k) {
  double above = 0, total = 0;
  for (int i = -6000; i < 6000; ++i) {
    const double theta = std::log(0.25) + (i + 0.5) / 500;
    const double weight =
        std::exp(k * theta - n * std::log1p(std::exp(theta)) - std::pow(theta + 1, 2) / 8);
    total += weight;
    if (i >= 0) above += weight;
  }
  return above / total;
}

const std::string kUnpooled = outcome("r", "d", "r ~ exnex(g)", "binomial",
                                      "[priors]\nex = 'fixed(0)'\nnex = 'normal(-1, 2)'\nmu = "
                                      "'normal(0, 1)'\ntau = 'lognormal(0, 0.3)'");
const std::string kBaskets =
    "[baskets]\ng = { a = 20, b = 20, c = 20 }\n[parameters]\ntheta = ['logit(0.2)', 'logit(0.2)', "
    "'logit(0.45)']\n"
    "[success]\nquantity = 'expit(theta[r,{basket}]) > 0.2'\nabove = 0.88\n";

// With a flat prior and a known sigma, the posterior probability is one minus a p-value.
const std::string kNormal = outcome("y", "d", "y ~ arm", "gaussian",
                                    "[priors]\nbeta = 'normal(0, 1000)'\nsigma = 'fixed(1)'");
const std::string kArms =
    "[arms]\narm = { a = 8, b = 8 }\n[parameters]\nbeta = 0\n[success]\nquantity = 'beta[y,arm=b] "
    "> 0'\nabove = 0.9\n";

}  // namespace

TEST(no_pooling_matches_the_exact_binomial_design) {
  const TrialPlan plan = plan_of(kUnpooled, "trials = 800\n" + kBaskets);
  const TrialRecords records = run_trials(plan, {}, 2, {});
  const Characteristics all = summarise_trials(plan, records).characteristics.front();
  double error = 0, power = 0;
  for (int k = 0; k <= 20; ++k) {
    error += binomial(20, k, 0.2) * (posterior_above(20, k) > 0.88);
    power += binomial(20, k, 0.45) * (posterior_above(20, k) > 0.88);
  }
  CHECK_MEAN(all.decisions[0].type_one_error, error);
  CHECK_MEAN(all.decisions[1].type_one_error, error);
  CHECK_MEAN(all.decisions[2].power, power);
  CHECK_MEAN(all.family_wise_error, 1 - (1 - error) * (1 - error));
  CHECK(all.failed == 0 && all.subjects.value() == 60 && all.decisions[0].power.count() == 0);
  const double rate = all.power_any.value();
  CHECK_NEAR(all.power_any.mcse(), std::sqrt(rate * (1 - rate) / 800), 1e-12);

  // Trial by trial, the statistic is the exact probability for the responders that were drawn.
  for (int trial = 0; trial < 40; ++trial) {
    Random random(1, trial, 1);
    const Simulation drawn = plan.simulator(0).simulate(random);
    const Frame table = plan.simulator(0).observe(drawn).tables.front();
    double responders = 0;
    for (int s = 0; s < 60; ++s)
      responders += table.column("r").numbers[s] * (drawn.cohort.basket[s] == 0);
    CHECK_NEAR(records.row(trial)[records.layout.decision(0) + RecordLayout::kStatistic],
               posterior_above(20, static_cast<int>(responders)), 0.01);
  }
}

TEST(two_stages_match_their_exact_design) {
  const Characteristics all =
      results_of(plan_of(kUnpooled, "trials = 400\naccrual = { rate = 3 }\n" + kBaskets +
                                        "[[look]]\nsubjects_per_basket = 10\nfutility = { below = "
                                        "0.3 }\nsuccess = { above = 0.96 }"))
          .characteristics.front();
  for (const int d : {0, 2}) {
    const double p = d == 0 ? 0.2 : 0.45;
    double futility = 0, early = 0, late = 0;
    for (int k = 0; k <= 10; ++k) {
      const double interim = posterior_above(10, k);
      futility += binomial(10, k, p) * (interim < 0.3);
      early += binomial(10, k, p) * (interim > 0.96);
      for (int more = 0; more <= 10 && interim >= 0.3 && interim <= 0.96; ++more) {
        late += binomial(10, k, p) * binomial(10, more, p) * (posterior_above(20, k + more) > 0.88);
      }
    }
    CHECK_MEAN(all.decisions[d].early_futility, futility);
    CHECK_MEAN(all.decisions[d].early_success, early);
    CHECK_MEAN(all.decisions[d].success, early + late);
    CHECK_MEAN(all.decisions[d].subjects, 20 - 10 * (futility + early));
  }
}

TEST(a_z_test_has_its_power_errors_and_calibrated_threshold) {
  const DesignResults results = results_of(
      plan_of(kNormal, "trials = 600\n" + kArms +
                           "[[scenario]]\nname = 'effect'\nvary = { 'beta[y,arm=b]' = [0, 1] "
                           "}\n[calibrate]\nscenario = 'effect at 0'\ntype_one_error = 0.2"));
  const FinalThreshold threshold = results.thresholds[0][0];
  CHECK_NEAR(threshold.value, 0.8, 3.5 * threshold.mcse);
  CHECK_NEAR(threshold.mcse, std::sqrt(0.16 / 600), 0.01);
  const double error = results.characteristics[0].family_wise_error.value();
  CHECK(error <= 0.2 && error > 0.185);
  const Characteristics& effect = results.characteristics[1];
  CHECK_MEAN(effect.decisions[0].power, normal_cdf(2 - normal_quantile(threshold.value)));
  CHECK_MEAN(effect.estimates[0].bias, 0);
  CHECK_MEAN(effect.estimates[0].squared_error, 0.25);
  CHECK_MEAN(effect.estimates[0].coverage, 0.95);
  CHECK_NEAR(effect.estimates[0].width.value(), normal_quantile(0.975), 0.02);
}

// The error is 0.087 from 7 responders up, and 0.032 from 8.
TEST(calibration_does_not_split_equal_counts) {
  const TrialPlan plan = plan_of(
      kUnpooled,
      "trials = 400\n" + kBaskets +
          "[calibrate]\nscenario = 'as given'\ntype_one_error = 0.06\ncontrol = 'per basket'");
  const TrialRecords records = run_trials(plan, {}, 2, {});
  const DesignResults results = summarise_trials(plan, records);
  for (const int d : {0, 1}) {
    CHECK_MEAN(results.characteristics[0].decisions[d].type_one_error, 0.0321);
    for (int trial = 0; trial < records.trials; ++trial) {
      const double statistic =
          records.row(trial)[records.layout.decision(d) + RecordLayout::kStatistic];
      CHECK(std::abs(statistic - results.thresholds[0][d].value) > 1e-3);
    }
  }
  CHECK(results.warnings.front().find("for \"c\" is not calibrated") != std::string::npos);
}

TEST(engines_and_ways_to_write_a_rule_agree) {
  const TrialPlan plan = plan_of(
      kNormal, "trials = 6\n" + kArms +
                   "[[analysis]]\nname = 'marginal'\n[[analysis]]\nname = 'mcmc'\nmethod = 'mcmc'\n"
                   "[[analysis]]\nname = 'turned'\nsubstitute = { 'beta[y,arm=b] > 0' = '1 >= "
                   "exp(-2 * beta[y,arm=b])' }\n"
                   "[[analysis]]\nname = 'draws'\nsubstitute = { 'beta[y,arm=b]' = 'beta[y,arm=b] "
                   "+ 0 * beta[y,Intercept]' }");
  const TrialRecords records = run_trials(plan, {}, 2, {});
  const int place = records.layout.decision(0) + RecordLayout::kStatistic;
  for (int trial = 0; trial < 6; ++trial) {
    for (int analysis = 1; analysis < 4; ++analysis) {
      CHECK_NEAR(records.row(records.index(trial, 0, analysis))[place],
                 records.row(records.index(trial, 0, 0))[place], analysis == 1 ? 0.04 : 0.005);
    }
  }
}

TEST(looks_by_time_and_events_cut_follow_up) {
  const TrialPlan plan =
      plan_of(outcome("os", "d", "Surv(t, e) ~ arm", "exponential"),
              "accrual = { duration = 4 }\nend = 50\nend_at_events = 70\n[arms]\narm = { a = 50, b "
              "= 50 }\n[parameters]\nbeta = -0.5\n"
              "[success]\nquantity = 'beta[os,arm=b] < 0'\nabove = 0.9\n[[look]]\nsubjects = "
              "20\nwait = 0.5\nfutility = { below = 0.1 }\n"
              "[[look]]\ntime = 2.5\nfutility = { below = 0.1 }\n[[look]]\nevents = 50\nfutility = "
              "{ below = 0.1 }\n[[look]]\nevents = 80\nfutility = { below = 0.1 }");
  Random random(1, 0);
  const Simulation drawn = plan.simulator(0).simulate(random);
  const std::vector<InterimLook>& looks = plan.design().looks;
  Enrolment enrolment(plan.design(), drawn);
  const auto seen = [&](const char* column) {
    return plan.simulator(0).observe(drawn, enrolment.followed()).tables[0].column(column).numbers;
  };
  CHECK(enrolment.reach(looks[0]) && seen("t").size() == 20);
  CHECK_NEAR(enrolment.duration(), drawn.cohort.entry[19] + 0.5, 1e-12);
  CHECK(enrolment.reach(looks[1]));
  CHECK(enrolment.subjects(0) ==
        std::ranges::count_if(drawn.cohort.entry, [](double t) { return t + 0.5 < 2.5; }));
  CHECK(std::ranges::max(seen("t")) <= 2.5);
  CHECK(enrolment.reach(looks[2]) && std::ranges::count(seen("e"), 1) == 50);
  CHECK(!enrolment.reach(looks[3]));
  enrolment.reach_end();
  CHECK(std::ranges::count(seen("e"), 1) == 70);
}

TEST(a_look_may_come_before_a_basket_has_subjects) {
  const Characteristics all =
      results_of(plan_of(kUnpooled, "trials = 10\n" + kBaskets +
                                        "[[look]]\nsubjects = 2\nfutility = { below = 0.01 }"))
          .characteristics.front();
  CHECK(all.failed == 0 && all.subjects.value() == 60);
}

TEST(failed_fits_are_counted) {
  const DesignResults results = results_of(plan_of(
      outcome("y", "d", "y ~ 1", "gaussian", "censor_below = 0\n[priors]\nsigma = 'fixed(1)'"),
      "trials = 200\nsubjects = 40\n[parameters]\nbeta = 0\n[success]\nquantity = "
      "'beta[y,Intercept] > -9'\nabove = 0.5\n"
      "[[look]]\nsubjects = 2\nsuccess = { above = 0 }"));
  const Characteristics& all = results.characteristics.front();
  CHECK_NEAR(all.failed, 50, 21);
  CHECK_NEAR(all.power_any.value(), 1 - all.failed / 200.0, 1e-12);
  CHECK(all.troubles.front().count == all.failed &&
        all.troubles.front().message.find("every row is censored") != std::string::npos);
  CHECK(results.warnings.front().find("failed in") != std::string::npos);
}

TEST(shards_merge_to_the_whole_or_are_refused) {
  const TrialPlan plan = plan_of(kNormal, "trials = 7\n" + kArms);
  const auto file = [](const TrialPlan& of, Shard shard) {
    return ShardFile{"part" + std::to_string(shard.index),
                     encode_shard(of, shard, run_trials(of, shard, 2, {}))};
  };
  const auto merge = [&](const std::vector<ShardFile>& files) { return merge_shards(plan, files); };
  const ShardFile a = file(plan, {1, 3}), b = file(plan, {2, 3}), c = file(plan, {3, 3});
  CHECK(encode_shard(plan, {}, merge({c, a, b})) ==
        encode_shard(plan, {}, run_trials(plan, {}, 1, {})));
  CHECK_ERROR(merge({a, c}), "missing: 2/3");
  CHECK_ERROR(merge({a, b, c, b}), "2/3 is given twice");
  CHECK_ERROR(merge({a, b, file(plan, {9, 9})}), "one of 9");
  CHECK_ERROR(merge({a, b, file(plan_of(kNormal, "trials = 7\nseed = 2\n" + kArms), {3, 3})}),
              "part3 is a shard of another design");
  for (size_t size = 0; size < c.bytes.size(); size += 7)
    CHECK_ERROR(merge({a, b, {"cut", c.bytes.substr(0, size)}}), "cut is");
  CHECK_ERROR(run_trials(plan, {0, 3}, 1, {}), "no shard 0/3");
  CHECK_ERROR(run_trials(plan, {}, 2, Progress([](const char*, double done) { return done == 0; })),
              "cancelled");
}

TEST(slips_in_a_design_are_named) {
  const auto refused = [](const std::string& more, std::string_view fragment) {
    CHECK_ERROR(plan_of(kNormal, kArms + more), fragment);
  };
  refused("abov = 1", "Did you mean \"above\"");
  refused("below = 0.1", "one threshold");
  refused("[[look]]\nfutility = { below = 0.1 }", "say when");
  refused("[[look]]\nsubjects = 99\nfutility = { below = 0.1 }", "never has more than 16");
  refused("[[look]]\nsubjects = 9\nfutility = { below = 10 }", "from 0 to 1");
  refused("[[look]]\nsubjects = 9\nfutility = { quantity = 'beta[y,arm=c] > 0', below = 0.1 }",
          "look.1.futility.quantity");
  refused("[[scenario]]\nname = 's'\nparameters = { betta = 1 }", "scenario.s.parameters.betta");
  refused("[[analysis]]\nname = 'a'\nsubstitute = { theta = 'mu' }", "no rule or estimate holds");
  refused("[[analysis]]\nname = 'a'\nchains = 2", "method = \"mcmc\"");
  refused("[calibrate]\nscenario = 'nul'\ntype_one_error = 0.1", "is not among");
  CHECK_ERROR(plan_of(kNormal,
                      "subjects = 9\n[covariates]\narm = 'normal(0, 1)'\n[parameters]\nbeta = "
                      "0\n[success]\nquantity = 'beta[y,arm]'\nabove = 2"),
              "give the key `null`");
}
