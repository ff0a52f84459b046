// A subject's survival under each association, against brute-force integration.
#include <algorithm>
#include <cmath>
#include <functional>

#include "support/prediction_case.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

// Subject 1 is the one predicted. The others only tell the coefficients apart.
const std::string kRows =
    "id,time,dose,y,years,dead,x\n"
    "1,0,0,1,4.5,1,2\n1,1,1,3,4.5,1,2\n1,2.5,0,2,4.5,1,2\n"
    "2,0,1,3,7,0,1\n2,2,0,2,7,0,1\n2,3.2,0,1,7,0,1\n"
    "3,0,1,2,5,1,0\n3,3,0,1,5,1,0\n3,4.2,1,3,5,1,0\n";

const std::string kPriors = R"toml([priors]
"beta[y,Intercept]" = "fixed(0.2)"
"beta[y,time]" = "fixed(0.3)"
"beta[y,I(time^2)]" = "fixed(-0.02)"
"beta[y,dose]" = "fixed(0.4)"
"beta[d,Intercept]" = "normal(-3, 1e-6)"
shape = "fixed(0.1)"
alpha = "fixed(0.25)"
"sd[id,y.Intercept]" = "fixed(0.6)"
"sd[id,y.time]" = "fixed(0.2)"
cor = "fixed(0.3)"
)toml";

// Subject 1's log mean count, given its effects. It has the dose from time 1 to 2.5.
struct Course {
  double level, trend;

  double deviation(double t) const { return level + trend * t; }
  double value(double t) const {
    return 0.2 + 0.3 * t - 0.02 * t * t + 0.4 * (t >= 1 && t < 2.5) + deviation(t);
  }
  double slope(double t) const { return 0.3 - 0.04 * t + trend; }
  double area(double t) const {
    return (0.2 + level) * t + (0.3 + trend) * t * t / 2 - 0.02 * t * t * t / 3 +
           0.4 * (std::clamp(t, 1.0, 2.5) - 1);
  }
};

using Association = std::function<double(const Course&, double)>;

// To time 6, given the three visits and survival to time 3.
double survival_by_brute_force(const Association& association) {
  double to_landmark = 0, to_horizon = 0;
  for (int i = -12; i <= 12; ++i) {
    for (int j = -12; j <= 12; ++j) {
      const double u = 0.4 * i, v = 0.4 * j;
      const Course course{0.6 * u, 0.2 * (0.3 * u + std::sqrt(0.91) * v)};
      const auto hazard = [&](double t) {
        return std::exp(-3 + 0.1 * t + 0.25 * association(course, t));
      };
      double log_weight = -(u * u + v * v) / 2 - integral(0, 3, 60, hazard);
      for (const auto& [time, count] : {std::pair{0.0, 1}, {1.0, 3}, {2.5, 2}})
        log_weight += count * course.value(time) - std::exp(course.value(time));
      to_landmark += std::exp(log_weight);
      to_horizon += std::exp(log_weight - integral(3, 6, 60, hazard));
    }
  }
  return to_horizon / to_landmark;
}

void check_association(const std::string& term, const Association& association) {
  const Fit fit = few_draws(
      csv_model("subject = 'id'\ntime = 'time'\n" +
                    outcome("y", "d", "y ~ time + I(time^2) + dose + (1 + time | id)", "poisson") +
                    outcome("d", "d", "Surv(years, dead) ~ " + term, "gompertz") + kPriors,
                kRows));
  const Summary got =
      predict_subjects(fit, {.from = 3, .times = {6}, .subjects = {"1"}, .draws = 8192})
          .curves[1]
          .values[0];
  CHECK_NEAR(got.mean, survival_by_brute_force(association), 0.02 * got.sd);
}

}  // namespace

TEST(of_the_trajectory) {
  check_association("value(y)", &Course::value);
  check_association("slope(y)", &Course::slope);
  check_association("area(y)", &Course::area);
  check_association("mean(y)", [](const Course& c, double t) { return std::exp(c.value(t)); });
}

TEST(of_the_random_effects) {
  check_association("deviation(y)", &Course::deviation);
  check_association("effects(y)", [](const Course& c, double) { return c.level + c.trend; });
}

TEST(with_a_lag) {
  check_association("value(y, lag = 1)",
                    [](const Course& c, double t) { return c.value(std::max(t - 1, 0.0)); });
  check_association("area(y, lag = 1)",
                    [](const Course& c, double t) { return c.area(std::max(t - 1, 0.0)); });
}

TEST(in_interactions) {
  check_association("value(y):x", [](const Course& c, double t) { return 2 * c.value(t); });
  check_association("value(y):slope(y)",
                    [](const Course& c, double t) { return c.value(t) * c.slope(t); });
  check_association("value(y):log1p(time)",
                    [](const Course& c, double t) { return c.value(t) * std::log1p(t); });
}
