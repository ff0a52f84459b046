#include <cmath>

#include "spec/evaluate.hpp"
#include "spec/parameter_name.hpp"
#include "spec/prior_spec.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

using Labels = std::vector<std::string>;
using Numbers = std::vector<double>;

Expr parse(std::string_view text) { return parse_expression(text, "key"); }

Numbers values(std::string_view text, const Numbers& x = {1, 2, 3}) {
  const Labels labels = {"a", "b", "it's"};
  const std::vector<int32_t> codes = {0, 1, 2};
  return evaluate(parse(text), x.size(), [&](const Expr& variable) {
    return variable.name == "g" ? Operand{{}, codes, labels} : Operand{x};
  });
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace

TEST(operators_bind_as_in_r) {
  const std::pair<const char*, double> cases[] = {
      {"-2^2", -4},           {"2^3^2", 512},
      {"2^-1", 0.5},          {"1 - 2 - 3", -4},
      {"12 / 2 * 3", 18},     {"!1 > 2", 1},
      {"1 | 1 & 0", 1},       {"1 + 1 == 2", 1},
      {"1e2 + .5", 100.5},    {"TRUE + false", 1},
      {"log10(1000)", 3},     {"expit(logit(0.25))", 0.25},
      {"2 * -3", -6},         {"pmax(1, 2)", 2},
      {"ifelse(0, 1, 2)", 2}, {"log2(sqrt(abs(-16)))", 2}};
  for (const auto& entry : cases) {
    CHECK_NEAR(evaluate_constant(parse(entry.first)), entry.second, 1e-15);
  }
}

TEST(text_is_compared_with_labels) {
  CHECK(values("g == 'b'") == Numbers{0, 1, 0});
  CHECK(values("\"it's\" != g") == Numbers{1, 1, 0});
  CHECK(values("g %in% c('a', 'it\\'s') & x %in% c(2, 3)") == Numbers{0, 0, 1});
  CHECK_ERROR(values("g + 1"), "holds text");
  CHECK_ERROR(values("x == 'a'"), "holds numbers");
  CHECK_ERROR(values("g > 'a'"), "text belongs");
}

TEST(a_comparison_does_not_hide_a_value_that_is_undefined) {
  CHECK(std::isnan(values("log(x) > 0", {-1})[0]));
}

TEST(derivatives_match_differences) {
  const Numbers x = {0.2, 0.7};
  for (const char* text : {"log(x) * log2(x) / log10(x + 1)", "exp(-x) - log1p(x)^3", "x^x + 2^x",
                           "sqrt(x) + abs(x - 0.5)", "logit(x) * expit(x)", "(x > 0.5) * I(x)",
                           "pmin(x, 0.5) + pmax(x^2, 0.3)", "ifelse(x < 0.5, x, scale(x, 1, 4))"}) {
    const Numbers slopes =
        differentiate(parse(text), "x", 2, [&](const Expr&) { return Operand{x}; });
    for (size_t i = 0; i < x.size(); ++i) {
      const Numbers ends = values(text, {x[i] - 1e-6, x[i] + 1e-6});
      CHECK_NEAR(slopes[i], (ends[1] - ends[0]) / 2e-6, 1e-6);
    }
  }
}

TEST(a_frozen_scale_means_the_same_on_other_rows) {
  const Numbers x = {-3, -1, 1};
  const Expr frozen =
      freeze_scales(parse("scale(x)^2"), 3, [&](const Expr&) { return Operand{x}; });
  CHECK(values(frozen.to_string(), {5}) == Numbers{9});
  CHECK_ERROR(values("scale(x)", {0.1, 0.1, 0.1}), "vary");
}

TEST(parameter_names_are_variables) {
  CHECK(parse("exp(alpha[death,value(bili, lag = 1)]) > theta[os,`x]`] + b[id,Crohn's,y.time]")
            .variables() ==
        Labels{"alpha[death,value(bili, lag = 1)]", "theta[os,`x]`]", "b[id,Crohn's,y.time]"});
  CHECK(ParameterName::split("alpha[death, value(bili, lag = 1)]").components ==
        Labels{"alpha", "death", "value(bili,lag=1)"});
  CHECK(ParameterName::split("beta[y,I(g == \"a)\")]") ==
        ParameterName::split("beta[y,I(g=='a)')]"));
  CHECK(ParameterName::split("beta[y]").is_prefix_of(ParameterName::split("beta[y,time]")));
  CHECK(!ParameterName::split("beta[y]").is_prefix_of(ParameterName::split("beta[y.zero,time]")));
}

TEST(any_label_survives_in_a_name) {
  CHECK(quote_label("HER2+") == "HER2+" && quote_label("a,b") == "`a,b`");
  for (const std::string label : {">=65", "a,b", "x]", "[", "a`b\\", "a)", "(a", "(='a)", "I(a)"}) {
    const std::string name = "theta[os," + quote_label(label) + "]";
    CHECK(parse(name + " - 1").variables() == Labels{name});
    CHECK(ParameterName::split(name).components == Labels{"theta", "os", label});
  }
}

TEST(errors_say_where) {
  CHECK_ERROR(parse("é + (x"), "key, at character 7", "\")\"");
  CHECK_ERROR(parse("body weight"), "character 6", "backticks");
  CHECK_ERROR(parse("x = 1"), "==");
  CHECK_ERROR(parse("1 < x < 2"), "&");
  CHECK_ERROR(parse("g == 'a"), "never closed");
  CHECK_ERROR(values("lgo(x)"), "Did you mean \"log\"");
  CHECK_ERROR(values("log(x, 2)"), "2 arguments");
}

TEST(length_and_depth_are_limited) {
  CHECK_ERROR(parse(repeated("(", 10000)), "nesting");
  CHECK_ERROR(parse(repeated("-", 10000)), "nesting");
  CHECK_ERROR(parse(repeated("1+", 10000) + "1"), "chain");
  CHECK_ERROR(parse(repeated("x", 100000)), "limit");
  CHECK(values(repeated("x+", 999) + "x")[0] == 1000);
}

TEST(priors_are_read_and_checked) {
  CHECK(parse_prior("normal(sd = sqrt(4), -1)", "k").arguments == Numbers{-1, 2});
  CHECK(parse_prior("inv_wishart(5, c(1, 1/4))", "k").to_string() == "inv_wishart(5, c(1, 0.25))");
  CHECK_ERROR(parse_prior("nromal(0, 1)", "priors.beta"), "priors.beta", "Did you mean \"normal\"");
  CHECK_ERROR(parse_prior("normal(0, -1)", "k"), "sd", "positive");
  CHECK_ERROR(parse_prior("normal(0)", "k"), "normal(mean, sd)");
  CHECK_ERROR(parse_prior("normal(0, 1/0)", "k"), "finite");
  CHECK_ERROR(parse_prior("pc(1, 1)", "k"), "between 0 and 1");
  CHECK_ERROR(parse_prior("fixed(x)", "k"), "expected a number");
}
