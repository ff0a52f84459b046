// The log prior against textbook densities times a numerical Jacobian, and its gradient against
// finite differences.
#include <functional>

#include "model/prior/walk.hpp"
#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

using Point = std::vector<double>;

// A plain prior: the numbers that it is a density of, and its log.
struct Plain {
  std::vector<double> numbers;
  double log_density = 0;

  void add(double x, double log_p) {
    numbers.push_back(x);
    log_density += log_p;
  }
  void normal(double x, double mean, double sd) { add(x, log_normal(x, mean, sd)); }
  void half_normal(double x, double sd) { add(x, std::log(2) + log_normal(x, 0, sd)); }
  void gamma(double x, double a, double b) {
    add(x, a * std::log(b) - std::lgamma(a) + (a - 1) * std::log(x) - b * x);
  }
  void inv_gamma(double x, double a, double b) {
    add(x, a * std::log(b) - std::lgamma(a) - (a + 1) * std::log(x) - b / x);
  }
  void student(double x, double df, double location, double scale) {
    add(x, std::lgamma((df + 1) / 2) - std::lgamma(df / 2) -
               std::log(scale * std::sqrt(df * M_PI)) -
               (df + 1) / 2 * std::log(1 + std::pow((x - location) / scale, 2) / df));
  }
  void divide(double probability) { log_density -= std::log(probability); }
};

double phi(double z) { return 0.5 * std::erfc(-z / std::sqrt(2)); }

double log_abs_determinant(std::vector<Point> a) {
  double total = 0;
  for (size_t j = 0; j < a.size(); ++j) {
    for (size_t i = j + 1; i < a.size(); ++i)
      if (std::abs(a[i][j]) > std::abs(a[j][j])) std::swap(a[i], a[j]);
    total += std::log(std::abs(a[j][j]));
    for (size_t i = j + 1; i < a.size(); ++i)
      for (size_t k = a.size(); k-- > j;) a[i][k] -= a[i][j] / a[j][j] * a[j][k];
  }
  return total;
}

constexpr double kStep = 1e-5;

Point moved(Point point, size_t i, double by) {
  point[i] += by;
  return point;
}

// The gradient of the log prior plus a linear function of all that the likelihood reads.
void check_gradient(const Model& model, const Point& point) {
  const ParameterMap& map = model.parameter_map();
  const int d = map.subject_covariance().size();
  Natural weights = map.make_natural();
  weights.coefficients = wiggle(weights.coefficients.size(), 1);
  for (int i = 0; i < d * d; ++i)
    weights.precision[i] = 0.1 * std::cos(i / d + i % d + (i / d) * (i % d));
  weights.log_det_precision = 0.7;
  const auto objective = [&](const Point& at) {
    const Evaluation e(model, at);
    double total = e.log_prior + weights.log_det_precision * e.natural.log_det_precision;
    for (int i = 0; i < map.coefficient_count(); ++i)
      total += weights.coefficients[i] * e.natural.coefficients[i];
    for (int i = 0; i < d * d; ++i) total += weights.precision[i] * e.natural.precision[i];
    return total;
  };
  Natural natural = Evaluation(model, point).natural;
  Natural adjoint = weights;
  Point gradient(point.size(), 1.0);
  map.backward(point, natural, adjoint, gradient);
  for (size_t i = 0; i < point.size(); ++i) {
    const double slope =
        (objective(moved(point, i, kStep)) - objective(moved(point, i, -kStep))) / (2 * kStep);
    CHECK_NEAR(gradient[i] - 1, slope, 1e-6 * (1 + std::abs(slope)));
  }
}

using Describe = std::function<void(const Evaluation&, std::span<const double> u, Plain&)>;

void check_prior(const std::string& text, const Describe& describe, double tolerance = 1e-7) {
  const Model model = model_of(text);
  const ParameterMap& map = model.parameter_map();
  const auto plain = [&](const Point& at) {
    Plain result;
    describe(Evaluation(model, at), std::span(at).subspan(map.free_count()), result);
    return result;
  };
  for (const double phase : {0.0, 2.0}) {
    const Point point = wiggle(map.size(), 0.6, phase);
    CHECK(plain(point).numbers.size() == point.size());
    std::vector<Point> jacobian;
    for (size_t i = 0; i < point.size(); ++i) {
      Point row = plain(moved(point, i, kStep)).numbers;
      const Point below = plain(moved(point, i, -kStep)).numbers;
      for (size_t k = 0; k < row.size(); ++k) row[k] = (row[k] - below[k]) / (2 * kStep);
      jacobian.push_back(row);
    }
    CHECK_NEAR(Evaluation(model, point).log_prior,
               plain(point).log_density + log_abs_determinant(jacobian), tolerance);
    check_gradient(model, point);
  }
}

const std::string kThreeEffects = kKeys + outcome("y", "y ~ 0 + time + (1 + time | id)") +
                                  outcome("f", "flag ~ 0 + (1 | id)", "binomial") +
                                  "[priors]\nbeta = 'fixed(1)'\nsigma = 'fixed(1)'\n";
const std::string kEffects[] = {"y.Intercept", "y.time", "f.Intercept"};

double sd_of(const Evaluation& e, int i) { return e["sd[id," + kEffects[i] + "]"]; }
double cor_of(const Evaluation& e, int i, int j) {
  return e["cor[id," + kEffects[i] + "," + kEffects[j] + "]"];
}
double determinant(double a, double b, double c) {
  return 1 + 2 * a * b * c - a * a - b * b - c * c;
}

const std::string kOrdinal = outcome("g", "grade ~ dose", "ordinal");

}  // namespace

TEST(every_density_of_a_positive_parameter) {
  const std::pair<std::string, std::function<void(double, Plain&)>> cases[] = {
      {"half_normal(2)", [](double x, Plain& p) { p.half_normal(x, 2); }},
      {"exponential(3)", [](double x, Plain& p) { p.gamma(x, 1, 3); }},
      {"gamma(2.5, 3)", [](double x, Plain& p) { p.gamma(x, 2.5, 3); }},
      {"gamma(400, 300)", [](double x, Plain& p) { p.gamma(x, 400, 300); }},
      {"inv_gamma(2.5, 3)", [](double x, Plain& p) { p.inv_gamma(x, 2.5, 3); }},
      {"pc(0.5, 0.01)", [](double x, Plain& p) { p.gamma(x, 1, std::log(100) / 0.5); }},
      {"lognormal(1, 2)",
       [](double x, Plain& p) { p.add(x, log_normal(std::log(x), 1, 2) - std::log(x)); }},
      {"normal(1, 2)", [](double x, Plain& p) { p.normal(x, 1, 2), p.divide(phi(0.5)); }},
      {"half_student(3, 2)", [](double x, Plain& p) { p.student(x, 3, 0, 2), p.divide(0.5); }},
      {"student(1, 2, 2)", [](double x, Plain& p) { p.student(x, 1, 2, 2), p.divide(0.75); }}};
  for (const auto& one : cases) {
    const std::string start = outcome("y", "y ~ 1 + (1 | id)") + "[priors]\nbeta = 'fixed(5)'\n";
    check_prior(start + fmt::format("sigma = '{0}'\nvar = '{0}'", one.first),
                [&](const Evaluation& e, auto, Plain& p) {
                  one.second(e["sigma[y]"], p);
                  one.second(std::pow(e["sd[id,y.Intercept]"], 2), p);
                });
    check_prior(start + fmt::format("sigma2 = '{0}'\nsd = '{0}'", one.first),
                [&](const Evaluation& e, auto, Plain& p) {
                  one.second(std::pow(e["sigma[y]"], 2), p);
                  one.second(e["sd[id,y.Intercept]"], p);
                });
  }
}

TEST(a_users_priors_are_on_the_coefficients_as_reported) {
  check_prior(outcome("y", "y ~ time + dose + arm") + R"toml([priors]
                sigma = "fixed(2)"
                beta = "normal(1, 3)"
                "beta[y,time]" = "gamma(2, 3)"
                "beta[y, arm=old]" = "student(4, 1, 0.01)")toml",
              [](const Evaluation& e, auto, Plain& p) {
                CHECK(e["sigma[y]"] == 2 && e["beta[y,time]"] > 0);
                p.normal(e["beta[y,Intercept]"], 1, 3);
                p.normal(e["beta[y,dose]"], 1, 3);
                p.gamma(e["beta[y,time]"], 2, 3);
                p.student(e["beta[y,arm=old]"], 4, 1, 0.01);
              });
}

TEST(default_priors_follow_the_data_and_sit_at_the_means) {
  double dose = 0, dose2 = 0, y = 0;
  for (const Visit& v : trial()) dose += v.dose / 48, dose2 += v.dose * v.dose / 48, y += v.y / 48;
  const std::string text = outcome("y", "y ~ dose") + "[priors]\nsigma = 'fixed(1)'";
  const double scale = model_of(text).structure()->outcomes[0].predictors[0].scale;
  check_prior(text, [&](const Evaluation& e, auto, Plain& p) {
    p.normal(e["beta[y,dose]"], 0, 2.5 * scale / std::sqrt(dose2 - dose * dose));
    p.normal(e["beta[y,Intercept]"] + dose * e["beta[y,dose]"], y, 2.5 * scale);
  });
}

TEST(lkj) {
  // The integrals of 1 and of the determinant over 3 x 3 correlation matrices.
  for (const auto& one : {std::pair{1, M_PI * M_PI / 2}, {2, 3 * M_PI * M_PI / 16}})
    check_prior(kThreeEffects + fmt::format("sd = 'half_normal(2)'\ncor = 'lkj({})'", one.first),
                [&](const Evaluation& e, auto, Plain& p) {
                  for (int i = 0; i < 3; ++i) p.half_normal(sd_of(e, i), 2);
                  const double a = cor_of(e, 0, 1), b = cor_of(e, 0, 2), c = cor_of(e, 1, 2);
                  p.add(a, (one.first - 1) * std::log(determinant(a, b, c)));
                  p.add(b, 0);
                  p.add(c, -std::log(one.second));
                });
}

TEST(inverse_wishart) {
  check_prior(kThreeEffects + "'cov[id]' = 'inv_wishart(5, c(1, 2, 3))'",
              [](const Evaluation& e, auto, Plain& p) {
                const double r[] = {cor_of(e, 1, 2), cor_of(e, 0, 2), cor_of(e, 0, 1)};
                const double det = determinant(r[0], r[1], r[2]);
                p.log_density = 2.5 * std::log(6.0 / 8) - 1.5 * std::log(M_PI) -
                                std::log(std::tgamma(2.5) * std::tgamma(1.5)) - 4.5 * std::log(det);
                for (int i = 0; i < 3; ++i) {
                  const double variance = std::pow(sd_of(e, i), 2);
                  const double precision = (1 - r[i] * r[i]) / det / variance;
                  p.add(variance, -4.5 * std::log(variance) - (i + 1) * precision / 2);
                  p.add(r[i] * sd_of(e, (i + 1) % 3) * sd_of(e, (i + 2) % 3), 0);
                }
              });
}

TEST(inverse_wishart_applies_to_each_block) {
  check_prior(
      outcome("y", "y ~ 1 + (1 + time || id)") +
          "[priors]\nbeta = 'fixed(1)'\nsigma = 'fixed(1)'\ncov = 'inv_wishart(5, c(1, 2))'",
      [](const Evaluation& e, auto, Plain& p) {
        for (int i = 0; i < 2; ++i) p.inv_gamma(std::pow(sd_of(e, i), 2), 2.5, (i + 1) / 2.0);
      });
}

TEST(fixed_correlations_and_the_precision_matrix) {
  const std::string text = kThreeEffects + R"toml(sd = "half_normal(2)"
      cor = "fixed(0.3)"
      "cor[id,f.Intercept,y.time]" = "fixed(-0.6)")toml";
  check_prior(text, [](const Evaluation& e, auto, Plain& p) {
    for (int i = 0; i < 3; ++i) p.half_normal(sd_of(e, i), 2);
  });
  const Evaluation e(model_of(text), wiggle(3, 1));
  const double r[3][3] = {{1, 0.3, 0.3}, {0.3, 1, -0.6}, {0.3, -0.6, 1}};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      double product = 0;
      for (int k = 0; k < 3; ++k)
        product += e.natural.precision[3 * i + k] * r[k][j] * sd_of(e, k) * sd_of(e, j);
      CHECK_NEAR(product, i == j, 1e-12);
    }
  }
  CHECK_NEAR(
      e.natural.log_det_precision,
      -std::log(determinant(0.3, 0.3, -0.6) * std::pow(sd_of(e, 0) * sd_of(e, 1) * sd_of(e, 2), 2)),
      1e-12);
}

TEST(clusters) {
  check_prior(kKeys + outcome("y", "y ~ 1 + (1 | id) + (1 + time | centre) + (1 | rater)") + R"toml(
                [priors]
                beta = "fixed(1)"
                sigma = "fixed(1)"
                sd = "half_normal(2)"
                cor = "lkj(1)")toml",
              [](const Evaluation& e, std::span<const double> u, Plain& p) {
                const double a = e["sd[centre,y.Intercept]"], b = e["sd[centre,y.time]"];
                const double r = e["cor[centre,y.Intercept,y.time]"];
                for (const double sd : {e["sd[id,y.Intercept]"], a, b, e["sd[rater,y.Intercept]"]})
                  p.half_normal(sd, 2);
                p.add(r, std::log(0.5));
                for (int j = 0; j < 3; ++j) {
                  p.normal(u[2 * j], 0, a);
                  p.normal(u[2 * j + 1], r * b / a * u[2 * j], b * std::sqrt(1 - r * r));
                }
                for (int j = 6; j < 11; ++j) p.normal(u[j], 0, e["sd[rater,y.Intercept]"]);
              });
}

TEST(ordered_cuts) {
  const std::string start = kOrdinal + "[priors]\nbeta = 'normal(0, 1)'\n";
  const auto cuts = [](const Evaluation& e, Plain& p) {
    p.normal(e["beta[g,dose]"], 0, 1);
    CHECK(e["cut[g,1]"] < e["cut[g,2]"] && e["cut[g,2]"] < e["cut[g,3]"]);
    return std::array{e["cut[g,1]"], e["cut[g,2]"], e["cut[g,3]"]};
  };
  check_prior(start + "cut = 'normal(1, 4)'", [&](const Evaluation& e, auto, Plain& p) {
    for (const double cut : cuts(e, p)) p.normal(cut, 1, 4);
    p.divide(1.0 / 6);
  });
  check_prior(start + "cut = 'half_normal(4)'", [&](const Evaluation& e, auto, Plain& p) {
    for (const double cut : cuts(e, p)) p.half_normal(cut, 4);
    p.divide(1.0 / 6);
  });
  // The rest need a numerical constant.
  check_prior(
      start + "cut = 'normal(1, 4)'\n'cut[g,2]' = 'fixed(0)'",
      [&](const Evaluation& e, auto, Plain& p) {
        const auto c = cuts(e, p);
        p.normal(c[0], 1, 4), p.normal(c[2], 1, 4), p.divide(phi(-0.25) * phi(0.25));
      },
      2e-5);
  check_prior(
      start + "cut = 'normal(1, 4)'\n'cut[g,3]' = 'fixed(2)'",
      [&](const Evaluation& e, auto, Plain& p) {
        const auto c = cuts(e, p);
        p.normal(c[0], 1, 4), p.normal(c[1], 1, 4), p.divide(std::pow(phi(0.25), 2) / 2);
      },
      2e-5);
  check_prior(
      start +
          "'cut[g,1]' = 'fixed(-40)'\n'cut[g,2]' = 'normal(1, 3)'\n'cut[g,3]' = 'normal(-1, 4)'",
      [&](const Evaluation& e, auto, Plain& p) {
        const auto c = cuts(e, p);
        p.normal(c[1], 1, 3), p.normal(c[2], -1, 4), p.divide(phi(-2.0 / 5));
      },
      2e-5);
}

TEST(default_cuts_are_centred) {
  double dose = 0;
  for (const Visit& v : trial()) dose += v.dose / 48;
  check_prior(kOrdinal + "[priors]\nbeta = 'normal(0, 1)'",
              [&](const Evaluation& e, auto, Plain& p) {
                p.normal(e["beta[g,dose]"], 0, 1);
                for (int k = 1; k <= 3; ++k)
                  p.normal(e[fmt::format("cut[g,{}]", k)] - dose * e["beta[g,dose]"], 0, 5);
                p.divide(1.0 / 6);
              });
}

TEST(random_walks) {
  for (const int order : {1, 2})
    check_prior(
        kKeys +
            outcome("d", "Surv(years, dead) ~ dose + strata(arm)", "piecewise",
                    fmt::format("cuts = [3, 4, 5]\nsmooth = 'rw{}'", order)) +
            "[priors]\nbeta = 'normal(0, 1)'\nlog_hazard = 'normal(-2, 3)'\n"
            "smooth_sd = 'half_normal(2)'",
        [&](const Evaluation& e, auto, Plain& p) {
          p.normal(e["beta[d,dose]"], 0, 1);
          p.half_normal(e["smooth_sd[d]"], 2);
          for (const char* arm : {"new", "old"}) {
            const auto h = [&](int k) { return e[fmt::format("log_hazard[d,arm={},{}]", arm, k)]; };
            for (int k = 1; k <= order; ++k) p.normal(h(k), -2, 3);
            for (int k = order + 1; k <= 4; ++k)
              p.normal(h(k), order == 1 ? h(k - 1) : 2 * h(k - 1) - h(k - 2), e["smooth_sd[d]"]);
          }
        });
}

TEST(a_walks_reference_variance) {
  // The diagonals of the structure matrices' pseudo-inverses, for three values.
  CHECK_NEAR(reference_variance(3, 1), std::cbrt(5.0 * 2 * 5) / 9, 1e-14);
  CHECK_NEAR(reference_variance(3, 2), std::cbrt(1.0 * 4 * 1) / 36, 1e-14);
}

TEST(gradients_of_a_large_model_under_default_priors) {
  const Model model = model_of(
      kKeys + outcome("c", "count ~ time + (1 + time | id) + (1 + time | centre)", "negbinomial") +
      outcome("y", "y ~ time * arm + (1 + ns(time, 2) | id)") +
      outcome("d", "Surv(years, dead) ~ dose + value(c) + strata(arm)", "weibull"));
  check_gradient(model, wiggle(model.parameter_map().size(), 0.5));
}

TEST(a_covariance_differentiates_without_its_prior) {
  const Model model = model_of(kThreeEffects + "cov = 'inv_wishart(5, 1)'");
  const Covariance& covariance = model.parameter_map().subject_covariance();
  const Point weights{1, 2, 3, 2, -1, 4, 3, 4, 0.5};
  Point precision(9), scratch(covariance.scratch_size()), gradient(6);
  const auto objective = [&](const Point& x) {
    double total = 0.3 * covariance.precision(x, precision, scratch);
    for (int i = 0; i < 9; ++i) total += weights[i] * precision[i];
    return total;
  };
  const Point x = wiggle(6, 0.5);
  objective(x);
  covariance.backward(x, weights, 0.3, scratch, gradient);
  CHECK(covariance.coordinates().size() == 6);
  for (size_t i = 0; i < 6; ++i)
    CHECK_NEAR(gradient[i],
               (objective(moved(x, i, kStep)) - objective(moved(x, i, -kStep))) / (2 * kStep),
               1e-6 * (1 + std::abs(gradient[i])));
}
