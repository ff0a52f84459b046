// Whole models: their likelihood against plain sums, their names, invariances and refusals.
#include <algorithm>
#include <functional>

#include "support/small_model.hpp"
#include "support/test.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

// A model at an irregular point, with irregular subject effects.
struct State : Evaluation {
  explicit State(const Model& at)
      : Evaluation(at, wiggle(at.parameter_map().size(), 0.3)),
        model(at),
        point(wiggle(at.parameter_map().size(), 0.3)),
        effects(wiggle(at.likelihood().subjects * at.parameter_map().subject_covariance().size(),
                       0.4)) {}

  std::span<const double> shared() const {
    return std::span(point).subspan(model.parameter_map().free_count());
  }
  template <class Level>
  double b(const char* group, const Level& level, const char* effect) const {
    const RandomEffect found =
        model.random_effects().find(fmt::format("b[{},{},{}]", group, level, effect)).value();
    return found.shared ? shared()[found.index] : effects[found.index];
  }
  double log_likelihood() const {
    const Unknowns unknowns{natural.coefficients, shared(), effects,
                            model.parameter_map().subject_covariance().size()};
    double total = 0;
    for (const double term : tenon::log_likelihood(model.likelihood(), unknowns)) total += term;
    return total;
  }

  const Model& model;
  std::vector<double> point;
  std::vector<double> effects;
};

void check_rows(const Model& model, const std::function<double(const State&, const Visit&)>& row) {
  const State state(model);
  double total = 0;
  for (const Visit& visit : trial()) total += row(state, visit);
  CHECK_NEAR(state.log_likelihood(), total, 1e-9);
}

double expit(double x) { return 1 / (1 + std::exp(-x)); }
double log_poisson(int y, double eta) { return y * eta - std::exp(eta) - std::lgamma(y + 1); }

Model on_csv(const std::string& text, const std::string& csv) {
  return model_of(text, Table::from_csv("trial", csv));
}

const std::string kJoint =
    kKeys + outcome("y", "y ~ time + dose + (1 + time | id) + (1 | centre)") +
    outcome("d", "Surv(years, dead) ~ dose + value(y) + slope(y)", "weibull");

}  // namespace

TEST(outcomes_share_subjects_and_crossed_clusters) {
  const Model model = model_of(
      kKeys +
      outcome("c", "count ~ time + offset(log(dose / 40)) + (1 | id) + (1 | rater)", "poisson") +
      outcome("y", "y ~ time * arm + (1 + time | id) + (1 + time | rater)"));
  check_rows(model, [](const State& s, const Visit& v) {
    const double eta = s["beta[c,Intercept]"] + s["beta[c,time]"] * v.time + std::log(v.dose / 40) +
                       s.b("id", v.id, "c.Intercept") + s.b("rater", v.rater, "c.Intercept");
    const double old = v.arm == "old";
    const double level = s["beta[y,Intercept]"] + old * s["beta[y,arm=old]"] +
                         s.b("id", v.id, "y.Intercept") + s.b("rater", v.rater, "y.Intercept");
    const double slope = s["beta[y,time]"] + old * s["beta[y,time:arm=old]"] +
                         s.b("id", v.id, "y.time") + s.b("rater", v.rater, "y.time");
    return log_poisson(v.count, eta) + log_normal(v.y, level + slope * v.time, s["sigma[y]"]);
  });
  CHECK(model.random_effects().count() == 12 * 3 + 5 * 3);
  CHECK(model.random_effects().at(4).name == "b[id,2,y.Intercept]");
  CHECK(!model.random_effects().find("b[id,13,y.time]"));

  // The Poisson effect comes last, in the precision matrix too.
  CHECK(model.random_effects().find("b[id,1,c.Intercept]")->index == 2);
  const Model apart = model_of("correlate = false\n" + model.structure()->spec.text);
  const State state(apart);
  CHECK_NEAR(state.natural.precision[8], std::pow(state["sd[id,c.Intercept]"], -2), 1e-12);
  CHECK(state.natural.precision[2] == 0 && state.natural.precision[1] != 0);
}

TEST(second_predictors) {
  check_rows(
      model_of(outcome("c", "count ~ 1", "poisson", "zero_inflation = '~ time + (1 | id)'") +
               outcome("y", "y ~ 1", "gaussian", "sigma = '~ arm'")),
      [](const State& s, const Visit& v) {
        const double zero = expit(s["beta[c.zero,Intercept]"] + s["beta[c.zero,time]"] * v.time +
                                  s.b("id", v.id, "c.zero.Intercept"));
        const double log_sigma =
            s["beta[y.sigma,Intercept]"] + (v.arm == "old") * s["beta[y.sigma,arm=old]"];
        return std::log((v.count == 0) * zero +
                        (1 - zero) * std::exp(log_poisson(v.count, s["beta[c,Intercept]"]))) +
               log_normal(v.y, s["beta[y,Intercept]"], std::exp(log_sigma));
      });
}

TEST(responses) {
  check_rows(model_of(outcome("g", "grade ~ dose", "ordinal")), [](const State& s, const Visit& v) {
    const auto below = [&](int k) {
      if (k == 0 || k == 4) return k / 4.0;
      return expit(s[fmt::format("cut[g,{}]", k)] - s["beta[g,dose]"] * v.dose);
    };
    return std::log(below(v.grade) - below(v.grade - 1));
  });
  check_rows(model_of(outcome("s", "cbind(grade, 5 - grade) ~ 1", "binomial")),
             [](const State& s, const Visit& v) {
               const double p = expit(s["beta[s,Intercept]"]);
               return std::log(120 / std::tgamma(v.grade + 1) / std::tgamma(6 - v.grade) *
                               std::pow(p, v.grade) * std::pow(1 - p, 5 - v.grade));
             });
  check_rows(model_of(outcome("s", "cbind(grade, 5 - grade) ~ 1", "binomial", "censor_below = 2")),
             [](const State& s, const Visit& v) {
               const double p = expit(s["beta[s,Intercept]"]);
               const auto mass = [&](int k) {
                 return 120 / std::tgamma(k + 1) / std::tgamma(6 - k) * std::pow(p, k) *
                        std::pow(1 - p, 5 - k);
               };
               return std::log(v.grade > 2 ? mass(v.grade) : mass(0) + mass(1) + mass(2));
             });
  check_rows(model_of(outcome("y", "log(y) ~ 1", "gaussian", "censor_below = 5")),
             [](const State& s, const Visit& v) {
               if (v.y > 5) return log_normal(std::log(v.y), s["beta[y,Intercept]"], s["sigma[y]"]);
               const double z = (std::log(5) - s["beta[y,Intercept]"]) / s["sigma[y]"];
               return std::log(0.5 * std::erfc(-z / std::sqrt(2)));
             });
  const Model text = model_of(outcome("a", "arm ~ 1", "binomial"));
  check_rows(text, [](const State& s, const Visit& v) {
    return std::log(expit(v.arm == "old" ? s["beta[a,Intercept]"] : -s["beta[a,Intercept]"]));
  });
  CHECK(text.notes().back().find("\"old\" is success") != std::string::npos);
}

TEST(a_baskets_effect_replaces_the_intercept) {
  check_rows(model_of(outcome("y", "y ~ exnex(centre) + arm")), [](const State& s, const Visit& v) {
    return log_normal(v.y, s.effects[v.centre] + (v.arm == "old") * s["beta[y,arm=old]"],
                      s["sigma[y]"]);
  });
}

TEST(names_and_blocks) {
  CHECK(names_of(model_of(kJoint)) ==
        "beta[y,Intercept] beta[y,time] beta[y,dose] beta[d,Intercept] beta[d,dose] "
        "alpha[d,value(y)] alpha[d,slope(y)] sigma[y] shape[d] sd[id,y.Intercept] sd[id,y.time] "
        "cor[id,y.Intercept,y.time] sd[centre,y.Intercept]");
  const auto correlations = [](const std::string& first, const std::string& top = "") {
    const std::string names = names_of(
        model_of(top + outcome("y", "y ~ " + first) + outcome("c", "count ~ (1 | id)", "poisson")));
    return names.substr(std::min(names.find("cor["), names.size()));
  };
  CHECK(correlations("(1 | id)") == "cor[id,y.Intercept,c.Intercept]");
  CHECK(correlations("(time || id)").empty());
  CHECK(correlations("(1 | id) + (0 + time | id)").empty());
  CHECK(correlations("(time | id)", "correlate = false\n") == "cor[id,y.Intercept,y.time]");
  CHECK(correlations("(1 | id) + (0 + time + dose | id)") == "cor[id,y.time,y.dose]");
}

TEST(what_plays_the_subjects) {
  const auto subjects = [](const std::string& text) {
    return model_of(text).likelihood().subjects;
  };
  CHECK(subjects(outcome("y", "y ~ 1")) == 48);
  CHECK(subjects(kKeys + outcome("y", "y ~ 1")) == 12);
  CHECK(subjects(kKeys + outcome("y", "y ~ (1 | centre) + (1 | rater)")) == 5);
  CHECK(subjects(outcome("y", "y ~ (1 | rater)") + outcome("c", "count ~ 1", "poisson")) == 5 + 48);
  const Model nested = model_of(kKeys + outcome("y", "y ~ (1 | centre/id)"));
  CHECK(nested.structure()->subjects == Subjects::key &&
        nested.parameter_map().shared_count() == 3);
  check_rows(nested, [](const State& s, const Visit& v) {
    const double mean = s["beta[y,Intercept]"] + s.b("centre", v.centre, "y.Intercept") +
                        s.b("centre:id", fmt::format("{}:{}", v.centre, v.id), "y.Intercept");
    return log_normal(v.y, mean, s["sigma[y]"]);
  });
}

TEST(shuffling_rows_changes_no_digit) {
  std::vector<Visit> shuffled;
  for (int i = 0; i < 48; ++i) shuffled.push_back(trial()[(29 * i + 7) % 48]);
  for (const std::string& text :
       {kJoint, outcome("y", "y ~ ns(time, 2) + (1 | rater) + (1 | id)")}) {
    const Model a = model_of(text), b = model_of(text, table_of(shuffled));
    CHECK(State(a).values == State(b).values && State(a).log_prior == State(b).log_prior);
    CHECK(State(a).log_likelihood() == State(b).log_likelihood());
    CHECK(a.structure()->fingerprints.data == b.structure()->fingerprints.data);
  }
}

TEST(default_priors_and_coordinates_do_not_depend_on_units) {
  std::vector<Visit> other = trial();
  for (Visit& v : other) v.time *= 365, v.years *= 365, v.dose /= 1000, v.y *= 50;
  const std::string smooth =
      kKeys + outcome("y", "y ~ 0 + arm + time + (1 + time | id)") +
      outcome("d", "Surv(years, dead) ~ dose + area(y) + effects(y)", "spline");
  for (const std::string& text : {kJoint, smooth}) {
    const Model a = model_of(text), b = model_of(text, table_of(other));
    std::vector<double> x = wiggle(a.parameter_map().free_count(), 0.5);
    x.resize(a.parameter_map().size());
    const Evaluation first(a, x), second(b, x);
    // The density of three clusters' effects has the response's units.
    CHECK_NEAR(first.log_prior - second.log_prior, text == kJoint ? 3 * std::log(50) : 0, 1e-8);
    CHECK_NEAR(second["sd[id,y.time]"] * 365 / 50, first["sd[id,y.time]"], 1e-9);
    CHECK_NEAR(second["beta[y,time]"] * 365 / 50, first["beta[y,time]"], 1e-9);
    if (text != kJoint) {
      CHECK_NEAR(second["alpha[d,area(y)]"] * 365 * 50, first["alpha[d,area(y)]"], 1e-9);
      CHECK_NEAR(second["log_hazard[d,2]"] + std::log(365), first["log_hazard[d,2]"], 1e-8);
      continue;
    }
    CHECK_NEAR(second["alpha[d,slope(y)]"] * 50 / 365, first["alpha[d,slope(y)]"], 1e-9);
    CHECK_NEAR(second["beta[d,Intercept]"] + second["shape[d]"] * std::log(365),
               first["beta[d,Intercept]"], 1e-8);
  }
}

TEST(fingerprints_say_what_differs) {
  const auto differences = [](const Model& a, const Model& b) {
    const Fingerprints &x = a.structure()->fingerprints, &y = b.structure()->fingerprints;
    return std::string(x.data != y.data ? "d" : "") + (x.likelihood != y.likelihood ? "l" : "") +
           (x.priors != y.priors ? "p" : "");
  };
  const auto text = [](const char* link, const char* prior) {
    return outcome("f", "flag ~ time + arm + (1 | id)", "binomial", link) +
           fmt::format("[priors]\nsd = 'half_normal(1)'\nbeta = '{}'", prior);
  };
  const Model model = model_of(text("", "normal(0, 1)"));
  std::vector<Visit> other = trial();
  other[5].flag ^= 1;
  const Table table = table_of(trial());
  CHECK(differences(model, model_of(text("link = 'logit'", "normal(0,1)"))).empty());
  CHECK(differences(model, Model(*model.structure(), std::span(&table, 1))).empty());
  CHECK(differences(model, model_of(text("", "normal(0, 1)"), table_of(other))) == "d");
  CHECK(differences(model, model_of(text("link = 'probit'", "normal(0, 1)"))) == "l");
  CHECK(differences(model, model_of(text("", "normal(0, 1.0000001)"))) == "p");
}

TEST(a_structure_binds_to_new_tables) {
  const Model whole =
      model_of(kKeys + outcome("y", "scale(y) ~ ns(time, 2) + arm + (1 | id) + (1 | centre)"));
  const auto rebuilt = [&](const std::function<bool(const Visit&)>& keep) {
    std::vector<Visit> visits = trial();
    std::erase_if(visits, std::not_fn(keep));
    const Table table = table_of(visits);
    return Model(*whole.structure(), std::span(&table, 1));
  };
  const auto at_start = [](const Model& model) {
    const std::vector<double>& point = model.parameter_map().initial_point();
    const Evaluation e(model, point);
    return log_likelihood(
        model.likelihood(),
        {e.natural.coefficients, std::span(point).subspan(model.parameter_map().free_count())});
  };
  // One subject has one arm, one centre and a part of the range of times.
  const Model one = rebuilt([](const Visit& v) { return v.id == 3; });
  CHECK(names_of(one) == names_of(whole) && one.parameter_map().shared_count() == 1);
  CHECK(one.structure()->fingerprints.priors == whole.structure()->fingerprints.priors);
  CHECK_NEAR(at_start(one)[0], at_start(whole)[2], 1e-12);

  const Model baskets = model_of(outcome("f", "flag ~ exnex(centre)", "binomial"));
  const Table fewer = Table::from_csv("trial", "centre,flag\n2,1\n");
  const Table unknown = Table::from_csv("trial", "centre,flag\n7,1\n");
  CHECK(Model(*baskets.structure(), std::span(&fewer, 1)).data().owners[0][0] == 2);
  CHECK_ERROR(Model(*baskets.structure(), std::span(&unknown, 1)), "no such basket");
}

TEST(degenerate_data_start_at_a_finite_density) {
  const std::string cases[][4] = {
      {"y ~ 1", "gaussian", "", "y\n3\n"},
      {"y ~ x + (x | g)", "gaussian", "", "y,x,g\n3,1,a\n3,2,b\n3,4,b\n"},
      {"y ~ x + (1 | g)", "gaussian", "", "y,x,g\n1,1,a\n2,2,b\n4,4,c\n"},
      {"y ~ 0", "student", "", "y\n1\n2\n"},
      {"y ~ x", "binomial", "", "y,x\n0,1\n0,2\n1,3\n1,4\n"},
      {"y ~ x + (1 | x)", "binomial", "link = 'cloglog'", "y,x\n1,1\n1,2\n"},
      {"cbind(y, x) ~ (1 | g)", "betabinomial", "", "y,x,g\n0,0,a\n1,2,b\n"},
      {"y ~ x + offset(x)", "poisson", "", "y,x\n0,1\n0,2\n"},
      {"y ~ x + (1 | x)", "gamma", "hurdle = '~ x'", "y,x\n0,1\n0,2\n"},
      {"y ~ offset(x)", "lognormal", "hurdle = '~ 1'", "y,x\n0,1\n2,2\n"},
      {"y ~ 0 + x", "beta", "", "y,x\n0.5,1\n0.5,1\n"},
      {"y ~ x + offset(x)", "ordinal", "", "y,x\n1,1\n5,2\n"}};
  for (const auto& one : cases) {
    const Model model = on_csv(outcome("y", one[0], one[1], one[2]), one[3]);
    const State state(model);
    CHECK(std::isfinite(state.log_prior + state.log_likelihood()));
  }
}

TEST(knots_are_reported_once) {
  const Model model =
      model_of(outcome("y", "y ~ ns(time, knots = 1) + (ns(time, knots = 1) | id)"));
  CHECK(model.notes() ==
        std::vector<std::string>{"In \"y\", ns(time) runs from 0 to 2.16, with knots at 1."});
}

TEST(single_trials_say_nothing_of_overdispersion) {
  CHECK(model_of(outcome("y", "flag ~ 1", "betabinomial")).warnings().size() == 1);
  CHECK(model_of(outcome("y", "cbind(flag, grade) ~ 1", "betabinomial")).warnings().empty());
}

TEST(a_response_without_noise_is_pointed_out) {
  for (const char* formula : {"I(2 * time) ~ time", "dose ~ (1 | id)"}) {
    const std::string text = outcome("y", formula);
    CHECK_ERROR(throw model_of(text).data().unfit.value(), "exactly", "sigma[y]");
  }
  CHECK(!model_of(outcome("y", "dose ~ (1 | id)") + "[priors]\nsigma = 'fixed(1)'").data().unfit);
}

TEST(cuts_in_another_unit_are_pointed_out) {
  const auto warnings = [](const char* cuts) {
    return model_of(outcome("e", "Surv(years, dead) ~ 1", "piecewise", cuts)).warnings();
  };
  CHECK(warnings("cuts = [365, 730]").size() == 1 && warnings("cuts = [3, 730]").empty());
}

TEST(bad_responses_are_refused) {
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "poisson"), "y\n1\n-1\n2\n"), "line 3", "\"y\"");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "binomial"), "y\na\nb\nc\n"), "\"c\"", "two");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "ordinal"), "y\nlow\nhigh\n"), "[levels]");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "ordinal"), "y\n1\n2\n9999\n"), "line 4", "limit");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "gaussian", "censor_below = 5"), "y\n1\n2\n"),
              "censored");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1", "ordinal"), "y\n"), "no rows");
  CHECK_ERROR(on_csv(outcome("y", "y ~ 1"), "y\n1e200\n-1e200\n"), "too large");
  CHECK_ERROR(model_of(outcome("y", "arm ~ 1")), "\"new\"", "number");
  CHECK_ERROR(model_of(outcome("y", "cbind(count, flag) ~ 1", "poisson")), "binomial");
}

TEST(bad_models_are_refused) {
  CHECK_ERROR(model_of(outcome("y", "y ~ 1", "gausian")), "\"gaussian\"");
  CHECK_ERROR(model_of(outcome("y", "y ~ 1", "weibull")), "Surv");
  CHECK_ERROR(model_of(outcome("y", "y ~ 1", "gaussian", "cuts = [1]")), "cuts");
  CHECK_ERROR(model_of(outcome("y", "y ~ 1", "gaussian", "cure = '~ 1'")), "cure");
  CHECK_ERROR(model_of(outcome("y", "y ~ strata(arm)")), "strata");
  CHECK_ERROR(model_of(outcome("y", "flag ~ 1", "binomial", "link = 'probt'")), "\"probit\"");
  CHECK_ERROR(model_of(outcome("y", "y ~ time + arm + dose + I(2 * time - dose)")),
              "\"time\", \"dose\" and \"I(2*time-dose)\" are collinear");
  CHECK_ERROR(model_of(outcome("y", "grade ~ I(0 * time + 3)", "ordinal")), "intercept");
  CHECK_ERROR(model_of(outcome("y", "y ~ (time + I(2 * time) | id)")), "collinear");
  CHECK_ERROR(model_of(outcome("y", "y ~ 1", "bernoulli")), "There are", "\"binomial\"");
  CHECK_ERROR(model_of(outcome("y", "y ~ frailty(id)")), "(1 | group)");
  CHECK_ERROR(on_csv(outcome("y", "y ~ (1 | g)"), "y,g\n1,a\n2,a\n"), "\"g\"", "one level");
  CHECK_ERROR(model_of(outcome("y", "y ~ (1 | id) + (time | id)")), "y.Intercept");
  CHECK_ERROR(model_of(outcome("y", "y ~ exnex(centre) + (1 | id)")), "random effects");
  CHECK_ERROR(model_of(outcome("y", "grade ~ exnex(centre)", "ordinal")), "cuts");
}
