#include <fmt/core.h>

#include <array>
#include <cmath>

#include "mcmc/mcmc.hpp"
#include "numeric/random.hpp"
#include "posterior/fitted.hpp"
#include "posterior/saved_fit.hpp"
#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string kBili =
    outcome("bili", "visits.csv", "log(bili) ~ time + (1 + time | id)", "gaussian");
const std::string kDeath =
    outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ value(bili)", "exponential");

const Fit& joint_fit() {
  static const Fit fit = few_draws(pbc_model(kBili + kDeath));
  return fit;
}

double bell(double z) { return std::exp(-z * z / 2); }

// The expectation of f(level, slope, H) for one who had log(bili) 1 at time 0 and 1.5 at time 1,
// and was alive at time 4. H(t) is the cumulative hazard.
template <class Function>
double given_history(const ParametersAt& p, Function f) {
  const double alpha = p("alpha[death,value(bili)]"), rho = p("cor[id,bili.Intercept,bili.time]");
  const double sd0 = p("sd[id,bili.Intercept]"), sd1 = p("sd[id,bili.time]"),
               sigma = p("sigma[bili]");
  const double beta0 = p("beta[bili,Intercept]"), beta1 = p("beta[bili,time]"),
               rate = p("beta[death,Intercept]");
  double total = 0, sum = 0;
  for (double u = -6; u < 6; u += 0.1) {
    for (double v = -6; v < 6; v += 0.1) {
      const double level = beta0 + sd0 * u;
      const double slope = beta1 + sd1 * (rho * u + std::sqrt(1 - rho * rho) * v);
      const auto hazard = [&](double t) {
        return std::exp(rate + alpha * level) * std::expm1(alpha * slope * t) / (alpha * slope);
      };
      const double weight = bell(u) * bell(v) * bell((1 - level) / sigma) *
                            bell((1.5 - level - slope) / sigma) * std::exp(-hazard(4));
      total += weight;
      sum += weight * f(level, slope, hazard);
    }
  }
  return sum / total;
}

PredictionSettings with_history() {
  return {.data = {rows_for("bili", fmt::format("id,time,bili\nnew,0,{}\nnew,1,{}\n", std::exp(1),
                                                std::exp(1.5)))},
          .from = 4,
          .times = {4, 7},
          .draws = 8192};
}

// 12 sites of 5 subjects with 4 visits each.
std::string site_counts() {
  Random random(3, 0);
  std::string csv = "id,site,time,exposure,y\n";
  double site = 0;
  for (int id = 0; id < 60; ++id) {
    if (id % 5 == 0) site = random.normal();
    const double own = 0.5 * random.normal();
    for (int time = 0; time < 4; ++time) {
      csv += fmt::format("{},s{},{},{},{}\n", id, id / 5, time, 1 + id % 2,
                         random.poisson((1 + id % 2) * std::exp(1 + site + own)));
    }
  }
  return csv;
}

Fit count_fit(const std::string& random_terms) {
  return few_draws(csv_model(
      "subject = 'id'\ntime = 'time'\n" +
          outcome("y", "d", "y ~ time + offset(log(exposure)) + " + random_terms, "poisson"),
      site_counts()));
}

Fit reloaded(const Fit& fit) { return load_fit(save_fit(fit, {}), "fit"); }

}  // namespace

TEST(a_joint_model_matches_brute_force) {
  const Fit& fit = joint_fit();
  const auto expect = [&](auto f) {
    return posterior_mean(fit, [&](const ParametersAt& p) { return given_history(p, f); });
  };
  const std::vector<PredictedCurve> curves = predict_subjects(fit, with_history()).curves;
  const Summary &marker = curves[0].values[1], &survival = curves[1].values[1];
  const double mean = expect([](double level, double slope, auto) { return level + 7 * slope; });
  const double square =
      expect([](double level, double slope, auto) { return std::pow(level + 7 * slope, 2); });
  CHECK_NEAR(marker.mean, mean, 0.02 * marker.sd);
  CHECK_NEAR(marker.sd, std::sqrt(square - mean * mean), 0.02 * marker.sd);
  CHECK_NEAR(survival.mean, expect([](double, double, auto h) { return std::exp(h(4) - h(7)); }),
             0.02 * survival.sd);
  CHECK_NEAR(
      expect([&](double, double, auto h) { return std::exp(h(4) - h(7)) < survival.quantiles[0]; }),
      0.025, 0.005);
  CHECK(curves[1].values[0].mean == 1 && curves[1].values[0].sd == 0);
}

TEST(noise_adds_the_residual_variance) {
  PredictionSettings settings = with_history();
  const double without = predict_subjects(joint_fit(), settings).curves[0].values[0].sd;
  settings.noise = true;
  const double with = predict_subjects(joint_fit(), settings).curves[0].values[0].sd;
  const double variance =
      posterior_mean(joint_fit(), [](auto p) { return std::pow(p("sigma[bili]"), 2); });
  CHECK_NEAR(with * with - without * without, variance, 0.15 * variance);
}

TEST(subjects_together_equal_subjects_alone) {
  std::string all = "id,time,bili\n";
  std::vector<std::string> each;
  for (int id = 0; id < 10; ++id) {
    all += each.emplace_back(
        fmt::format("{0},0,{1}\n{0},{2},{3}\n", id, 1 + id, 0.5 + 0.7 * id, 12 - id));
  }
  const auto together =
      predict_subjects(joint_fit(), {.data = {rows_for("bili", all)}, .threads = 2}).curves;
  for (int id = 0; id < 10; ++id) {
    const auto alone =
        predict_subjects(joint_fit(), {.data = {rows_for("bili", "id,time,bili\n" + each[id])}})
            .curves;
    for (int c = 0; c < 2; ++c) {
      CHECK(alone[c].times.size() == 50 && alone[c].times[0] == 0.5 + 0.7 * id);
      for (int k = 0; k < 50; ++k)
        CHECK(alone[c].values[k].quantiles == together[2 * id + c].values[k].quantiles);
    }
  }
}

TEST(a_skewed_conditional_matches_brute_force) {
  const Fit fit =
      few_draws(pbc_model(outcome("high", "visits.csv", "I(bili > 2) ~ 1 + (1 | id)", "binomial")));
  const Summary value =
      predict_subjects(fit, {.data = {rows_for("high", "id,time,bili\n1,0,1\n1,1,1\n1,2,1\n")},
                             .times = {3},
                             .scale = PredictionScale::link,
                             .draws = 8192})
          .curves[0]
          .values[0];
  const auto moment = [&](int power) {
    return posterior_mean(fit, [&](const ParametersAt& p) {
      const double mean = p("beta[high,Intercept]"), sd = p("sd[id,high.Intercept]");
      const auto density = [&](double x) {
        return bell((x - mean) / sd) / std::pow(1 + std::exp(x), 3);
      };
      return integral(-60, 20, 800, [&](double x) { return std::pow(x, power) * density(x); }) /
             integral(-60, 20, 800, density);
    });
  };
  CHECK_NEAR(value.mean, moment(1), 0.04 * value.sd);
  CHECK_NEAR(value.sd, std::sqrt(moment(2) - moment(1) * moment(1)), 0.04 * value.sd);
}

TEST(competing_incidences_match_their_integrals) {
  const Fit fit = few_draws(pbc_model(
      "competing = ['death', 'other']\n" +
      outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ 1", "weibull") +
      outcome("other", "patients.csv", "Surv(years, status == 'transplant') ~ 1", "exponential")));
  const auto curves =
      predict_subjects(fit, {.data = {rows_for("death", "id\n1\n")}, .from = 1, .times = {1, 9}})
          .curves;
  CHECK(curves.size() == 3 && curves[0].outcome == "death+other" &&
        curves[2].kind == CurveKind::incidence);
  for (int k = 0; k < 2; ++k)
    CHECK_NEAR(curves[0].values[k].mean + curves[1].values[k].mean + curves[2].values[k].mean, 1,
               1e-12);
  CHECK_NEAR(curves[2].values[1].mean,
             posterior_mean(fit,
                            [](const ParametersAt& p) {
                              const double scale = std::exp(p("beta[death,Intercept]")),
                                           shape = p("shape[death]"),
                                           rate = std::exp(p("beta[other,Intercept]"));
                              return integral(1, 9, 2000, [&](double t) {
                                return rate *
                                       std::exp(-scale * (std::pow(t, shape) - 1) - rate * (t - 1));
                              });
                            }),
             1e-5);
}

TEST(cure_conditions_on_survival) {
  const Fit fit =
      few_draws(pbc_model(outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ 1",
                                  "loglogistic", "cure = '~ 1'")));
  const auto curves =
      predict_subjects(fit, {.data = {rows_for("death", "id\n1\n")}, .from = 3, .times = {8}})
          .curves;
  CHECK_NEAR(
      curves[0].values[0].mean,
      posterior_mean(fit,
                     [](const ParametersAt& p) {
                       const auto odds_and_survival = [&](double t) {
                         return std::exp(p("beta[death.cure,Intercept]")) +
                                1 / (1 + std::exp((std::log(t) - p("beta[death,Intercept]")) /
                                                  p("sigma[death]")));
                       };
                       return odds_and_survival(8) / odds_and_survival(3);
                     }),
      1e-10);
}

// With a frailty b, k events in an exposure E have the likelihood exp(k b - E rate e^b).
TEST(recurrent_events_and_delayed_entry_inform_a_frailty) {
  Random random(5, 0);
  std::string csv = "id,start,stop,event,x\n";
  for (int id = 0; id < 80; ++id) {
    const double rate = 0.5 * std::exp(0.7 * random.normal());
    for (double start = 0, stop = 0; start < 5; start = stop) {
      stop = std::min(5.0, start + random.exponential() / rate);
      csv += fmt::format("{},{},{},{:d},{}\n", id, start, stop, stop < 5, id % 2);
    }
  }
  const Fit fit = few_draws(
      csv_model("subject = 'id'\n" +
                    outcome("e", "d", "Surv(start, stop, event) ~ x + (1 | id)", "exponential"),
                csv));
  const auto check = [&](const std::string& rows, int events, double exposure, double later_x) {
    const auto curve =
        predict_subjects(fit,
                         {.data = {rows_for("e", rows)}, .from = 3, .times = {3, 4}, .draws = 8192})
            .curves[0];
    CHECK(curve.values[0].mean == 1);
    CHECK_NEAR(
        curve.values[1].mean,
        posterior_mean(fit,
                       [&](const ParametersAt& p) {
                         const double rate = std::exp(p("beta[e,Intercept]")),
                                      sd = p("sd[id,e.Intercept]");
                         const auto mass = [&](double time) {
                           return integral(-6, 6, 300, [&](double b) {
                             return bell(b / sd) * std::exp(events * b - time * rate * std::exp(b));
                           });
                         };
                         return mass(exposure + 0.5 + 0.5 * std::exp(later_x * p("beta[e,x]"))) /
                                mass(exposure);
                       }),
        0.003);
  };
  check("id,start,x\n1,2,0\n", 0, 1, 0);
  check("id,start,x\n1,2,0\n1,3.5,4\n", 0, 1, 4);
  check("id,start,stop,event,x\n1,0,1,1,0\n1,1,2,1,0\n1,2,3.2,1,0\n", 2, 3, 0);
}

TEST(an_offset_multiplies_a_count) {
  const auto curves =
      predict_subjects(count_fit("(1 | id)"),
                       {.data = {rows_for("y", "id,exposure\na,1\nb,10\n")}, .times = {2}})
          .curves;
  CHECK_NEAR(curves[1].values[0].mean / curves[0].values[0].mean, 10, 1e-12);
}

TEST(a_row_without_a_response_sets_later_covariates) {
  const OutcomeTable rows = rows_for("y", "id,time,exposure,y\na,0,1,3\na,2,10,\n");
  const auto curve =
      predict_subjects(count_fit("(1 | id)"), {.data = {rows}, .times = {2 - 1e-9, 2}}).curves[0];
  CHECK(curve.landmark == 0 && curve.visit_times.size() == 1);
  CHECK_NEAR(curve.values[1].mean / curve.values[0].mean, 10, 1e-6);
}

TEST(labelled_visits_are_predicted_at_their_levels) {
  const Fit fit =
      few_draws(csv_model("subject = 'id'\ntime = 'time'\n" +
                              outcome("y", "d", "y ~ factor(time) + (1 | id)", "gaussian"),
                          site_counts()));
  const auto curve =
      predict_subjects(fit, {.data = {rows_for("y", "id,time,y\na,0,3\n")}}).curves[0];
  CHECK(curve.times == std::vector<double>{0, 1, 2, 3});
  CHECK_NEAR(curve.values[3].mean - curve.values[0].mean,
             posterior_mean(fit, [](auto p) { return p("beta[y,factor(time)=3]"); }), 1e-10);
}

TEST(clusters_are_matched_by_label_and_new_ones_are_drawn) {
  for (const bool with_subjects : {false, true}) {
    const Fit fit = count_fit(with_subjects ? "(1 | id) + (1 | site)" : "(1 | site)");
    const auto curves =
        predict_subjects(reloaded(fit),
                         {.data = {rows_for("y", "id,site,exposure\n1,s7,1\n2,elsewhere,1\n")},
                          .times = {0},
                          .scale = PredictionScale::link,
                          .draws = 4096})
            .curves;
    const RandomEffect site = *fit.model->random_effects().find("b[site,s7,y.Intercept]");
    const auto draws = site.shared
                           ? fit.draws().points.of(fit.structure->layout.free_count + site.index)
                           : fit.draws().effects.of(site.index);
    const double intercept = posterior_mean(fit, [](auto p) { return p("beta[y,Intercept]"); });
    CHECK_NEAR(curves[0].values[0].mean, intercept + mean_of(draws), 0.005);
    const double variance = posterior_mean(fit, [&](auto p) {
      return std::pow(p("beta[y,Intercept]") - intercept, 2) +
             std::pow(p("sd[site,y.Intercept]"), 2) +
             (with_subjects ? std::pow(p("sd[id,y.Intercept]"), 2) : 0);
    });
    CHECK_NEAR(curves[1].values[0].sd, std::sqrt(variance), 0.03);
  }
}

TEST(a_reloaded_fit_reproduces_a_training_subjects_fitted_values) {
  Random random(9, 0);
  std::string csv = "id,time,y\n", first;
  for (int id = 0; id < 30; ++id) {
    const std::array<double, 3> b{random.normal(), random.normal(), 0.3 * random.normal()};
    for (int t = 0; t < 6; ++t)
      csv += fmt::format("{},{},{}\n", id, t, b[0] + b[1] * t + b[2] * t * t + random.normal());
    if (id == 0) first = csv;
  }
  for (const char* basis : {"poly(time, 2)", "ns(time, 2)"}) {
    const auto model =
        csv_model("subject = 'id'\ntime = 'time'\n" +
                      outcome("y", "d", fmt::format("y ~ time + ({} | id)", basis), "gaussian"),
                  csv);
    const Fit fit = fit_mcmc(model, {.method = Method::mcmc, .keep_effects = true}, {});
    const std::vector<Fitted> fitted = fitted_values(fit, {});
    const auto curve = predict_subjects(reloaded(fit), {.data = {rows_for("y", first)},
                                                        .times = {0, 1, 2, 3, 4, 5}})
                           .curves[0];
    for (int t = 0; t < 6; ++t) {
      CHECK_NEAR(curve.values[t].mean, fitted[t].summary.mean, 0.07 * curve.values[t].sd);
      CHECK_NEAR(curve.values[t].sd, fitted[t].summary.sd, 0.07 * curve.values[t].sd);
    }
  }
}

TEST(known_subjects_use_their_visits_up_to_the_landmark) {
  const auto made = predict_subjects(joint_fit(), {.from = 1, .horizon = 20, .subjects = {"2"}});
  CHECK(made.curves.size() == 2 && made.curves[0].visit_times.size() == 3);
  CHECK(mentions(made.warnings, "death is extrapolated"));
}

TEST(bad_requests_are_refused) {
  const Fit& fit = joint_fit();
  CHECK_ERROR(predict_subjects(fit, {.data = {rows_for("billy", "id\n1\n")}}), "no such outcome",
              "bili");
  CHECK_ERROR(predict_subjects(fit, {.from = 5, .horizon = 2}), "not after the landmark");
  CHECK_ERROR(predict_subjects(fit, {.subjects = {"nobody"}}), "no subject");
  CHECK_ERROR(predict_subjects(reloaded(fit), {}), "saved without its data");
  CHECK_ERROR(predict_subjects(fit, {.data = {rows_for("bili", "id,time,bili\n1,,2\n")}}), "line 2",
              "time");
  CHECK(mentions(
      predict_subjects(fit, {.data = {rows_for("bili", "id,time,bill\n1,0,2\n")}}).warnings,
      "no column"));
  const std::string other =
      outcome("other", "patients.csv", "Surv(years, status == 'transplant') ~ 1", "exponential");
  const std::string death =
      outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ 1", "exponential");
  CHECK_ERROR(predict_subjects(few_draws(pbc_model(death + other)), {}), "competing");
}

TEST(multi_state_models_are_refused) {
  const std::vector tables{Table::from_csv("a", "id,t,ill\n1,2,1\n2,3,0\n3,1,1\n"),
                           Table::from_csv("b", "id,from,t,dead\n1,2,4,1\n3,1,5,0\n")};
  const Spec spec = Spec::from_text("subject = 'id'\ncompeting = []\n" +
                                    outcome("ill", "a", "Surv(t, ill) ~ 1", "exponential") +
                                    outcome("dead", "b", "Surv(from, t, dead) ~ 1", "exponential"));
  CHECK_ERROR(predict_subjects(few_draws(std::make_shared<const Model>(spec, tables)), {}),
              "multi-state");
}
