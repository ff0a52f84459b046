#include <fmt/core.h>

#include "spec/spec.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

using Labels = std::vector<std::string>;

Formula formula(std::string_view text) { return expand_formula(parse_expression(text, "formula")); }

std::string written(const Terms& terms) {
  std::string text = terms.intercept ? "1" : "0";
  for (const std::vector<int>& term : terms.terms) {
    for (const int v : term) text += (v == term.front() ? " " : ":") + terms.variables[v].name;
  }
  return text;
}

std::string outcome(std::string_view name, std::string_view text, std::string_view more = "") {
  return fmt::format("[[outcome]]\nname = '{}'\ndata = 'd'\nfamily = 'f'\nformula = \"{}\"\n{}\n",
                     name, text, more);
}

Spec joint(std::string_view hazard, std::string_view more = "", const std::string& top = "") {
  return Spec::from_text(top + "\nsubject = 'id'\ntime = 't'\n" + outcome("y", "y ~ t + (t | id)") +
                         outcome("death", hazard, more));
}

}  // namespace

TEST(terms_expand_as_in_r) {
  CHECK(written(formula("a * b * c").fixed) == "1 a b c a:b a:c b:c a:b:c");
  CHECK(written(formula("b:a + a + a:b - 1").fixed) == "0 a b:a");
  CHECK(written(formula("-1 + (a + b) / c + 1").fixed) == "1 a b a:b:c");
  CHECK(written(formula("0 + (a + b + c)^2 - a:c - b").fixed) == "0 a c a:b b:c");
  CHECK(written(formula("ns(log(t + 1), df = 3) + I(t ^ 2) + (t > 2) + `a b`").fixed) ==
        "1 ns(log(t+1)) I(t^2) t>2 `a b`");
}

TEST(special_terms_are_set_aside) {
  const Formula f = formula(
      "x + offset(log(n)) + strata(s, u) + (1 + t | a/b) + (0 + x || c) + value(y, lag = 1):x");
  CHECK(written(f.fixed) == "1 x x:value(y,lag=1)");
  CHECK(f.offsets.size() == 1 && f.strata == Labels{"s", "u"} && f.random.size() == 3);
  CHECK(f.random[0].group == "a" && f.random[1].group == "a:b" && !f.random[1].independent);
  CHECK(f.random[1].group_columns == Labels{"a", "b"} && written(f.random[1].effects) == "1 t");
  CHECK(f.random[2].independent && written(f.random[2].effects) == "0 x");
  CHECK(f.associations().at(0) == Association{Association::Kind::value, "y", 1, "value(y,lag=1)"});
}

TEST(slips_in_formulas_are_refused) {
  CHECK_ERROR(formula("t + t^2"), "I(t^2)");
  CHECK_ERROR(formula("age / 10"), "I(");
  CHECK_ERROR(formula("x + 1 | id"), "parentheses");
  CHECK_ERROR(formula("x + t > 2"), "I(time > 2)");
  CHECK_ERROR(formula("x * (1 | id)"), "only be added");
  CHECK_ERROR(formula("(0 | id)"), "no effects");
  CHECK_ERROR(formula("log(value(y))"), "function of an association");
  CHECK_ERROR(formula("ns(value(y), 2)"), "function of an association");
  CHECK_ERROR(formula("vlaue(y)"), "Did you mean \"value\"");
  CHECK_ERROR(formula("ns(t, knot_s = 2)"), "Did you mean \"knots\"");
  CHECK_ERROR(formula("ns(t, df = 5, knots = 2)"), "not both");
  CHECK_ERROR(formula("log(ns(t, 2))"), "whole term");
  CHECK_ERROR(formula("."), "List the columns");
}

TEST(expansion_is_limited) {
  std::string sum = "x0", product = "x0";
  for (int i = 1; i < 40; ++i) {
    sum += fmt::format("+x{}", i);
    product += fmt::format("*x{}", i);
  }
  CHECK(formula("(" + sum + ")^2").fixed.terms.size() == 820);
  CHECK(formula("(a + b)^1e300").fixed.terms.size() == 3);
  CHECK_ERROR(formula("(" + sum + ")^20"), "limit");
  CHECK_ERROR(formula(product), "limit");
  CHECK_ERROR(formula("ns(t, 1e9)"), "200");
}

TEST(every_key_is_read) {
  const Spec spec = Spec::from_text(R"toml(
    subject = "id"
    time = "t"
    correlate = false
    default_priors = "inlajoint"
    competing = []
    missing = "drop"
    na = [-999, "?"]
    baseline = ["sex"]
    encoding = "latin1"
    [[outcome]]
    hurdle = "~ 1"
    formula = "log(y) ~ t"
    name = "y"
    data = "v.csv"
    family = "gamma"
    zero_link = "probit"
    marginal = true
    censor_below = 0.5
    censor_above = "top"
    [[outcome]]
    name = "e"
    data = "p.csv"
    formula = "Surv(a, b, event = s == 2) ~ mean(y)"
    family = "piecewise"
    cuts = [1, 2.5]
    smooth = "rw2"
    [levels]
    dose = [20, 2.5]
    [priors]
    "sd[id]" = "pc(1, 0.01)"
    beta = "normal(0, 1)"
    [initial]
    sigma = 2
    [quantities]
    z = "exp(beta[y,t])"
    a = "beta[y,t] > 0")toml",
                                    "my folder");
  CHECK(!spec.correlate && spec.default_priors == DefaultPriors::inlajoint && spec.drop_missing);
  CHECK(spec.competing == Labels{} && spec.na == Labels{"-999", "?"} && spec.encoding == "latin1");
  CHECK(spec.baseline == Labels{"sex"} && spec.levels.at("dose") == Labels{"20", "2.5"});
  CHECK(spec.priors[0].prefix.components == Labels{"sd", "id"} && spec.initial[0].value == 2);
  CHECK(spec.quantities[0].name == "z" && spec.quantities[1].name == "a");

  const OutcomeSpec &y = spec.outcomes[0], &e = spec.outcomes[1];
  CHECK(y.predictors[0].name == "y" && y.predictors[1].name == "y.zero" && y.marginal);
  CHECK(y.censor_below == CensorLimit(0.5) && y.censor_above == CensorLimit("top"));
  CHECK(spec.data_path(y) == "my folder/v.csv" && y.zero_link == "probit");
  CHECK(e.response.kind == Response::Kind::counting && e.smooth == Smooth::rw2);
  CHECK(e.cuts == std::vector<double>{1, 2.5});
}

TEST(slips_in_keys_are_refused) {
  const char* plain = "Surv(t, e) ~ x";
  CHECK_ERROR(joint(plain, "cutz = [1]"), "outcome.death.cutz", "Did you mean \"cuts\"");
  CHECK_ERROR(joint(plain, "", "corelate = false"), "Did you mean \"correlate\"");
  CHECK_ERROR(joint(plain, "missing = 'drop'"), "top of the file");
  CHECK_ERROR(joint(plain, "smooth = 'rw3'"), "Did you mean");
  CHECK_ERROR(joint(plain, "cuts = [2, 1]"), "cuts", "1 follows 2");
  CHECK_ERROR(joint(plain, "repeated = 'yes'"), "true or false");
  CHECK_ERROR(joint(plain, "cure = 'x'"), "~");
  CHECK_ERROR(joint(plain, "[priors]\nbeta[y] = 'fixed(1)'"), "line 16", "quotes");
  CHECK_ERROR(joint(plain, "[priors]\n'b[y]' = 'fixed(1)'\n'b[ y]' = 'fixed(1)'"), "twice");
  CHECK_ERROR(Spec::from_text("[[outcome]]\nname = 'y'"), "outcome.y", "\"data\"");
  CHECK_ERROR(Spec::from_text(""), "[[outcome]]");
}

TEST(outcomes_are_checked_against_each_other) {
  CHECK_ERROR(joint("Surv(t, e) ~ value(yy)"), "no outcome \"yy\"", "Did you mean \"y\"");
  CHECK_ERROR(joint("z ~ value(y)"), "event outcome");
  CHECK_ERROR(joint("Surv(t, e) ~ slope(y)", "repeated = true"), "effects()");
  CHECK_ERROR(joint("Surv(t, e) ~ exnex(g)"), "one outcome");
  CHECK_ERROR(joint("Interval(a, b) ~ 1", "", "competing = ['death']"), "Interval()");
  CHECK_ERROR(Spec::from_text(outcome("y", "y ~ 1") + outcome("y", "z ~ 1")), "two outcomes");
  CHECK_ERROR(Spec::from_text(outcome("y", "y ~ 1") + outcome("e", "Surv(t, e) ~ value(y)")),
              "`subject`");
}

TEST(the_file_is_limited) {
  std::string key = "a";
  for (int i = 0; i < 200000; ++i) key += ".a";
  CHECK_ERROR(Spec::from_text(key + " = 1"), "dots");
  CHECK_ERROR(Spec::from_text(std::string(2000000, '#')), "limit");
  CHECK(
      Spec::from_text("# ..........\n" + outcome("y", "y ~ a.b.c.d.e.f.g.h.i.j")).outcomes.size() ==
      1);
}
