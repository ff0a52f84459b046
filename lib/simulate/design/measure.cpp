#include "simulate/design/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/structure.hpp"
#include "posterior/catalogue.hpp"
#include "spec/elementwise.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

bool is_one_of(const Expr& expr, std::initializer_list<std::string_view> functions) {
  return std::ranges::any_of(functions, [&](std::string_view name) { return expr.is_call(name); });
}

// Without parentheses, and with a named quantity's definition in place of its name.
const Expr& spelled_out(const Expr& whole, const Spec& spec) {
  const Expr& expr = whole.without_parentheses();
  if (!expr.is_variable()) return expr;
  const auto named = std::ranges::find(spec.quantities, expr.name, &QuantitySpec::name);
  return named == spec.quantities.end() ? expr : named->expr.without_parentheses();
}

// The argument of a binary call that is not a constant, if the other is; or else -1.
int varying_side(const Expr& call) {
  if (call.arguments.size() != 2) return -1;
  const bool first = !call.arguments[0].variables().empty();
  return first == !call.arguments[1].variables().empty() ? -1 : first ? 0 : 1;
}

// The expression as a function of its one variable, if its form makes it strictly monotone.
ScalarFunction monotone_function(const Expr& whole, const Fit& like) {
  const Expr& expr = spelled_out(whole, like.structure->spec);
  if (expr.is_variable()) {
    if (!Catalogue(like).parse(expr.to_string()).is_plain()) return nullptr;
    return [](double x) { return x; };
  }
  if (const UnaryFunction* unary = find_unary(expr); unary && !is_one_of(expr, {"abs", "!"})) {
    const ScalarFunction inner = monotone_function(expr.arguments.front(), like);
    if (!inner) return nullptr;
    return [inner, unary](double x) { return unary->value(inner(x)); };
  }
  const int side = varying_side(expr);
  if (side < 0 || !(is_one_of(expr, {"+", "-", "*"}) || (expr.is_call("/") && side == 0)))
    return nullptr;
  const ScalarFunction inner = monotone_function(expr.arguments[side], like);
  const double other = evaluate_constant(expr.arguments[1 - side]);
  if (!inner || other == 0) return nullptr;
  return [inner, other, side, binary = find_binary(expr)](double x) {
    return side == 0 ? binary->value(inner(x), other) : binary->value(other, inner(x));
  };
}

Quantity checked(const QuantityText& quantity, const Fit& like) {
  try {
    return Catalogue(like).parse(quantity.text);
  } catch (const Error& error) {
    Place place = error.place();
    place.key = quantity.key;
    throw Error(error.status(), fmt::format("{}: {}", quantity.key, error.what()), place);
  }
}

}  // namespace

Measure::Measure(const QuantityText& quantity, const Fit& like)
    : text_(quantity.text), quantity_(checked(quantity, like)) {
  for (const Stored input : quantity_.inputs()) {
    if (like.parameters[input.index].support != Support::indicator)
      continuous_inputs_.push_back(input.index);
  }
  const Expr whole = parse_expression(text_, quantity.key);
  const Expr& expr = spelled_out(whole, like.structure->spec);
  const bool compares = is_one_of(expr, {"<", "<=", ">", ">="});
  is_condition_ = compares || is_one_of(expr, {"==", "!=", "%in%", "&", "|", "!"});

  const int side = compares ? varying_side(expr) : -1;
  Shortcut shortcut{{}, monotone_function(side < 0 ? expr : expr.arguments[side], like)};
  if (!shortcut.function) return;
  shortcut.parameter = like.parameters[quantity_.inputs().front().index].name;
  if (side >= 0) {
    shortcut.limit = evaluate_constant(expr.arguments[1 - side]);
    shortcut.above = expr.name.starts_with('>') == (side == 0);
  }
  shortcut_ = std::move(shortcut);
}

// That of the shortcut's function, or null.
std::unique_ptr<Distribution> Measure::from_marginal(const Fit& fit) const {
  if (!shortcut_ || fit.marginals.empty()) return nullptr;
  const auto found = std::ranges::find(fit.parameters, shortcut_->parameter, &Parameter::name);
  if (found == fit.parameters.end()) return nullptr;
  const auto* marginal =
      std::get_if<Marginal::Continuous>(&fit.marginals[found - fit.parameters.begin()].form);
  if (!marginal) return nullptr;
  return monotone_distribution(marginal->normal_scale, [this, marginal](double z) {
    return shortcut_->function(from_normal_scale(marginal->support, z));
  });
}

std::unique_ptr<Distribution> Measure::distribution(const Fit& fit) const {
  std::unique_ptr<Distribution> found = from_marginal(fit);
  if (!found || !std::isfinite(found->mean())) return Catalogue(fit).parse(text_).distribution(fit);
  if (!shortcut_->limit) return found;
  const double below = found->cdf(*shortcut_->limit);
  return two_point_distribution(0, 1, shortcut_->above ? 1 - below : below);
}

double Measure::mean(const Fit& fit) const { return distribution(fit)->mean(); }

// At the values, and with each continuous input moved down and up by a share of its size.
std::vector<double> Measure::around(std::span<const double> values, double nudge) const {
  const int count = 1 + 2 * static_cast<int>(continuous_inputs_.size());
  JointDraws points{Draws(static_cast<int>(values.size()), 1, count), {}, {}};
  for (const Stored input : quantity_.inputs()) {
    if (std::isnan(values[input.index])) return {NAN};
    std::ranges::fill(points.values.of(input.index), values[input.index]);
  }
  size_t point = 1;
  for (const int input : continuous_inputs_) {
    for (const double sign : {-1, 1}) {
      points.values.of(input)[point++] += sign * nudge * (1 + std::abs(values[input]));
    }
  }
  Fit fit;
  fit.parameters.resize(values.size());
  fit.draws = [&points]() -> const JointDraws& { return points; };
  return quantity_.draws(fit);
}

double Measure::value_at(std::span<const double> values) const { return around(values, 0).front(); }

bool Measure::is_clearly(bool answer, std::span<const double> values) const {
  constexpr double kRounding = 1e-10;
  return std::ranges::all_of(around(values, kRounding),
                             [&](double value) { return value == answer; });
}

}  // namespace tenon
