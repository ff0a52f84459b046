// Each quick way of predicting, against the plain one.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "numeric/normal.hpp"
#include "numeric/poisson_draws.hpp"
#include "numeric/random.hpp"
#include "predict/curve_summariser.hpp"
#include "predict/forecast.hpp"
#include "predict/measures.hpp"
#include "predict/request.hpp"
#include "support/instruction_sets.hpp"
#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

std::string marker(const std::string& terms) {
  return outcome("bili", "visits.csv", "log(bili) ~ " + terms, "gaussian");
}

std::string death(const std::string& terms, const std::string& family,
                  const std::string& more = "") {
  return outcome("death", "patients.csv", "Surv(years, status == 'dead') ~ " + terms, family, more);
}

// The largest relative difference between a subject's cumulative hazards by the two integrations.
double hazard_error(const Fit& fit, double landmark, int draws, double first_step = 1e-7) {
  const PredictionSettings settings;
  const std::vector<Curve> curves = list_curves(*fit.structure, false, true);
  BoundCohort cohort(*fit.structure,
                     load_new_data(fit.structure->spec, request_tables(fit, settings)));
  cohort.follow_until(20);
  CurveTimes times{times_of(curves[0], settings, landmark, 12)};
  times[0].insert(times[0].begin() + 1, landmark + first_step);
  times[0].push_back(20);
  const ParameterSample sample(fit, draws);
  std::vector<double> hazards[2];
  for (const HazardDigits digits : {HazardDigits::all, HazardDigits::six}) {
    SubjectInputs inputs(cohort, sample);
    Forecast forecast(cohort, 1, curves, times, landmark, settings, digits, inputs);
    std::vector effects(inputs.unknown_count(), PerDraw(draws));
    Random random(1, 0);
    for (PerDraw& effect : effects) {
      for (double& value : effect) value = 0.15 * random.normal();
    }
    forecast.run(inputs.table(effects), {[&](int, int, const PerDraw& survival) {
                   for (const double value : survival)
                     hazards[digits == HazardDigits::six].push_back(-std::log(value));
                 }});
  }
  CHECK(hazards[0].size() == times[0].size() * draws && hazards[0] != hazards[1]);
  double largest = 0;
  for (size_t k = 0; k < hazards[0].size(); ++k) {
    const double exact = std::min(hazards[0][k], 60.0), quick = std::min(hazards[1][k], 60.0);
    const double error = std::abs(quick - exact) / (exact + 1e-9);
    if (!(error <= largest)) largest = std::isnan(error) ? HUGE_VAL : error;
  }
  return largest;
}

}  // namespace

TEST(stepped_hazards_equal_the_models_own) {
  const std::string line = marker("time + (1 + time | id)");
  for (const std::string& model :
       {line + death("drug + value(bili)", "piecewise"), line + death("value(bili)", "weibull"),
        line + death("value(bili, lag = 1) + slope(bili)", "gompertz"),
        marker("ns(time, 2) + (1 | id)") + death("area(bili)", "spline"), death("age", "weibull"),
        death("drug", "weibull", "cure = '~ 1'")}) {
    const Fit fit = few_draws(pbc_model(model));
    on_every_instruction_set([&] {
      CHECK_NEAR(hazard_error(fit, 0, 64), 0, 1e-5);
      CHECK_NEAR(hazard_error(fit, 3, 24), 0, 1e-5);
    });
  }
}

TEST(accelerated_hazards_equal_the_models_own) {
  for (const std::string& model :
       {death("age + drug", "lognormal"), death("drug", "loglogistic", "sigma = '~ drug'"),
        death("age + (1 | id)", "lognormal")}) {
    const Fit fit = few_draws(pbc_model(model));
    on_every_instruction_set([&] {
      CHECK_NEAR(hazard_error(fit, 0, 64, 0.01), 0, 1e-5);
      CHECK_NEAR(hazard_error(fit, 3, 24, 0.15), 0, 3e-5);
    });
  }
}

// The hazard starts far below the least float, and grows hundreds of times a step.
TEST(a_late_steep_hazard_equals_the_models_own) {
  const Fit fit = few_draws(
      pbc_model(outcome("death", "patients.csv", "Surv(11.8 + years / 100, status == 'dead') ~ 1",
                        "gompertz", "[priors]\nshape = 'fixed(25)'\nbeta = 'normal(0, 1000)'")));
  on_every_instruction_set([&] { CHECK_NEAR(hazard_error(fit, 0, 64), 0, 2e-4); });
}

// The draws turn, jump, tie at a floor, become one number, and overflow.
TEST(followed_quantiles_equal_sorted_ones) {
  Random random(1, 0);
  const std::vector probabilities{0.5, 0.0, 0.025, 0.975, 1.0};
  const auto follow = [&](int draws) {
    std::vector<double> a(draws), b(draws);
    random.fill_normal(a);
    random.fill_normal(b);
    CurveSummariser summariser(probabilities, draws);
    for (int k = 0; k < 120; ++k) {
      const double angle = 0.02 * k + (k > 30), floor = 0.07 * k - 5;
      PerDraw values(draws);
      for (int d = 0; d < draws; ++d)
        values[d] = std::max(a[d] * std::cos(angle) + b[d] * std::sin(angle), floor);
      if (k == 15) values[3] = 1e200;
      std::vector<double> row(2 + probabilities.size()), copy(values.begin(), values.end());
      summariser.summarise(values, row);
      const Summary plain = summarise_sample(copy, probabilities);
      CHECK(std::vector(row.begin() + 2, row.end()) == plain.quantiles);
      CHECK_NEAR(row[0], plain.mean, 1e-12 * (1 + std::abs(plain.mean)));
      if (k != 15) CHECK_NEAR(row[1], plain.sd, 1e-12);
    }
  };
  on_every_instruction_set([&] {
    follow(8);
    follow(1000);
  });
}

// Asking for the extremes too makes it sort the same draws.
TEST(quantiles_from_moments_are_closer_to_a_long_runs) {
  const Fit fit = fit_inla(pbc_model(marker("time + (1 + time | id)") +
                                     death("value(bili)", "piecewise", "cuts = [4, 8]")),
                           {}, {});
  PredictionSettings settings{.from = 4, .times = {5, 7, 9}, .subjects = {"2", "7", "13"}};
  const PredictionSettings usual = settings;
  settings.probabilities.push_back(1);
  const auto sorted = predict_subjects(fit, settings).curves;
  settings.draws = 32768;
  const auto long_run = predict_subjects(fit, settings).curves;
  on_every_instruction_set([&] {
    const auto quick = predict_subjects(fit, usual).curves;
    double quick_squares = 0, sorted_squares = 0;
    for (size_t c = 0; c < quick.size(); ++c) {
      for (int k = 0; k < 3; ++k) {
        const Summary got = quick[c].values[k], same = sorted[c].values[k];
        const Summary truth = long_run[c].values[k];
        CHECK_NEAR(got.mean, same.mean, 1e-5 * same.sd);
        CHECK_NEAR(got.sd, same.sd, 1e-5 * same.sd);
        for (int q = 0; q < 3; ++q) {
          quick_squares += std::pow((got.quantiles[q] - truth.quantiles[q]) / truth.sd, 2);
          sorted_squares += std::pow((same.quantiles[q] - truth.quantiles[q]) / truth.sd, 2);
        }
      }
    }
    CHECK(quick_squares < sorted_squares);
  });
}

// With more counts the conditional is closer to normal, and its chain is shorter or left out.
TEST(every_length_of_chain_matches_brute_force) {
  const Fit fit = few_draws(pbc_model(
      outcome("y", "visits.csv", "I(1 * (bili > 1) + 4 * (bili > 3)) ~ 1 + (1 | id)", "poisson")));
  for (const int visits : {1, 3, 8, 30, 400}) {
    std::string rows = "id,time,bili\n";
    for (int k = 0; k < visits; ++k) rows += fmt::format("1,{},2\n", k);
    const Summary got = predict_subjects(fit, {.data = {rows_for("y", rows)},
                                               .times = {1},
                                               .scale = PredictionScale::link,
                                               .draws = 8192})
                            .curves[0]
                            .values[0];
    const auto expect = [&](auto f) {
      return posterior_mean(fit, [&](const ParametersAt& p) {
        const double mean = p("beta[y,Intercept]"), sd = p("sd[id,y.Intercept]");
        const auto density = [&](double x) {
          return std::exp(visits * (x - std::expm1(x)) - std::pow((x - mean) / sd, 2) / 2);
        };
        const double reach = 12 * got.sd;
        return integral(-reach, reach, 8000, [&](double x) { return f(x) * density(x); }) /
               integral(-reach, reach, 8000, density);
      });
    };
    const double mean = expect([](double x) { return x; });
    CHECK_NEAR(got.mean, mean, 0.02 * got.sd);
    CHECK_NEAR(got.sd, std::sqrt(expect([&](double x) { return std::pow(x - mean, 2); })),
               0.02 * got.sd);
    CHECK_NEAR(expect([&](double x) { return x < got.quantiles[0]; }), 0.025, 0.005);
  }
}

// One draw in sixteen has a far wider noise than the others, or next to no spread among subjects.
TEST(a_few_unusual_draws_get_their_own_conditionals) {
  const Fit fitted = few_draws(pbc_model(outcome("y", "visits.csv", "albumin ~ 1 + (1 | id)",
                                                 "student", "[priors]\ndf = 'fixed(30)'")));
  const std::string sigma = "sigma[y]", sd = "sd[id,y.Intercept]";
  const ParametersAt p{fitted, 0}, next{fitted, 1};
  constexpr int kDraws = 16;
  using Factors = std::map<std::string, std::pair<double, double>>;  // in that one, and the others
  for (const Factors& factors :
       {Factors{{sigma, {6, 1}}, {sd, {20, 20}}}, Factors{{sigma, {1, 1}}, {sd, {1e-7, 5}}}}) {
    JointDraws draws = fitted.draws();
    draws.points = Draws(draws.points.variables(), 1, kDraws);
    for (int v = 0; v < draws.points.variables(); ++v) {
      const auto from = fitted.draws().points.of(v);
      std::ranges::fill(draws.points.of(v), from[0]);
      for (const auto& [name, by] : factors) {
        if (std::abs(from[1] - from[0] - std::log(next(name) / p(name))) > 1e-9) continue;
        for (int d = 0; d < kDraws; ++d)
          draws.points.of(v)[d] += std::log(d == 0 ? by.first : by.second);
      }
    }
    Fit fit = fitted;
    fit.draws = [&]() -> const JointDraws& { return draws; };
    const Summary got = predict_subjects(fit, {.data = {rows_for("y", "id,time,albumin\n1,0,4\n")},
                                               .times = {1},
                                               .draws = 16384})
                            .curves[0]
                            .values[0];
    const auto expect = [&](auto f) {
      const auto given = [&](double noise, double spread) {
        const auto at = [&](double z) { return p("beta[y,Intercept]") + z * spread * p(sd); };
        const auto density = [&](double z) {
          const double residual = (4 - at(z)) / (noise * p(sigma));
          return std::exp(-z * z / 2) * std::pow(1 + residual * residual / 30, -15.5);
        };
        return integral(-6, 6, 4000, [&](double z) { return f(at(z)) * density(z); }) /
               integral(-6, 6, 4000, density);
      };
      return std::lerp(given(factors.at(sigma).second, factors.at(sd).second),
                       given(factors.at(sigma).first, factors.at(sd).first), 1.0 / kDraws);
    };
    const double mean = expect([](double x) { return x; });
    CHECK_NEAR(got.mean, mean, 0.03 * got.sd);
    CHECK_NEAR(got.sd, std::sqrt(expect([&](double x) { return std::pow(x - mean, 2); })),
               0.05 * got.sd);
  }
}

TEST(both_rules_give_the_area_under_a_weibull) {
  for (const bool on_grid : {false, true}) {
    const AreaRule rule = area_rule(1, 10, on_grid);
    std::vector<PerDraw> survival;
    for (const double time : rule.times) survival.emplace_back(1, std::exp(-std::sqrt(time - 1)));
    CHECK_NEAR(restricted_mean(rule, survival)[0], 2 - 8 * std::exp(-3), 1e-5);
  }
}

// Eleven times are too few to thin. With the pulse, which no anchor sees, nothing may be thinned.
TEST(thinned_trajectories_equal_those_at_a_few_times) {
  for (const char* pulse : {"", " + I(time > 1.1 & time < 1.7)"}) {
    const Fit fit = few_draws(pbc_model(
        outcome("y", "visits.csv", fmt::format("bili ~ ns(time, 2){} + (1 + time | id)", pulse),
                "lognormal")));
    const auto compare = [](const PredictedCurve& all, const PredictedCurve& few) {
      for (size_t k = 0; k < few.times.size(); ++k) {
        const Summary got = all.values[4 * k + 3], plain = few.values[k];
        CHECK_NEAR(got.mean, plain.mean, 0.003 * plain.sd);
        CHECK_NEAR(got.sd, plain.sd, 0.003 * plain.sd);
        CHECK_NEAR(got.quantiles[1], plain.quantiles[1], 0.03 * plain.sd);
      }
    };
    PredictionSettings all{.from = 0, .horizon = 9.8}, few;
    for (int k = 0; k < 11; ++k) few.times.push_back(0.2 * (4 * k + 3));
    compare(predict_population(fit, all).curves[0], predict_population(fit, few).curves[0]);
    all.data = few.data = {rows_for("y", "id,time,bili\n1,0,2\n1,3,3\n")};
    compare(predict_subjects(fit, all).curves[0], predict_subjects(fit, few).curves[0]);
  }
}

TEST(thinned_survival_equals_that_at_a_few_times) {
  const Fit fit = fit_inla(pbc_model(death("age + drug", "lognormal")), {}, {});
  const auto compare = [](const PredictedCurve& all, const PredictedCurve& few) {
    for (size_t k = 0; k < few.times.size(); ++k) {
      const Summary got = all.values[4 * k + 4], plain = few.values[k];
      CHECK_NEAR(got.mean, plain.mean, 0.003 * plain.sd);
      CHECK_NEAR(got.sd, plain.sd, 0.003 * plain.sd);
      CHECK_NEAR(got.quantiles[0], plain.quantiles[0], 0.03 * plain.sd);
    }
  };
  for (const double from : {0.0, 3.0}) {
    PredictionSettings all{.from = from, .horizon = from + 9.8}, few{.from = from};
    few.measures = false;
    for (int k = 0; k < 11; ++k) few.times.push_back(from + 0.8 * (k + 1));
    compare(predict_population(fit, all).curves[0], predict_population(fit, few).curves[0]);
    all.subjects = few.subjects = {"2"};
    few.measures = all.measures;
    compare(predict_subjects(fit, all).curves[0], predict_subjects(fit, few).curves[0]);
  }
}

// The counts rise, fall, leap, and for a while have halves among them.
TEST(followed_quantiles_of_counts_equal_sorted_ones) {
  Random random(1, 0);
  const std::vector probabilities{0.5, 0.0, 0.025, 0.975, 1.0};
  CurveSummariser summariser(probabilities, 200);
  for (int k = 0; k < 200; ++k) {
    PerDraw values(200);
    for (double& value : values) {
      value = random.poisson(std::exp(3 * std::sin(0.05 * k)) + (k == 90 ? 50 : 0));
      value *= k % 50 > 45 ? 0.5 : 1;
    }
    std::vector<double> row(2 + probabilities.size()), copy(values.begin(), values.end());
    summariser.summarise(values, row);
    CHECK(std::vector(row.begin() + 2, row.end()) ==
          summarise_sample(copy, probabilities).quantiles);
  }
}

TEST(poisson_quantiles_invert_the_distribution_function) {
  constexpr int kCount = 20000;
  std::vector<double> probabilities(kCount);
  for (int k = 0; k < kCount; ++k) probabilities[k] = (k + 0.5) / kCount;
  std::vector<double> scores = probabilities;
  normal_quantiles(scores);
  on_every_instruction_set([&] {
    for (const double mean : {0.0, 0.3, 9.9, 10.0, 13.7, 400.0}) {
      std::vector<double> counts(kCount, mean);
      take_poisson_quantiles(probabilities, scores, counts);
      double mass = std::exp(-mean), below = 0;
      for (int k = 0; k < 2 * mean + 20; mass *= mean / ++k) {
        const auto found = std::ranges::upper_bound(counts, k) - counts.begin();
        CHECK_NEAR(static_cast<double>(found) / kCount, below += mass, 1e-4);
      }
    }
  });
}

// A count's variance is that of its mean, plus the average of mean + mean^2 / shape.
TEST(noise_adds_the_variance_of_a_count) {
  for (const std::string family : {"poisson", "negbinomial"}) {
    const Fit fit =
        few_draws(pbc_model(outcome("y", "visits.csv", "ifelse(bili > 2, 9, 1) ~ time", family)));
    PredictionSettings settings{.times = {2}, .subjects = {"2"}};
    settings.draws = 32768;
    const Summary mean = predict_subjects(fit, settings).curves[0].values[0];
    settings.noise = true;
    const Summary count = predict_subjects(fit, settings).curves[0].values[0];
    const double excess =
        family == "poisson" ? 0 : posterior_mean(fit, [](auto p) { return 1 / p("shape[y]"); });
    CHECK_NEAR(count.mean, mean.mean, 0.02 * count.sd);
    CHECK_NEAR(count.sd * count.sd / (mean.sd * mean.sd + mean.mean * (1 + mean.mean * excess)), 1,
               0.08);
  }
}
