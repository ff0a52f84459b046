#include "compare/model_choice.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numeric>

#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "numeric/log_sum.hpp"
#include "numeric/matrix_product.hpp"
#include "numeric/random.hpp"
#include "posterior/pointwise.hpp"
#include "posterior/psis.hpp"
#include "posterior/sample_statistics.hpp"
#include "posterior/saved_fit.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

using Visits = std::vector<Visit>;

NamedFit fit_of(const std::string& text, const Table& table = table_of(trial()),
                Method method = Method::inla) {
  const auto model = std::make_shared<const Model>(Spec::from_text(text), std::span(&table, 1));
  return {text + method_name(method),
          std::make_shared<Fit>(method == Method::inla ? fit_inla(model, {}, {})
                                                       : fit_mcmc(model, {.method = method}, {}))};
}

// So many copies of the trial, each with subjects of its own.
Visits trials(int copies) {
  Visits visits;
  for (int copy = 0; copy < copies; ++copy) {
    for (Visit visit : trial()) {
      visit.id += 100 * copy;
      visits.push_back(visit);
    }
  }
  return visits;
}

ModelChoice choose(const std::vector<NamedFit>& fits) { return choose_model(fits, 1, {}); }

double value_at(const Fit& fit, const std::string& name, size_t draw) {
  const auto found = std::ranges::find(fit.parameters, name, &Parameter::name);
  return fit.draws().values.of(static_cast<int>(found - fit.parameters.begin()))[draw];
}

// log of the integral of exp(f(b)) N(b; mean, sd^2), by the trapezoid rule.
double log_integral(const std::function<double(double)>& f, double mean, double sd) {
  constexpr double kStep = 0.05;
  std::vector<double> terms;
  for (double z = -8; z < 8; z += kStep) terms.push_back(f(mean + sd * z) + log_normal(z, 0, 1));
  return log_sum_exp(terms) + std::log(kStep);
}

double log_poisson(int count, double eta) {
  return count * eta - std::exp(eta) - std::lgamma(count + 1);
}

// Holds a few units at a few draws against `expected(unit, draw)`.
void check_pointwise(const Fit& fit, const std::function<double(int, size_t)>& expected,
                     double tolerance) {
  const UnitModel model = regroup_by_unit(*fit.model, find_units(*fit.model));
  Pointwise pointwise(fit, model, 2);
  const std::vector<size_t> draws = spread_draws(fit, 1000);
  const std::vector<int32_t> units = {0, 2, 3};
  pointwise.evaluate(UnitPoints(pointwise.points(1000, {})), units, {}, [&](const UnitValues& got) {
    for (int k = 0; k < 3; ++k) {
      for (const int d : {3, 500, 901})
        CHECK_NEAR(got.at_points(d, k), expected(units[k], draws[d]), tolerance);
    }
    return true;
  });
}

Criteria criteria_at_draws(const Fit& fit, size_t draws) {
  const UnitModel model = regroup_by_unit(*fit.model, find_units(*fit.model));
  Pointwise pointwise(fit, model, 2);
  std::vector<int32_t> units(pointwise.units());
  std::iota(units.begin(), units.end(), 0);
  Criteria exact;
  pointwise.evaluate(UnitPoints(pointwise.points(draws, {})), units, {}, [&](const auto& values) {
    for (int k = 0; k < values.at_mean.size(); ++k)
      exact.units.push_back(unit_criteria(column_of(values.at_points, k), values.at_mean[k]));
    return true;
  });
  return exact;
}

}  // namespace

TEST(a_units_criteria_equal_those_of_r) {
  std::ifstream file(source_path("tests/data/loo/expected.csv"));
  std::string line;
  std::getline(file, line);
  int cases = 0;
  for (; std::getline(file, line); ++cases) {
    double n[7] = {};
    CHECK(std::sscanf(line.c_str(), "%lf,%lf,%lf,%lf,%lf,%lf,%lf", n, n + 1, n + 2, n + 3, n + 4,
                      n + 5, n + 6) == 7);
    std::vector<double> log_likelihood;
    for (int d = 1; d <= n[0]; ++d) {
      log_likelihood.push_back(n[1] * std::log((d - 0.5) / n[0]) + 0.3 * std::sin(d) - 2);
    }
    const UnitCriteria got = unit_criteria(log_likelihood, 0);
    const double values[] = {got.elpd_loo, got.p_loo, got.pareto_k, got.elpd_waic, got.p_waic};
    for (int k = 0; k < 5; ++k) CHECK_NEAR(values[k], n[2 + k], 1e-9);
  }
  CHECK(cases == 8);
  CHECK(std::isnan(unit_criteria(std::vector(100, -1.0), -1).pareto_k));

  // Likelihoods too far apart for their ratios to be numbers.
  std::vector<double> far(100, -1.0);
  far[7] = -2000;
  const UnitCriteria got = unit_criteria(far, -1);
  CHECK(std::isinf(got.pareto_k));
  CHECK_NEAR(got.elpd_loo, -2000 + std::log(100), 1e-9);
  CHECK_NEAR(got.elpd_loo + got.p_loo, -1 + std::log(0.99), 1e-9);
}

// Smoothing keeps only the order of the ratios. So once the largest is beyond the fitted tail, its
// size counts only through that fit, which grows smoothly with it.
TEST(one_vast_ratio_leaves_loo_finite) {
  std::vector<double> log_likelihood;
  for (int d = 0; d < 4000; ++d) log_likelihood.push_back(0.3 * std::log((d + 0.5) / 4000));
  double before = unit_criteria(log_likelihood, 0).elpd_loo;
  for (log_likelihood[0] = -5; log_likelihood[0] > -100; log_likelihood[0] -= 1) {
    const double elpd = unit_criteria(log_likelihood, 0).elpd_loo;
    CHECK_NEAR(elpd, before, 0.05);
    before = elpd;
  }
}

// y ~ N(mu, 1) with mu ~ N(4, 2^2).
TEST(a_normal_mean_matches_its_closed_forms) {
  const Visits visits = trial();
  const auto predict = [](double y, double count, double sum) {
    const double variance = 1 / (count + 0.25);
    return log_normal(y, variance * (sum + 1), std::sqrt(1 + variance));
  };
  double evidence = 0;
  double sum = 0;
  for (int i = 0; i < 48; sum += visits[i++].y) evidence += predict(visits[i].y, i, sum);
  double loo = 0;
  double at_mean = 0;
  for (const Visit& v : visits) {
    loo += predict(v.y, 47, sum - v.y);
    at_mean += log_normal(v.y, (sum + 1) / 48.25, 1);
  }
  const std::string text =
      outcome("y", "y ~ 1") + "[priors]\nbeta = 'normal(4, 2)'\nsigma = 'fixed(1)'";
  for (const Method method : {Method::inla, Method::mcmc}) {
    const double tolerance = method == Method::inla ? 0.02 : 0.15;
    const Candidate got = choose({fit_of(text, table_of(visits), method)}).candidates[0];
    CHECK_NEAR(got.log_marginal_likelihood, evidence, 0.01);
    CHECK_NEAR(criterion(got.criteria, &UnitCriteria::elpd_loo).estimate, loo, tolerance);
    CHECK_NEAR(criterion(got.criteria, &UnitCriteria::p_dic).estimate, 48 / 48.25, tolerance);
    CHECK_NEAR(criterion(got.criteria, &UnitCriteria::elpd_dic).estimate, at_mean - 48 / 48.25,
               tolerance);
  }
}

TEST(an_unknown_variance_has_its_closed_form_evidence) {
  double squares = 0;
  for (const Visit& v : trial()) squares += (v.y - 5) * (v.y - 5);
  const double evidence = 3 * std::log(2.0) - std::lgamma(3) + std::lgamma(27) -
                          27 * std::log(2 + squares / 2) - 24 * std::log(2 * M_PI);
  const NamedFit fit =
      fit_of(outcome("y", "y ~ 1") + "[priors]\nbeta = 'fixed(5)'\nsigma2 = 'inv_gamma(3, 2)'");
  CHECK_NEAR(choose({fit}).candidates[0].log_marginal_likelihood, evidence, 0.01);
}

TEST(loo_matches_refits_of_a_joint_model) {
  const NamedFit whole = fit_of(kKeys + outcome("y", "y ~ time + (1 | id)") +
                                outcome("t", "Surv(years, dead) ~ value(y)", "exponential"));
  const Criteria criteria = model_criteria(*whole.fit, 1, {});
  for (const int id : {1, 4, 7}) {
    Visits others = trial();
    std::erase_if(others, [&](const Visit& v) { return v.id == id; });
    const Table table = table_of(others);
    const Fit refit =
        fit_mcmc(std::make_shared<const Model>(*whole.fit->structure, std::span(&table, 1)),
                 {.method = Method::mcmc, .draws = 500}, {});
    const Visits all = trial();
    const std::span<const Visit> own = std::span(all).subspan(4 * (id - 1), 4);
    std::vector<double> predictions;
    for (size_t d = 0; d < 2000; ++d) {
      const double slope = value_at(refit, "beta[y,time]", d);
      const double sigma = value_at(refit, "sigma[y]", d);
      const double base = value_at(refit, "beta[t,Intercept]", d);
      const double alpha = value_at(refit, "alpha[t,value(y)]", d);
      const double rise = alpha * slope * own[0].years;
      const auto given_level = [&](double level) {
        double total = own[0].dead * (base + alpha * level + rise) -
                       std::exp(base + alpha * level) * own[0].years * std::expm1(rise) / rise;
        for (const Visit& v : own) total += log_normal(v.y, level + slope * v.time, sigma);
        return total;
      };
      predictions.push_back(log_integral(given_level, value_at(refit, "beta[y,Intercept]", d),
                                         value_at(refit, "sd[id,y.Intercept]", d)));
    }
    CHECK_NEAR(criteria.units[id - 1].elpd_loo, log_sum_exp(predictions) - std::log(2000), 0.1);
  }
}

// Most of these units are settled by quadratics, and the one far from the others by its draws.
TEST(quadratics_agree_with_the_likelihood_at_every_draw) {
  Random random(3, 0);
  std::string csv = "id,x,n\n";
  for (int id = 0; id < 120; ++id) {
    const double effect = 0.5 * random.normal();
    for (int visit = 0; visit < 4; ++visit) {
      const double x = id == 0 ? 12 * visit : random.normal();
      csv += fmt::format("{},{},{}\n", id, x, random.poisson(std::exp(1 + effect + 0.05 * x)));
    }
  }
  const auto fit = fit_of("subject = 'id'\n" + outcome("y", "n ~ x + (1 | id)", "poisson"),
                          Table::from_csv("trial", csv))
                       .fit;
  const Criteria got = model_criteria(*fit, 1, {});
  const Criteria exact = criteria_at_draws(*fit, got.draws);
  int from_quadratics = 0;
  for (int unit = 0; unit < 120; ++unit) {
    CHECK_NEAR(got.units[unit].elpd_loo, exact.units[unit].elpd_loo, 0.005);
    CHECK_NEAR(got.units[unit].p_waic, exact.units[unit].p_waic, 0.005);
    from_quadratics += std::abs(got.units[unit].pareto_k - exact.units[unit].pareto_k) > 1e-4;
  }
  CHECK(from_quadratics > 100);
  CHECK_NEAR(got.units[0].pareto_k, exact.units[0].pareto_k, 1e-3);
  for (const auto term : {&UnitCriteria::elpd_loo, &UnitCriteria::elpd_waic, &UnitCriteria::p_dic})
    CHECK_NEAR(criterion(got, term, &exact).estimate, 0, 0.02);
  CHECK(criterion(model_criteria(*fit, 2, {}), &UnitCriteria::elpd_loo, &got).estimate == 0);
}

// The data allow that nobody is cured, so the posterior has a long shelf.
TEST(a_heavy_tail_does_not_mislead_the_quadratics) {
  for (const uint64_t seed : {1, 2, 3}) {
    Random random(seed, 0);
    std::string csv = "t,e,x\n";
    for (int row = 0; row < 150; ++row) {
      const double x = random.normal();
      const double time =
          random.uniform() < 0.25 + 0.15 * std::tanh(x) ? 9 : std::exp(random.normal());
      csv += fmt::format("{},{},{}\n", std::min(time, 4.0), int{time < 4}, x);
    }
    const auto fit = fit_of(outcome("y", "Surv(t, e) ~ 1", "lognormal") + "cure = '~ x'\n",
                            Table::from_csv("trial", csv))
                         .fit;
    const Criteria got = model_criteria(*fit, 1, {}), exact = criteria_at_draws(*fit, got.draws);
    CHECK_NEAR(criterion(got, &UnitCriteria::elpd_dic, &exact).estimate, 0, 0.03);
  }
}

// With all else fixed, a row's criteria are ratios of integrals over its group's effect.
TEST(weighted_effects_give_rows_their_exact_criteria) {
  const Visits visits = trials(8);
  const std::string text = outcome("y", "count ~ (1 | id)", "poisson") +
                           "[priors]\nbeta = 'normal(1, 1e-4)'\nsd = 'fixed(1)'";
  const auto fit = fit_of(text, table_of(visits)).fit;
  const Criteria got = model_criteria(*fit, 2, {});
  for (int row = 0; row < 48; ++row) {
    const auto with_power = [&](double power) {
      const auto given = [&](double eta) {
        double sum = (power - 1) * log_poisson(visits[row].count, eta);
        for (const Visit& v : std::span(visits).subspan(row / 4 * 4, 4))
          sum += log_poisson(v.count, eta);
        return sum;
      };
      return log_integral(given, 1, 1);
    };
    const UnitCriteria& unit = got.units[row];
    CHECK_NEAR(unit.elpd_loo, with_power(1) - with_power(0), 0.005);
    CHECK_NEAR(unit.elpd_loo + unit.p_loo, with_power(2) - with_power(1), 0.002);
    CHECK_NEAR(unit.p_waic, (with_power(1.01) - 2 * with_power(1) + with_power(0.99)) * 1e4, 0.005);
  }
}

// The ratio 1 / u^0.6 of a uniform u has that Pareto shape. Here u is drawn as the square of one.
TEST(weighted_draws_have_the_k_of_plain_ones) {
  std::vector<double> log_likelihood, weights;
  for (int d = 0; d < 1024; ++d) {
    const double root = (d * 389 % 1024 + 0.5) / 1024;
    log_likelihood.push_back(0.6 * std::log(root * root));
    weights.push_back(2 * root);
  }
  const LeftOut got = leave_out(log_likelihood, weights);
  CHECK_NEAR(got.pareto_k, 0.6, 0.03);
  CHECK_NEAR(got.fitted, -std::log(1.6), 1e-4);
  CHECK_NEAR(got.elpd, std::log(0.4), 0.002);
}

// Each subject's effect has a skewed conditional posterior, whose moments are found by brute force.
TEST(drawn_effects_follow_their_conditional_posteriors) {
  const Visits visits = trial();
  const auto fit = fit_of(kKeys + outcome("y", "count ~ (1 | id)", "poisson") +
                          "[priors]\nbeta = 'normal(1, 0.5)'\nsd = 'lognormal(0, 0.5)'")
                       .fit;
  constexpr int kSubjects = 4, kDraws = 4096, kExact = 256;
  std::vector<double> powers[2][kSubjects];  // exp(-eta) and exp(eta)
  DrawnEffects(*fit, 1).visit(spread_draws(*fit, kDraws), [&](int d, auto effects, int) {
    for (int i = 0; i < kSubjects; ++i) {
      const double eta = value_at(*fit, "beta[y,Intercept]", d) + effects[i];
      powers[0][i].push_back(std::exp(-eta));
      powers[1][i].push_back(std::exp(eta));
    }
  });
  for (int i = 0; i < kSubjects; ++i) {
    const auto log_moment = [&](int power, size_t d) {
      const auto given = [&](double eta) {
        double sum = power * eta;
        for (const Visit& v : std::span(visits).subspan(4 * i, 4)) sum += log_poisson(v.count, eta);
        return sum;
      };
      return log_integral(given, value_at(*fit, "beta[y,Intercept]", d),
                          value_at(*fit, "sd[id,y.Intercept]", d));
    };
    for (const int side : {0, 1}) {
      double exact = 0;
      for (int d = 0; d < kExact; ++d)
        exact += std::exp(log_moment(2 * side - 1, d) - log_moment(0, d)) / kExact;
      CHECK_NEAR(mean_of(powers[side][i]), exact, 4 * sd_of(powers[side][i]) / std::sqrt(kDraws));
    }
  }
}

// Given the point they are, so the variance of their sum is the sum of their variances.
TEST(subjects_effects_are_drawn_independently) {
  const Visits visits = trials(25);
  const std::string text = kKeys + outcome("y", "count ~ (1 + time || id)", "poisson") +
                           "[priors]\nbeta = 'normal(1, 1e-4)'\nsd = 'fixed(0.5)'";
  const auto fit = fit_of(text, table_of(visits)).fit;
  constexpr int kSubjects = 300, kDraws = 1000;
  Draws intercepts(kSubjects, 1, kDraws);
  std::vector<double> sums(kDraws);
  DrawnEffects(*fit, 2).visit(spread_draws(*fit, kDraws), [&](int d, auto effects, int) {
    for (int i = 0; i < kSubjects; ++i) sums[d] += intercepts.of(i)[d] = effects[2 * i];
  });
  double variances = 0;
  for (int i = 0; i < kSubjects; ++i) variances += std::pow(sd_of(intercepts.of(i)), 2);
  CHECK_NEAR(sd_of(sums) / std::sqrt(variances), 1, 0.08);
}

TEST(effects_within_a_subject_are_integrated_out_too) {
  Visits visits = trial();
  for (size_t i = 0; i < visits.size(); ++i) visits[i].rater = i < 4 ? 0 : int(i % 2);
  const auto fit =
      fit_of(kKeys + outcome("y", "count ~ (1 | id/rater)", "poisson"), table_of(visits)).fit;
  const auto expected = [&](int unit, size_t d) {
    const auto given_subject = [&](double level) {
      double total = 0;
      for (const int rater : {0, 1}) {
        const auto given_rater = [&](double eta) {
          double sum = 0;
          for (const Visit& v : std::span(visits).subspan(4 * unit, 4)) {
            sum += v.rater == rater ? log_poisson(v.count, eta) : 0;
          }
          return sum;
        };
        total += log_integral(given_rater, level, value_at(*fit, "sd[id:rater,y.Intercept]", d));
      }
      return total;
    };
    return log_integral(given_subject, value_at(*fit, "beta[y,Intercept]", d),
                        value_at(*fit, "sd[id,y.Intercept]", d));
  };
  check_pointwise(*fit, expected, 0.01);
}

// Those without counts have one active effect, and the whole model has two.
TEST(a_units_likelihood_does_not_depend_on_the_others_in_its_group) {
  std::string csv = "id,n,m\n";
  for (const Visit& v : trial())
    csv += fmt::format("{},{},{}\n", v.id, v.id < 4 ? "" : std::to_string(v.count), int(v.y));
  const auto fit = fit_of("subject = 'id'\n" + outcome("n", "n ~ (1 | id)", "poisson") +
                              outcome("m", "m ~ (1 | id)", "poisson"),
                          Table::from_csv("trial", csv))
                       .fit;
  const UnitModel model = regroup_by_unit(*fit->model, find_units(*fit->model));
  Pointwise pointwise(*fit, model, 1);
  const UnitPoints points(pointwise.points(8, {}));
  const auto first_unit = [&](const std::vector<int32_t>& units) {
    Vector found;
    pointwise.evaluate(points, units, {}, [&](const UnitValues& values) {
      found = values.at_points.col(0);
      return true;
    });
    return found;
  };
  const Vector among_all = first_unit({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  CHECK_NEAR((first_unit({0}) - among_all).cwiseAbs().maxCoeff(), 0, 0.005);
  CHECK_NEAR((first_unit({0, 7}) - among_all).cwiseAbs().maxCoeff(), 0, 1e-4);
}

TEST(effects_that_units_share_are_conditioned_on) {
  const Visits visits = trial();
  const auto fit = fit_of(kKeys + outcome("y", "count ~ (1 | centre)", "poisson")).fit;
  const auto expected = [&](int unit, size_t d) {
    double total = 0;
    for (const Visit& v : std::span(visits).subspan(4 * unit, 4)) {
      total += log_poisson(
          v.count, value_at(*fit, "beta[y,Intercept]", d) + fit->draws().effects.of(v.centre)[d]);
    }
    return total;
  };
  check_pointwise(*fit, expected, 1e-9);

  const auto baskets = fit_of(outcome("y", "count ~ exnex(centre)", "poisson")).fit;
  const auto of_row = [&](int row, size_t d) {
    const std::string theta = fmt::format("theta[y,{}]", visits[row].centre);
    return log_poisson(visits[row].count, value_at(*baskets, theta, d));
  };
  check_pointwise(*baskets, of_row, 1e-9);
}

// With all else fixed, y_i given the others of its group is normal.
TEST(rows_are_left_out_of_their_groups_without_a_subject_key) {
  const Visits visits = trial();
  const auto fit =
      fit_of(outcome("y", "y ~ (1 | id)") +
             "[priors]\nbeta = 'normal(5, 1e-4)'\nsigma = 'fixed(1)'\nsd = 'fixed(1)'");
  const Criteria criteria = model_criteria(*fit.fit, 2, {});
  for (int row = 0; row < 48; row += 5) {
    double others = 5 - visits[row].y;
    for (int k = row / 4 * 4; k < row / 4 * 4 + 4; ++k) others += visits[k].y - 5;
    CHECK_NEAR(criteria.units[row].elpd_loo,
               log_normal(visits[row].y, 5 + others / 4, std::sqrt(1.25)), 0.05);
  }
  CHECK(model_criteria(*fit.fit, 1, {}).units[7].elpd_dic == criteria.units[7].elpd_dic);
}

TEST(a_basket_of_one_row_is_integrated_over_both_components) {
  const int counts[] = {7, 0, 3, 5};
  const auto fit = fit_of(outcome("y", "n ~ exnex(basket)", "poisson") +
                              "[priors]\nnex = 'normal(1, 1.5)'\nex = 'bernoulli(0.3)'",
                          Table::from_csv("trial", "basket,n\nd,7\nb,0\nc,3\na,5\n"))
                       .fit;
  const auto expected = [&](int row, size_t d) {
    const auto given = [&](double theta) { return log_poisson(counts[row], theta); };
    const double pooled =
        log_integral(given, value_at(*fit, "mu[y]", d), value_at(*fit, "tau[y]", d));
    return std::log(0.3 * std::exp(pooled) + 0.7 * std::exp(log_integral(given, 1, 1.5)));
  };
  check_pointwise(*fit, expected, 0.01);
}

TEST(fits_are_ranked_and_differences_are_paired) {
  const NamedFit plain = fit_of(outcome("y", "y ~ dose"));
  NamedFit better = fit_of(outcome("other", "y ~ time", "lognormal"));
  better.fit = std::make_shared<Fit>(load_fit(save_fit(*better.fit, {.keep_data = true}), "fit"));
  const ModelChoice choice = choose({plain, better});
  CHECK(choice.candidates[0].named.name == better.name && choice.warnings.empty());
  const Criteria& a = choice.candidates[1].criteria;
  const Criteria& b = choice.candidates[0].criteria;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 48; ++i) {
    sum += a.units[i].elpd_loo - b.units[i].elpd_loo;
    squares += std::pow(a.units[i].elpd_loo - b.units[i].elpd_loo, 2);
  }
  const UnitSum difference = criterion(a, &UnitCriteria::elpd_loo, &b);
  CHECK_NEAR(difference.estimate, sum, 1e-9);
  CHECK_NEAR(difference.se, std::sqrt(48 * (squares - sum * sum / 48) / 47), 1e-9);
}

TEST(fits_of_different_data_are_refused) {
  const std::string text = kKeys + outcome("y", "y ~ time");
  const NamedFit fit = fit_of(text);
  const auto refit = [&](const Visits& visits) {
    return NamedFit{"other", fit_of(text, table_of(visits)).fit};
  };
  Visits visits = trial();
  std::reverse(visits.begin(), visits.end());
  CHECK(choose({fit, refit(visits)}).candidates.size() == 2);
  visits[5].y += 1e-6;
  CHECK_ERROR(choose({fit, refit(visits)}), "their responses differ");
  visits.pop_back();
  CHECK_ERROR(choose({fit, refit(visits)}), "48 and 47 responses");
  CHECK_ERROR(choose({fit, fit_of(kKeys + outcome("y", "log(y) ~ time"))}), "log(y)", "lognormal");
  CHECK_ERROR(choose({fit, fit_of(outcome("y", "y ~ time"))}), "same `subject` key");
  CHECK_ERROR(choose({fit, fit}), "two of the fits");
  CHECK_ERROR(choose({{"bare", std::make_shared<Fit>(load_fit(save_fit(*fit.fit, {}), "bare"))}}),
              "with its data");
  CHECK(choose({fit_of(outcome("y", "count ~ 1")), fit_of(outcome("y", "count ~ 1", "poisson"))})
            .warnings.size() == 1);
}
