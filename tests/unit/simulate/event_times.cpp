// Simulated event times against survival functions in closed form.
#include <fmt/core.h>

#include <functional>

#include "numeric/normal.hpp"
#include "simulate/event_times.hpp"
#include "simulate/hazard_table.hpp"
#include "support/simulated.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

using Survival = std::function<double(int subject, double time)>;

constexpr double kEnd = 4;
const std::string kStudy =
    "subjects = 4000\nfollow_up = 4\nvisits = [0, 1, 2, 3]\n[covariates]\nx = 'normal(0, 1)'\n"
    "[parameters]\n";

// S(T) is uniform, and so is a uniform share of S(C) for a censored subject. Kolmogorov's statistic
// passes 1.95 once in a thousand.
void check_survival(const std::vector<double>& time, const std::vector<double>& event,
                    const Survival& survival) {
  Random random(9, 9);
  std::vector<double> u;
  for (int i = 0; i < std::ssize(time); ++i) {
    u.push_back(survival(i, time[i]) * (event[i] == 1 ? 1 : random.uniform()));
  }
  std::sort(u.begin(), u.end());
  const auto n = static_cast<double>(u.size());
  double distance = 0;
  for (int i = 0; i < n; ++i) distance = std::max(distance, std::abs(u[i] - (i + 0.5) / n));
  CHECK_NEAR(distance * std::sqrt(n), 0, 1.95);
  CHECK(average(event) > 0.2);
}

// `survival` takes 0.5 x and the time.
void check_family(const std::string& family, const std::string& keys, const std::string& values,
                  const std::function<double(double, double)>& survival) {
  const Simulated data(outcome("os", "d", "Surv(t, e) ~ x", family, keys),
                       kStudy + "'beta[os,x]' = 0.5\n" + values);
  check_survival(data.numbers("t"), data.numbers("e"),
                 [&](int i, double t) { return survival(0.5 * data.numbers("x")[i], t); });
}

double integral(const std::function<double(double)>& f, double to) {
  constexpr int kSteps = 400;
  double sum = 0;
  for (int k = 0; k < kSteps; ++k) sum += f((k + 0.5) * to / kSteps) * to / kSteps;
  return sum;
}

const std::string kJoint =
    "subject = 'id'\ntime = 'time'\n" + outcome("y", "v", "y ~ time + (1 + time | id)", "gaussian");
const std::string kMarker = "'beta[y]' = [0.2, 0.3]\nsigma = 0.3\nsd = [0.8, 0.4]\ncor = 0.3\n";

}  // namespace

TEST(parametric_families) {
  const std::string intercept = "'beta[os,Intercept]' = -0.7\n";
  check_family("exponential", "", intercept,
               [](double eta, double t) { return std::exp(-std::exp(eta - 0.7) * t); });
  for (const double shape : {0.3, 2.5}) {
    check_family(
        "weibull", "", intercept + "shape = " + std::to_string(shape),
        [&](double eta, double t) { return std::exp(-std::exp(eta - 0.7) * std::pow(t, shape)); });
  }
  check_family("gompertz", "", intercept + "shape = -0.4", [](double eta, double t) {
    return std::exp(std::exp(eta - 0.7) * std::expm1(-0.4 * t) / 0.4);
  });
  check_family("lognormal", "", intercept + "sigma = 1.3",
               [](double eta, double t) { return normal_cdf((eta - 0.7 - std::log(t)) / 1.3); });
  check_family("loglogistic", "", intercept + "sigma = 0.6", [](double eta, double t) {
    return 1 / (1 + std::exp((std::log(t) - eta + 0.7) / 0.6));
  });
}

TEST(piecewise_and_spline_baselines) {
  check_family("piecewise", "cuts = [1, 2]", "log_hazard = [-2, 0, -1]", [](double eta, double t) {
    return std::exp(-std::min(t, 1.0) * std::exp(eta - 2) -
                    std::clamp(t - 1, 0.0, 1.0) * std::exp(eta) -
                    std::max(t - 2, 0.0) * std::exp(eta - 1));
  });
  // Without inner knots, cubic B-splines are Bernstein's polynomials.
  check_family("spline", "cuts = []", "log_hazard = [-2, 1, -3, 0.5]", [](double eta, double t) {
    return std::exp(-integral(
        [&](double s) {
          const double p = s / kEnd, q = 1 - p;
          return std::exp(eta - 2 * q * q * q + 3 * p * q * q - 9 * p * p * q + 0.5 * p * p * p);
        },
        t));
  });
}

TEST(cure) {
  check_family("exponential", "cure = '~ 1'",
               "'beta[os,Intercept]' = 0\n'beta[os.cure]' = 'logit(0.3)'",
               [](double eta, double t) { return 0.3 + 0.7 * std::exp(-std::exp(eta) * t); });
}

TEST(hazards_follow_each_subjects_marker_and_visits_stop_at_death) {
  const Simulated data(kJoint + outcome("os", "p", "Surv(t, e) ~ value(y) + slope(y)", "weibull"),
                       kStudy + kMarker + "'beta[os]' = -2\nalpha = [0.8, -0.5]\nshape = 2");
  const std::vector<double>& effects = data.simulation.truth.subject_effects;
  const std::vector<double>& death = data.numbers("t", 1);
  check_survival(death, data.numbers("e", 1), [&](size_t i, double t) {
    const double level = 0.2 + effects[2 * i], slope = 0.3 + effects[2 * i + 1];
    return std::exp(-integral(
        [&](double s) { return 2 * s * std::exp(-2 + 0.8 * (level + slope * s) - 0.5 * slope); },
        t));
  });
  std::vector<int> visits(death.size());
  for (const double id : data.numbers("id")) ++visits[static_cast<size_t>(id) - 1];
  for (size_t i = 0; i < death.size(); ++i)
    CHECK(visits[i] == std::min(4.0, std::floor(death[i]) + 1));
}

TEST(competing_events_share_their_columns) {
  const Simulated data("subject = 'id'\ncompeting = ['a', 'b']\n" +
                           outcome("a", "d", "Surv(t, s == 'dead') ~ 1", "exponential") +
                           outcome("b", "d", "Surv(t, s == 'moved') ~ 1", "exponential"),
                       kStudy + "beta = ['log(0.3)', 'log(0.1)']");
  std::vector<double> any, dead;
  for (const std::string& status : data.labels("s")) {
    any.push_back(status != "censored");
    if (status != "censored") dead.push_back(status == "dead");
  }
  check_survival(data.numbers("t"), any, [](int, double t) { return std::exp(-0.4 * t); });
  CHECK_NEAR(average(dead), 0.75, 0.025);
}

TEST(recurrent_events_are_a_poisson_process) {
  const Simulated data("subject = 'id'\n" + outcome("r", "d", "Surv(a, b, e) ~ 1", "weibull"),
                       "recurrent = 'r'\n" + kStudy + "beta = 'log(0.25)'\nshape = 2");
  std::vector<double> counts(4000), squares;
  for (size_t row = 0; row < data.numbers("e").size(); ++row) {
    counts[static_cast<size_t>(data.numbers("id")[row]) - 1] += data.numbers("e")[row];
    if (data.numbers("a")[row] > 0) CHECK(data.numbers("a")[row] == data.numbers("b")[row - 1]);
  }
  for (const double count : counts) squares.push_back((count - 4) * (count - 4));
  CHECK_NEAR(average(counts), 4, 0.11);
  CHECK_NEAR(average(squares), 4, 0.35);
}

TEST(intervals_lie_between_visits) {
  const Simulated data(outcome("os", "d", "Interval(l, u) ~ 1", "exponential"),
                       kStudy + "beta = -1");
  std::vector<double> in_second;
  for (size_t i = 0; i < data.numbers("l").size(); ++i) {
    const double lower = data.numbers("l")[i], upper = data.numbers("u")[i];
    CHECK(std::isnan(upper) ? lower == 3 : upper == lower + 1);
    in_second.push_back(upper == 2);
  }
  CHECK_NEAR(average(in_second), std::exp(-std::exp(-1)) - std::exp(-2 * std::exp(-1)), 0.022);
}

TEST(late_entry_favours_the_cured) {
  std::string rows = "a,b,e\n0,1000,1\n";
  for (int i = 0; i < 4000; ++i) rows += "2,1000,0\n";
  const Table table = Table::from_csv("d", rows);
  const Simulated data(outcome("os", "d", "Surv(a, b, e) ~ 1", "exponential", "cure = '~ 1'"),
                       "[parameters]\nbeta = 0", {&table, 1});
  CHECK_NEAR(average(data.numbers("e")), 1 / (1 + std::exp(2)), 0.017);
}

TEST(inversion_is_exact_from_tiny_levels_to_overflowing_hazards) {
  const Table table = Table::from_csv("d", "t,e\n1,1\n2,0\n");
  const Model model(Spec::from_text(outcome("os", "d", "Surv(t, e) ~ 1", "gompertz")), {&table, 1});
  const Hazard hazard(*model.structure(), model.data(), 0, 1000);
  for (const double shape : {-0.01, 0.5, 30.0}) {
    Random random(1, 0);
    const Truth truth = complete_truth(*model.structure(), 2, {-1, shape}, random);
    for (const double from : {0.0, 0.25}) {
      for (const double level : {1e-6, 0.3, 20.0}) {
        const Stretch stretch{0, from, 1000};
        const double time = invert_hazard(hazard, {&stretch, 1}, {&level, 1}, truth.unknowns())[0];
        const double exact = std::log1p(shape * level * std::exp(1 - shape * from)) / shape;
        CHECK_NEAR(time, from + exact, 1e-8 * exact + 1e-15);
      }
    }
  }
}

// Rows of 100 different lengths; every third enters late, and stretches may start within a row.
TEST(a_table_finds_the_times_that_inversion_does) {
  struct Case {
    std::string family, keys;
    std::vector<double> values;
    double tolerance;  // in the probability of survival
  };
  std::string csv = "t,e\n";
  std::vector<Stretch> rows;
  for (int row = 0; row < 100; ++row) {
    csv += fmt::format("{},{}\n", 1 + 0.03 * row, row % 2);
    rows.push_back({row, row % 3 == 0 ? 0.4 : 0, 1 + 0.03 * row});
  }
  const Table table = Table::from_csv("d", csv);
  for (const Case& c :
       {Case{"gompertz", "", {-1, 0.7}, 1e-9},
        Case{"piecewise", "cuts = [1, 2]\nsmooth = 'none'", {-1, 0, -2}, 1e-6},
        Case{"weibull", "", {-0.5, 0.6}, 2e-3}, Case{"lognormal", "", {0.3, 0.6}, 2e-3}}) {
    const Model model(Spec::from_text(outcome("os", "d", "Surv(t, e) ~ 1", c.family, c.keys)),
                      {&table, 1});
    const Hazard hazard(*model.structure(), model.data(), 0, 4);
    Random random(1, 0);
    const Truth truth = complete_truth(*model.structure(), 100, c.values, random);
    const std::optional<HazardTable> made =
        HazardTable::accurate_at(hazard, rows, truth.unknowns());
    CHECK(made.has_value());
    for (const double delay : {0.0, 0.3}) {
      std::vector<Stretch> stretches = rows;
      std::vector<double> levels;
      for (Stretch& stretch : stretches) {
        stretch.from += delay;
        levels.push_back(random.exponential());
      }
      const std::vector<double> times =
          made->invert(made->cells(truth.unknowns()), stretches, levels);
      for (size_t k = 0; k < times.size(); ++k) stretches[k].to = std::min(rows[k].to, times[k]);
      const std::vector<double> reached =
          evaluate_terms(hazard.cumulative(stretches), truth.unknowns());
      std::vector<double> errors;
      for (size_t k = 0; k < times.size(); ++k) {
        const double gap = std::exp(-levels[k]) - std::exp(-reached[k]);
        errors.push_back(std::isinf(times[k]) ? std::max(gap, 0.0) : std::abs(gap));
      }
      CHECK_NEAR(average(errors), 0, c.tolerance);
    }
  }
}
