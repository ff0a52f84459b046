#include "simulate/random_formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/random.hpp"
#include "numeric/wording.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

struct Variate {
  std::string_view name;
  std::string_view first;
  std::string_view second;  // empty if it has one parameter
  std::string_view condition;
  bool (*allows)(double, double);
  double (*draw)(Random&, double, double);
};

bool both_positive(double a, double b) { return a > 0 && b > 0; }
bool has_spread(double, double sd) { return sd >= 0; }
bool is_probability(double p) { return p >= 0 && p <= 1; }

constexpr Variate kVariates[] = {
    {"normal", "mean", "sd", "sd >= 0", has_spread,
     [](Random& r, double mean, double sd) { return mean + sd * r.normal(); }},
    {"lognormal", "mean", "sd", "sd >= 0", has_spread,
     [](Random& r, double mean, double sd) { return std::exp(mean + sd * r.normal()); }},
    {"uniform", "min", "max", "min <= max", [](double a, double b) { return a <= b; },
     [](Random& r, double a, double b) { return a + (b - a) * r.uniform(); }},
    {"exponential", "rate", "", "rate >= 0", [](double rate, double) { return rate >= 0; },
     [](Random& r, double rate, double) { return r.exponential() / rate; }},
    {"weibull", "shape", "scale", "both above 0", both_positive,
     [](Random& r, double k, double scale) { return scale * std::pow(r.exponential(), 1 / k); }},
    {"gamma", "shape", "rate", "both above 0", both_positive,
     [](Random& r, double shape, double rate) { return r.gamma(shape) / rate; }},
    {"beta", "a", "b", "both above 0", both_positive,
     [](Random& r, double a, double b) { return r.beta(a, b); }},
    {"bernoulli", "p", "", "0 <= p <= 1", [](double p, double) { return is_probability(p); },
     [](Random& r, double p, double) { return r.uniform() < p ? 1.0 : 0.0; }},
    {"binomial", "size", "p", "a whole size >= 0 and 0 <= p <= 1",
     [](double n, double p) { return n >= 0 && n == std::floor(n) && is_probability(p); },
     [](Random& r, double n, double p) { return r.binomial(n, p); }},
    {"poisson", "mean", "", "mean >= 0", [](double mean, double) { return mean >= 0; },
     [](Random& r, double mean, double) { return r.poisson(mean); }},
    {"integer", "min", "max", "whole numbers with min <= max",
     [](double a, double b) { return a <= b && a == std::floor(a) && b == std::floor(b); },
     [](Random& r, double a, double b) { return a + std::floor((b - a + 1) * r.uniform()); }},
};

const Variate* find_variate(const Expr& expr) {
  for (const Variate& variate : kVariates) {
    if (expr.is_call(variate.name)) return &variate;
  }
  return nullptr;
}

std::vector<const Expr*> arguments_of(const Expr& call, const Variate& variate) {
  std::vector<std::string> names{std::string(variate.first)};
  if (!variate.second.empty()) names.emplace_back(variate.second);
  return match_arguments(call, names, static_cast<int>(names.size()));
}

void check(const Expr& expr) {
  try {
    check_expression(expr);
  } catch (const Error& error) {
    std::vector<std::string> names;
    for (const Variate& variate : kVariates) names.emplace_back(variate.name);
    throw Error(
        error.status(),
        fmt::format("{}\nThe distributions are {}.", error.what(), list_of(names, names.size())),
        error.place());
  }
}

std::vector<double> draw_call(const Expr& call, size_t rows, const Variables& variables,
                              Random& random) {
  const Variate& variate = *find_variate(call);
  const std::vector<const Expr*> arguments = arguments_of(call, variate);
  std::vector<double> values = evaluate(*arguments.front(), rows, variables);
  const std::vector<double> second = evaluate(*arguments.back(), rows, variables);
  for (size_t i = 0; i < rows; ++i) {
    if (!std::isfinite(values[i] + second[i]) || !variate.allows(values[i], second[i])) {
      throw call.error(fmt::format("{}() needs finite arguments with {}, but it has {}{}.",
                                   call.name, variate.condition, values[i],
                                   arguments.size() > 1 ? fmt::format(" and {}", second[i]) : ""));
    }
    values[i] = variate.draw(random, values[i], second[i]);
  }
  return values;
}

}  // namespace

RandomFormula::RandomFormula(Expr expr) : inputs_(expr.variables()), rest_(std::move(expr)) {
  take_out_draws(rest_);
  check(rest_);
}

// The variable has no name, which no column lacks, and its `number` counts the draws.
void RandomFormula::take_out_draws(Expr& expr) {
  for (Expr& argument : expr.arguments) take_out_draws(argument);
  const Variate* variate = find_variate(expr);
  if (!variate) return;
  for (const Expr* argument : arguments_of(expr, *variate)) check(*argument);
  Expr stand_in{.kind = Expr::Kind::variable,
                .number = static_cast<double>(draws_.size()),
                .keyword = expr.keyword,
                .source = expr.source,
                .offset = expr.offset};
  draws_.push_back(std::exchange(expr, std::move(stand_in)));
}

std::vector<double> RandomFormula::draw(const Frame& covariates, Random& random) const {
  const size_t rows = covariates.rows();
  std::vector<std::vector<double>> drawn;
  const Variables variables = [&](const Expr& variable) -> Operand {
    if (variable.name.empty()) return {drawn[static_cast<size_t>(variable.number)]};
    if (const Column* c = covariates.find(variable.name)) return {c->numbers, c->codes, c->labels};
    std::vector<std::string> names;
    for (const Column& column : covariates.columns) names.push_back(column.name);
    throw variable.error(fmt::format("no covariate before this one is called {}.{}",
                                     in_quotes(variable.name), did_you_mean(variable.name, names)));
  };
  for (const Expr& call : draws_) drawn.push_back(draw_call(call, rows, variables, random));
  std::vector<double> values = evaluate(rest_, rows, variables);
  if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) {
    throw error(
        "this is undefined for some subject. Look for a logarithm or a root of a negative number.");
  }
  return values;
}

}  // namespace tenon
