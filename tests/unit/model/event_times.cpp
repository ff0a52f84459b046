// Each baseline with each kind of censoring, against brute-force integration of its definition.
#include "model/event/hazard.hpp"
#include "support/baselines.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

constexpr double kLast = 5;
const std::vector<std::string> kFamilies = {"exponential", "weibull",   "gompertz",   "piecewise",
                                            "spline",      "lognormal", "loglogistic"};

const std::string kEvents =
    "id,start,stop,dead,x,g,lo,hi\n"
    "1,0,0.7,1,0.5,a,,0.7\n"
    "2,0.4,0.6,0,-1,b,0.6,\n"
    "3,0.2,2.5,1,2,a,0.5,3\n"
    "4,1.5,5,0,0,b,2,2\n"
    "5,0,4,1,1,b,0,5\n";
const double kStart[] = {0, 0.4, 0.2, 1.5, 0}, kStop[] = {0.7, 0.6, 2.5, 5, 4};
const double kX[] = {0.5, -1, 2, 0, 1};
const bool kDead[] = {true, false, true, false, true};
const char* const kStratum[] = {"g=a", "g=b", "g=a", "g=b", "g=b"};

EventCase fit(const std::string& formula, const std::string& family, const std::string& more = "",
              const std::string& events = kEvents) {
  return {kSubjectAndTime + event_outcome(formula, family, cuts_key(family) + more), events};
}

Curve log_hazard(const EventCase& c, const std::string& family, double eta,
                 const std::string& stratum = "") {
  if (family == "lognormal" || family == "loglogistic") {
    eta += c["beta[e,Intercept]"] + (stratum == "g=b" ? c["beta[e,strata(g)=b]"] : 0);
    return accelerated_log_hazard(family, eta,
                                  c[stratum.empty() ? "sigma[e]" : "sigma[e," + stratum + "]"]);
  }
  return [=, baseline = log_baseline(c, family, kLast, stratum)](double t) {
    return baseline(t) + eta;
  };
}

double survival(const Curve& log_hazard, double t) {
  return std::exp(spell(log_hazard, 0, t, false, kCuts));
}
double expit(double x) { return 1 / (1 + std::exp(-x)); }

void check_subjects(const EventCase& c, const std::function<double(int)>& expected) {
  const std::vector<double> found = c.by_subject();
  for (int i = 0; i < std::ssize(found); ++i) CHECK_NEAR(found[i], expected(i), 1e-6);
}

// The probability or density of each row of Interval(lo, hi), where a share is cured.
double interval_likelihood(const Curve& h, int i, double cured) {
  const auto s = [&](double t) { return cured + (1 - cured) * survival(h, t); };
  const double all[] = {1 - s(0.7), s(0.6), s(0.5) - s(3), (s(2) - cured) * std::exp(h(2)),
                        1 - s(5)};
  return std::log(all[i]);
}

}  // namespace

TEST(right_censoring_with_a_frailty_and_an_offset) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Surv(stop, dead) ~ x + offset(x / 4) + (1 | id)", family);
    check_subjects(c, [&](int i) {
      const double frailty = c["b[id," + std::to_string(i + 1) + ",e.Intercept]"];
      return spell(log_hazard(c, family, (c["beta[e,x]"] + 0.25) * kX[i] + frailty), 0, kStop[i],
                   kDead[i], kCuts);
    });
  }
}

TEST(delayed_entry_with_strata) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Surv(start, stop, dead) ~ x + strata(g)", family);
    check_subjects(c, [&](int i) {
      return spell(log_hazard(c, family, c["beta[e,x]"] * kX[i], kStratum[i]), kStart[i], kStop[i],
                   kDead[i], kCuts);
    });
  }
}

TEST(left_and_interval_censoring) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Interval(lo, hi) ~ x", family);
    check_subjects(c, [&](int i) {
      return interval_likelihood(log_hazard(c, family, c["beta[e,x]"] * kX[i]), i, 0);
    });
  }
}

TEST(cure_with_interval_censoring) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Interval(lo, hi) ~ 1", family, "cure = '~ x'");
    check_subjects(c, [&](int i) {
      const double cured = expit(c["beta[e.cure,Intercept]"] + c["beta[e.cure,x]"] * kX[i]);
      return interval_likelihood(log_hazard(c, family, 0), i, cured);
    });
  }
}

TEST(cure_with_delayed_entry_conditions_on_survival_to_entry) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Surv(start, stop, dead) ~ x", family, "cure = '~ 1'");
    const double p = expit(c["beta[e.cure,Intercept]"]);
    check_subjects(c, [&](int i) {
      const Curve h = log_hazard(c, family, c["beta[e,x]"] * kX[i]);
      const double uncured = (1 - p) * survival(h, kStop[i]);
      return std::log((kDead[i] ? uncured * std::exp(h(kStop[i])) : p + uncured) /
                      (p + (1 - p) * survival(h, kStart[i])));
    });
  }
}

TEST(with_cure_a_subjects_rows_form_one_term) {
  const EventCase c = fit("Surv(start, stop, dead) ~ x", "exponential", "cure = '~ 1'",
                          "id,start,stop,dead,x\n1,1,2,0,1\n1,2,4,0,0\n2,0,1,0,0\n2,1,3,1,1\n");
  const double p = expit(c["beta[e.cure,Intercept]"]);
  const double low = std::exp(c["beta[e,Intercept]"]), high = low * std::exp(c["beta[e,x]"]);
  CHECK_NEAR(
      c.by_subject()[0],
      std::log((p + (1 - p) * std::exp(-2 * high - 2 * low)) / (p + (1 - p) * std::exp(-high))),
      1e-12);
  CHECK_NEAR(c.by_subject()[1], std::log((1 - p) * high) - low - 2 * high, 1e-12);
}

TEST(entry_and_exit_inside_one_interval_are_exposed_between_them) {
  const EventCase c = fit("Surv(start, stop, dead) ~ 1", "piecewise");
  CHECK_NEAR(c.by_subject()[1], -0.2 * std::exp(c["log_hazard[e,1]"]), 1e-15);
}

TEST(splitting_a_row_changes_neither_likelihood_nor_priors) {
  std::string split = kEvents;
  split.replace(split.find("3,0.2,2.5"), 9, "3,0.2,1.3,0,2,a,,\n3,1.3,2.5");
  for (const std::string& family : kFamilies) {
    for (const std::string more : {"", "cure = '~ x'"}) {
      const EventCase whole = fit("Surv(start, stop, dead) ~ x", family, more);
      const EventCase parts = fit("Surv(start, stop, dead) ~ x", family, more, split);
      CHECK_NEAR(parts.total(), whole.total(), family == "spline" ? 1e-6 : 1e-12);
      CHECK_NEAR(parts.log_prior(), whole.log_prior(), 1e-12);
    }
  }
}

TEST(effects_may_change_with_time) {
  const std::pair<std::string, std::function<double(double, double)>> terms[] = {
      {"time", [](double t, double) { return t; }},
      {"I(time>1.8)", [](double t, double) { return t > 1.8; }},
      {"I(time>x)", [](double t, double x) { return t > x; }},
      {"I(time^2)", [](double t, double) { return t * t; }},
      {"sqrt(time)", [](double t, double) { return std::sqrt(t); }},
      {"log(time)", [](double t, double) { return std::log(t); }}};
  for (const std::string& family : kProportional) {
    for (const auto& term : terms) {
      const EventCase c = fit("Surv(start, stop, dead) ~ x:I(1 * " + term.first + ")", family);
      const double beta = c["beta[e,x:I(1*" + term.first + ")]"];
      const Curve baseline = log_baseline(c, family, kLast);
      check_subjects(c, [&](int i) {
        const Curve h = [&](double t) {
          return baseline(t) + beta * kX[i] * term.second(t, kX[i]);
        };
        return spell(h, kStart[i], kStop[i], kDead[i], {0.5, 1, 1.8, 2, 2.5});
      });
    }
  }
}

TEST(sigma_may_have_a_predictor) {
  for (const std::string family : {"lognormal", "loglogistic"}) {
    const EventCase c = fit("Surv(stop, dead) ~ 1", family, "sigma = '~ x'");
    check_subjects(c, [&](int i) {
      const double sigma = std::exp(c["beta[e.sigma,Intercept]"] + c["beta[e.sigma,x]"] * kX[i]);
      return spell(accelerated_log_hazard(family, c["beta[e,Intercept]"], sigma), 0, kStop[i],
                   kDead[i]);
    });
  }
}

TEST(lognormal_events_are_gaussian_rows) {
  const Likelihood sheets = fit("Surv(stop, dead) ~ x", "lognormal").sheets();
  CHECK(sheets.gaussian.size() == 1 && sheets.gaussian[0].owner.size() == 3);
  CHECK(sheets.sheets.size() == 1 && sheets.sheets[0].rows() == 2);
}

TEST(an_event_at_zero_falls_in_the_first_interval) {
  const EventCase c = fit("Surv(t, d) ~ 1", "piecewise", "", "id,t,d\n1,0,1\n2,0,0\n3,0.5,0\n");
  CHECK_NEAR(c.by_subject()[0], c["log_hazard[e,1]"], 1e-15);
  CHECK(c.by_subject()[1] == 0);
}

TEST(repeated_spells_each_start_at_zero) {
  const EventCase c = fit("Surv(t, d) ~ (1 | id)", "exponential", "repeated = true",
                          "id,t,d\n1,2,1\n1,3,0\n2,1,1\n");
  const double eta = c["beta[e,Intercept]"] + c["b[id,1,e.Intercept]"];
  CHECK_NEAR(c.by_subject()[0], eta - 5 * std::exp(eta), 1e-13);
}

TEST(default_cuts_are_at_quantiles_or_the_presets_equal_steps) {
  std::string events = "t,d\n";
  for (int t = 1; t <= 45; ++t) events += std::to_string(t) + (t <= 32 ? ",1\n" : ",0\n");
  const std::string outcome = event_outcome("Surv(t, d) ~ 1", "piecewise");
  const auto cuts = [](const EventCase& c) {
    return c.model().structure()->outcomes[0].event->baseline.cuts;
  };
  const EventCase usual(outcome, events);
  CHECK(cuts(usual) == std::vector{8.5, 16.5, 24.5} && usual.has("smooth_sd[e]"));
  const EventCase preset("default_priors = 'inlajoint'\n" + outcome, events);
  CHECK(cuts(preset).size() == 14 && cuts(preset)[0] == 3 && cuts(preset)[13] == 42);
}

TEST(defaults_do_not_depend_on_the_unit_of_time) {
  std::string years = "t,d,x\n", days = years;
  for (int i = 1; i <= 40; ++i) {
    const std::string rest = "," + std::to_string(i % 4 > 0) + "," + std::to_string(i % 7) + "\n";
    years += std::to_string(i) + rest;
    days += std::to_string(365 * i) + rest;
  }
  for (const std::string& family : kFamilies) {
    const std::string toml = event_outcome("Surv(t, d) ~ x", family);
    const EventCase in_years(toml, years), in_days(toml, days);
    CHECK_NEAR(in_days.total() + 30 * std::log(365), in_years.total(), 1e-9);
    CHECK_NEAR(in_days.log_prior(), in_years.log_prior(), 1e-9);
  }
}

TEST(hazards_are_there_for_any_times) {
  for (const std::string& family : kFamilies) {
    const EventCase c = fit("Surv(stop, dead) ~ x", family);
    const Hazard hazard(*c.model().structure(), c.model().data(), 0, 9);
    const std::vector<Stretch> stretches{{2, 0, 0}, {2, 0, 1.2}, {2, 1.2, 9}, {0, 6, 7}};
    const std::vector<double> cumulative =
        evaluate_terms(hazard.cumulative(stretches), c.unknowns());
    for (size_t k = 0; k < stretches.size(); ++k) {
      const auto [row, from, to] = stretches[k];
      const Curve h = log_hazard(c, family, c["beta[e,x]"] * kX[row]);
      CHECK_NEAR(cumulative[k], -spell(h, from, to, false, {1, 2.5, kLast}), 1e-6 * cumulative[k]);
      if (to > 0)
        CHECK_NEAR(evaluate_terms(hazard.log_hazard({{row}, {to}}), c.unknowns())[0], h(to), 1e-12);
    }
    CHECK(evaluate_terms(hazard.cumulative(std::span(stretches).first(1)), c.unknowns())[0] == 0);
  }
}
