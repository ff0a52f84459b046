// Each association with each baseline, against brute-force integration of its definition.
#include "model/event/hazard.hpp"
#include "support/baselines.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

constexpr double kLast = 5;

// Subject 4 has no visits. Subject 2's dose and site change, and its first visit is after time 0.
const std::string kEvents =
    "id,start,stop,dead,arm,moved\n1,0,3,1,0,0\n2,0,5,0,1,0\n3,0.3,2,1,1,0\n4,0,1.4,0,0,1\n";
const double kStart[] = {0, 0, 0.3, 0}, kStop[] = {3, 5, 2, 1.4}, kArm[] = {0, 1, 1, 0};
const bool kDead[] = {true, false, true, false};
const std::string kVisits =
    "id,time,y,z,n,dose,site\n"
    "1,0,1.2,0,0,1,a\n1,1,1.9,1,2,1,a\n1,2.6,2.1,1,3,1,a\n"
    "2,0.5,0.4,0,1,2,a\n2,1.7,0.2,0,0,0,b\n2,3.2,1.1,1,0,3,a\n2,4.5,1.6,0,4,3,a\n"
    "3,0,2.2,1,1,0,b\n3,1.5,3.1,1,5,0,b\n";
const std::string kAllVisited = kVisits + "4,0,1,0,0,1,b\n";
const std::vector<double> kBreaks = {0.6, 1, 1.6, 1.7, 2, 2.3, 2.5, 2.6, 3.2, 3.8};

std::string marker(const std::string& name, const std::string& right,
                   const std::string& family = "gaussian", const std::string& more = "") {
  return "[[outcome]]\nname = '" + name + "'\ndata = 'visits'\nformula = '" + name + " ~ " + right +
         "'\nfamily = '" + family + "'\n" + more + "\n";
}

const std::string kLine = marker("y", "time + (1 + time | id)");

EventCase joint(const std::string& markers, const std::string& right, const std::string& family,
                const std::string& visits = kVisits, const std::string& more = "") {
  return {kSubjectAndTime + markers +
              event_outcome("Surv(start, stop, dead) ~ " + right, family, cuts_key(family) + more),
          kEvents, visits};
}

double b(const EventCase& c, int i, const std::string& effect) {
  return c["b[id," + std::to_string(i + 1) + "," + effect + "]"];
}

// A subject's own coefficient: fixed plus random.
double own(const EventCase& c, int i, const std::string& outcome, const std::string& column) {
  return c["beta[" + outcome + "," + column + "]"] + b(c, i, outcome + "." + column);
}

Curve line(const EventCase& c, int i) {
  return [level = own(c, i, "y", "Intercept"), slope = own(c, i, "y", "time")](double t) {
    return level + slope * t;
  };
}

Curve times(double factor, const Curve& f) {
  return [=](double t) { return factor * f(t); };
}

// `associations` gives what a subject's associations add to the log hazard.
using Associations = std::function<Curve(const EventCase&, int)>;

void check_family(const EventCase& c, const std::string& family, const Associations& associations) {
  const Curve baseline = log_baseline(c, family, kLast);
  const std::vector<double> found = c.by_subject();
  for (int i = 0; i < 4; ++i) {
    const Curve added = associations(c, i);
    const Curve h = [&](double t) { return baseline(t) + added(t); };
    const double cumulative = -spell(h, kStart[i], kStop[i], false, kBreaks);
    CHECK_NEAR(found[i], (kDead[i] ? h(kStop[i]) : 0) - cumulative, 1e-6 * cumulative);
  }
}

void check(const std::string& markers, const std::string& right, const Associations& associations,
           const std::string& visits = kVisits, const std::string& priors = "") {
  for (const std::string& family : kProportional) {
    const std::string shape = family == "weibull" ? "shape = 'fixed(0.5)'\n" : "";
    check_family(joint(markers, right, family, visits, "[priors]\n" + shape + priors), family,
                 associations);
  }
}

double expit(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

TEST(value_with_a_subject_who_has_no_visits) {
  check(kLine, "value(y)",
        [](const EventCase& c, int i) { return times(c["alpha[e,value(y)]"], line(c, i)); });
}

TEST(a_steep_trajectory_with_any_weibull_shape) {
  for (const std::string shape : {"0.45", "0.5", "0.6", "1.3", "4"}) {
    for (const std::string alpha : {"-1.5", "1.5"}) {
      const std::string priors = "[priors]\nshape = 'fixed(" + shape + ")'\nalpha = 'fixed(" +
                                 alpha + ")'\n'beta[y,time]' = 'fixed(0.6)'";
      check_family(
          joint(kLine, "value(y)", "weibull", kVisits, priors), "weibull",
          [](const EventCase& c, int i) { return times(c["alpha[e,value(y)]"], line(c, i)); });
    }
  }
}

TEST(straight_trajectories_take_one_row_per_interval) {
  const Likelihood sheets = joint(kLine, "arm + value(y)", "piecewise").sheets();
  CHECK(sheets.sheets.size() == 2 && sheets.sheets[1].rows() == 3 + 3 + 2 + 2);
}

TEST(slope_area_deviation_and_effects) {
  check(kLine, "slope(y)", [](const EventCase& c, int i) -> Curve {
    return [value = c["alpha[e,slope(y)]"] * own(c, i, "y", "time")](double) { return value; };
  });
  check(kLine, "area(y)", [](const EventCase& c, int i) {
    return times(c["alpha[e,area(y)]"], [y = line(c, i)](double t) { return t * y(t / 2); });
  });
  check(kLine, "deviation(y)", [](const EventCase& c, int i) {
    return times(c["alpha[e,deviation(y)]"],
                 [level = b(c, i, "y.Intercept"), slope = b(c, i, "y.time")](double t) {
                   return level + slope * t;
                 });
  });
  check(kLine, "effects(y) + effects(y):arm", [](const EventCase& c, int i) -> Curve {
    double sum = 0;
    for (const std::string effect : {"Intercept", "time"}) {
      const std::string name = "alpha[e,effects(y)." + effect;
      sum += (c[name + "]"] + c[name + ":arm]"] * kArm[i]) * b(c, i, "y." + effect);
    }
    return [sum](double) { return sum; };
  });
}

TEST(a_marker_constant_at_two_has_area_six_at_time_three) {
  const EventCase c =
      joint(marker("y", "1"), "area(y)", "exponential", kVisits,
            "[priors]\n'beta[y]' = 'fixed(2)'\n'beta[e]' = 'fixed(0)'\nalpha = 'fixed(1)'");
  const Hazard hazard(*c.model().structure(), c.model().data(), 1, 3);
  CHECK_NEAR(evaluate_terms(hazard.log_hazard({{0}, {3}}), c.unknowns())[0], 6, 1e-14);
  CHECK_NEAR(c.by_subject()[0], 6 - std::expm1(6) / 2, 1e-11);
}

TEST(lags_look_back_to_time_zero_at_most) {
  check(kLine, "value(y, lag = 0.6) + area(y, lag = 1.6)", [](const EventCase& c, int i) -> Curve {
    return [y = line(c, i), value = c["alpha[e,value(y,lag=0.6)]"],
            area = c["alpha[e,area(y,lag=1.6)]"]](double t) {
      const double until = std::max(t - 1.6, 0.0);
      return value * y(std::max(t - 0.6, 0.0)) + area * until * y(until / 2);
    };
  });
}

TEST(associations_interact_with_covariates_time_and_each_other) {
  check(kLine, "value(y) + value(y):arm", [](const EventCase& c, int i) {
    return times(c["alpha[e,value(y)]"] + c["alpha[e,value(y):arm]"] * kArm[i], line(c, i));
  });
  check(kLine, "value(y):time", [](const EventCase& c, int i) {
    return times(c["alpha[e,value(y):time]"], [y = line(c, i)](double t) { return t * y(t); });
  });
  check(kLine, "value(y):I(1 * (time > 2))", [](const EventCase& c, int i) {
    return times(c["alpha[e,value(y):I(1*(time>2))]"],
                 [y = line(c, i)](double t) { return (t > 2) * y(t); });
  });
  check(kLine, "value(y):slope(y)", [](const EventCase& c, int i) {
    return times(c["alpha[e,value(y):slope(y)]"] * own(c, i, "y", "time"), line(c, i));
  });
}

TEST(spline_trajectories) {
  const std::string markers =
      marker("y", "bs(time, knots = 2, Boundary.knots = c(0, 5)) + (1 | id)");
  const auto curve = [](const EventCase& c, int i) -> Curve {
    std::vector<double> beta;
    for (const std::string k : {"1", "2", "3", "4"}) beta.push_back(c["beta[y,bs(time)" + k + "]"]);
    return [beta, sum = own(c, i, "y", "Intercept")](double t) {
      static const std::vector<double> knots{0, 0, 0, 0, 2, 5, 5, 5, 5};
      double value = sum;
      for (int k = 0; k < 4; ++k) value += beta[k] * b_spline(knots, k + 1, 3, t);
      return value;
    };
  };
  const auto value_and_slope = [](double value, double slope, const Curve& y) -> Curve {
    return [=](double t) {
      const double h = t < 1 ? 1e-6 : -1e-6;
      return value * y(t) + slope * (4 * y(t + h) - 3 * y(t) - y(t + 2 * h)) / (2 * h);
    };
  };
  // The marker falls by 0.5, rises by 2 and falls again.
  const auto mild = [&](const EventCase& c, int i) {
    return value_and_slope(1.2, 0.4, curve(c, i));
  };
  check(markers, "value(y) + slope(y)", mild, kVisits, R"toml(
    "alpha[e,value(y)]" = "fixed(1.2)"
    "alpha[e,slope(y)]" = "fixed(0.4)"
    "beta[y,bs(time)1]" = "fixed(-1)"
    "beta[y,bs(time)2]" = "fixed(1)"
    "beta[y,bs(time)3]" = "fixed(2)"
    "beta[y,bs(time)4]" = "fixed(1)")toml");
  // At the least-squares coefficients of these few visits, the log hazard swings by about 11.
  check(markers, "value(y) + slope(y)", [&](const EventCase& c, int i) {
    return value_and_slope(c["alpha[e,value(y)]"], c["alpha[e,slope(y)]"], curve(c, i));
  });
  check(markers, "area(y)", [&](const EventCase& c, int i) {
    return times(c["alpha[e,area(y)]"], [y = curve(c, i)](double t) {
      const auto simpson = [&](double a, double b) {
        return (b - a) * (y(a) + 4 * y((a + b) / 2) + y(b)) / 6;
      };
      return simpson(0, std::min(t, 2.0)) + simpson(std::min(t, 2.0), t);
    });
  });
}

TEST(a_trajectory_in_the_root_of_time) {
  check(marker("y", "sqrt(time) + (1 | id)"), "value(y, lag = 0.6) + area(y)",
        [](const EventCase& c, int i) -> Curve {
          return [level = own(c, i, "y", "Intercept"), beta = c["beta[y,sqrt(time)]"],
                  value = c["alpha[e,value(y,lag=0.6)]"], area = c["alpha[e,area(y)]"]](double t) {
            return value * (level + beta * std::sqrt(std::max(t - 0.6, 0.0))) +
                   area * t * (level + beta * std::sqrt(t) * 2 / 3);
          };
        });
}

TEST(means_are_on_the_response_scale_zeros_included) {
  const std::string markers =
      marker("z", "time + (1 | id)", "binomial") +
      marker("n", "time + (1 | id)", "poisson", "zero_inflation = '~ time'");
  check(markers, "mean(z):arm + mean(n)", [](const EventCase& c, int i) -> Curve {
    return [z = own(c, i, "z", "Intercept"), z_slope = c["beta[z,time]"],
            n = own(c, i, "n", "Intercept"), n_slope = c["beta[n,time]"],
            zero = c["beta[n.zero,Intercept]"], zero_slope = c["beta[n.zero,time]"],
            of_z = c["alpha[e,mean(z):arm]"] * kArm[i], of_n = c["alpha[e,mean(n)]"]](double t) {
      return of_z * expit(z + z_slope * t) +
             of_n * expit(-zero - zero_slope * t) * std::exp(n + n_slope * t);
    };
  });
}

TEST(several_markers_without_their_offsets) {
  const std::string markers = kLine + marker("z", "time + (1 | id)", "binomial") +
                              marker("n", "time + offset(dose) + (1 | id)", "poisson");
  check(markers, "value(y) + value(z) + value(n)", [](const EventCase& c, int i) -> Curve {
    double level = 0, slope = c["alpha[e,value(y)]"] * b(c, i, "y.time");
    for (const std::string name : {"y", "z", "n"}) {
      level += c["alpha[e,value(" + name + ")]"] * own(c, i, name, "Intercept");
      slope += c["alpha[e,value(" + name + ")]"] * c["beta[" + name + ",time]"];
    }
    return [=](double t) { return level + slope * t; };
  });
}

TEST(a_markers_covariates_and_clusters_hold_from_visit_to_visit) {
  const std::string markers = marker("y", "dose + (1 | id) + (1 | site)");
  const auto steps = [](const EventCase& c, int i) {
    const auto level = [&](double dose, const std::string& site) {
      return own(c, i, "y", "Intercept") + c["beta[y,dose]"] * dose +
             c["b[site," + site + ",y.Intercept]"];
    };
    if (i == 1) return std::array{level(2, "a"), level(0, "b"), level(3, "a")};
    const double only = level(i == 2 ? 0 : 1, i == 0 ? "a" : "b");
    return std::array{only, only, only};
  };
  check(
      markers, "value(y, lag = 0.6) + area(y)",
      [&](const EventCase& c, int i) -> Curve {
        return [y = steps(c, i), value = c["alpha[e,value(y,lag=0.6)]"],
                area = c["alpha[e,area(y)]"]](double t) {
          return value * y[(t >= 2.3) + (t >= 3.8)] +
                 area * (y[0] * t + (y[1] - y[0]) * std::max(t - 1.7, 0.0) +
                         (y[2] - y[1]) * std::max(t - 3.2, 0.0));
        };
      },
      kAllVisited);
}

TEST(an_accelerated_family_takes_effects) {
  for (const std::string family : {"lognormal", "loglogistic"}) {
    const EventCase c = joint(marker("y", "(1 | id)"), "effects(y)", family);
    for (int i = 0; i < 4; ++i) {
      const double eta =
          c["beta[e,Intercept]"] + c["alpha[e,effects(y).Intercept]"] * b(c, i, "y.Intercept");
      CHECK_NEAR(
          c.by_subject()[i],
          spell(accelerated_log_hazard(family, eta, c["sigma[e]"]), kStart[i], kStop[i], kDead[i]),
          1e-7);
    }
  }
}

TEST(a_terminal_event_shares_the_frailty_of_recurrent_ones) {
  const std::string recurrent =
      "[[outcome]]\nname = 'r'\ndata = 'visits'\nformula = 'Surv(a, b, d) ~ (1 | id)'\nfamily = "
      "'exponential'\n";
  const EventCase c = joint(recurrent, "effects(r)", "weibull",
                            "id,a,b,d\n1,0,1,1\n1,1,2,1\n1,2,3,0\n2,0,5,0\n3,0.3,2,1\n4,0,1.4,0\n");
  CHECK_NEAR(c.by_subject(0)[0],
             2 * own(c, 0, "r", "Intercept") - 3 * std::exp(own(c, 0, "r", "Intercept")), 1e-13);
  check_family(c, "weibull", [](const EventCase& at, int i) -> Curve {
    return [value = at["alpha[e,effects(r).Intercept]"] * b(at, i, "r.Intercept")](double) {
      return value;
    };
  });
}

TEST(competing_events_each_have_their_own_hazard) {
  const EventCase c("competing = ['m', 'e']\n" + kSubjectAndTime + kLine +
                        event_outcome("Surv(start, stop, moved) ~ 1", "exponential", "", "m") +
                        event_outcome("Surv(start, stop, dead) ~ value(y)", "exponential"),
                    kEvents, kVisits);
  CHECK_NEAR(c.total(1), c["beta[m,Intercept]"] - 11.1 * std::exp(c["beta[m,Intercept]"]), 1e-13);
  check_family(c, "exponential", [](const EventCase& at, int i) {
    return times(at["alpha[e,value(y)]"], line(at, i));
  });
}

TEST(interval_censoring_with_cure_and_a_marker) {
  const EventCase c(
      kSubjectAndTime + kLine +
          event_outcome("Interval(start, stop) ~ value(y)", "weibull", "cure = '~ 1'"),
      kEvents, kVisits);
  const Curve baseline = log_baseline(c, "weibull", kLast);
  for (int i = 0; i < 4; ++i) {
    const Curve pull = times(c["alpha[e,value(y)]"], line(c, i));
    const auto survival = [&](double to) {
      return std::exp(spell([&](double t) { return baseline(t) + pull(t); }, 0, to, false));
    };
    CHECK_NEAR(
        c.by_subject()[i],
        std::log(expit(-c["beta[e.cure,Intercept]"]) * (survival(kStart[i]) - survival(kStop[i]))),
        1e-6);
  }
}
