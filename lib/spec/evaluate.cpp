#include "spec/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "spec/calls.hpp"
#include "spec/elementwise.hpp"

namespace tenon {
namespace {

// Forward-mode differentiation: no slopes stand for zeros.
struct Values {
  std::vector<double> values;
  std::vector<double> slopes{};

  double slope(size_t row) const { return slopes.empty() ? 0 : slopes[row]; }
};

struct Scaling {
  double centre;
  double spread;
};

// As in R, the spread is the root mean square about the centre, whichever that is, over n - 1.
Scaling find_scaling(const ScaleCall& call, const std::vector<double>& values) {
  if (call.centre && call.spread) return {*call.centre, *call.spread};
  double count = 0, sum = 0, squares = 0;
  double least = std::numeric_limits<double>::infinity(), most = -least;
  for (const double x : values) {
    if (!std::isfinite(x)) continue;
    ++count;
    sum += x;
    least = std::min(least, x);
    most = std::max(most, x);
  }
  const double centre = call.centre.value_or(sum / count);
  for (const double x : values) squares += std::isfinite(x) ? (x - centre) * (x - centre) : 0;
  const double spread = call.spread.value_or(std::sqrt(squares / (count - 1)));
  if (!(least < most) || !std::isfinite(centre) || !std::isnormal(spread)) {
    throw call.x->error("scale() needs finite values that vary.", Status::invalid_data);
  }
  return {centre, spread};
}

class Evaluator {
 public:
  Evaluator(size_t rows, const Variables& variables, std::string_view varying = {})
      : rows_(rows), variables_(variables), varying_(varying) {}

  // The expression has been checked.
  Values operator()(const Expr& expr) const {
    if (expr.kind == Expr::Kind::number) return {large_vector(rows_, expr.number)};
    if (expr.is_variable()) return variable(expr);
    if (const auto test = as_label_test(expr)) return {label_test(*test)};
    if (const auto call = as_scale(expr)) return scale(*call);
    if (expr.is_call("%in%")) return {membership(expr)};
    if (compares_labels(expr)) return {label_comparison(expr)};
    if (const UnaryFunction* function = find_unary(expr)) return unary(*function, expr);
    if (const BinaryFunction* function = find_binary(expr)) return binary(*function, expr);
    return choice(expr);
  }

 private:
  Values variable(const Expr& expr) const {
    const std::span<const double> numbers = variables_(expr).numbers;
    if (numbers.size() != rows_) {
      throw expr.error(fmt::format("{} holds text, but numbers are needed here.", expr.spelling),
                       Status::invalid_data);
    }
    return {large_copy(numbers), std::vector<double>(expr.name == varying_ ? rows_ : 0, 1.0)};
  }

  Operand labelled(const Expr& column) const {
    const Operand operand = variables_(column);
    if (operand.codes.size() == rows_) return operand;
    throw column.error(
        fmt::format("{} holds numbers, and cannot be compared with text.", column.spelling));
  }

  std::vector<double> label_test(const LabelTest& test) const {
    const Operand column = labelled(*test.column);
    std::vector<double> by_code = {NAN};
    for (const std::string& label : column.labels) {
      const bool listed = std::any_of(test.labels.begin(), test.labels.end(),
                                      [&](const Expr* text) { return text->name == label; });
      by_code.push_back(listed != test.negated);
    }
    std::vector<double> values(rows_);
    for (size_t i = 0; i < rows_; ++i) values[i] = by_code[column.codes[i] + 1];
    return values;
  }

  bool compares_labels(const Expr& expr) const {
    if (!expr.is_call("==") && !expr.is_call("!=")) return false;
    return std::all_of(expr.arguments.begin(), expr.arguments.end(), [&](const Expr& side) {
      return side.is_variable() && variables_(side).numbers.empty();
    });
  }

  std::vector<double> label_comparison(const Expr& expr) const {
    const Operand a = labelled(expr.arguments[0]), b = labelled(expr.arguments[1]);
    const bool negated = expr.is_call("!=");
    std::vector<double> values(rows_, NAN);
    for (size_t i = 0; i < rows_; ++i) {
      if (a.codes[i] < 0 || b.codes[i] < 0) continue;
      values[i] = (a.labels[a.codes[i]] == b.labels[b.codes[i]]) != negated;
    }
    return values;
  }

  std::vector<double> membership(const Expr& expr) const {
    const std::vector<double> set = evaluate_constants(expr.arguments[1]);
    std::vector<double> values = (*this)(expr.arguments[0]).values;
    for (double& x : values) {
      if (!std::isnan(x)) x = std::find(set.begin(), set.end(), x) != set.end();
    }
    return values;
  }

  Values scale(const ScaleCall& call) const {
    Values x = (*this)(*call.x);
    const Scaling scaling = find_scaling(call, x.values);
    for (double& value : x.values) value = (value - scaling.centre) / scaling.spread;
    for (double& slope : x.slopes) slope /= scaling.spread;
    return x;
  }

  // A slope of zero stays zero, even through a derivative that is not finite.
  Values unary(const UnaryFunction& function, const Expr& call) const {
    Values x = (*this)(call.arguments[0]);
    for (size_t i = 0; i < x.slopes.size(); ++i) {
      if (x.slopes[i] != 0) x.slopes[i] *= function.derivative(x.values[i]);
    }
    for (double& value : x.values) value = function.value(value);
    return x;
  }

  Values binary(const BinaryFunction& function, const Expr& call) const {
    Values x = (*this)(call.arguments[0]);
    const Values y = (*this)(call.arguments[1]);
    if (!y.slopes.empty()) x.slopes.resize(rows_);
    for (size_t i = 0; i < x.slopes.size(); ++i) {
      if (x.slopes[i] != 0) x.slopes[i] *= function.by_x(x.values[i], y.values[i]);
      if (y.slope(i) != 0) x.slopes[i] += y.slopes[i] * function.by_y(x.values[i], y.values[i]);
    }
    for (size_t i = 0; i < rows_; ++i) x.values[i] = function.value(x.values[i], y.values[i]);
    return x;
  }

  Values choice(const Expr& call) const {
    Values result = (*this)(call.arguments[0]);
    const Values yes = (*this)(call.arguments[1]), no = (*this)(call.arguments[2]);
    result.slopes.assign(varying_.empty() ? 0 : rows_, 0);
    for (size_t i = 0; i < rows_; ++i) {
      if (std::isnan(result.values[i])) continue;
      const Values& chosen = result.values[i] != 0 ? yes : no;
      result.values[i] = chosen.values[i];
      if (!varying_.empty()) result.slopes[i] = chosen.slope(i);
    }
    return result;
  }

  size_t rows_;
  const Variables& variables_;
  std::string_view varying_;
};

// scale() and %in% hold constants of their own, so that nesting them would cost exponential time.
void require_plain_arithmetic(const Expr& expr) {
  if (expr.is_variable() || expr.is_call("scale") || expr.is_call("%in%")) {
    throw expr.error(fmt::format("expected a number, not {}.", in_quotes(expr.name)));
  }
  for (const Expr& argument : expr.arguments) require_plain_arithmetic(argument);
}

void freeze(Expr& expr, size_t rows, const Variables& variables) {
  for (Expr& argument : expr.arguments) freeze(argument, rows, variables);
  const std::optional<ScaleCall> call = as_scale(expr);
  if (!call) return;
  const Scaling scaling = find_scaling(*call, evaluate(*call->x, rows, variables));
  expr.arguments = {*call->x, Expr::constant(scaling.centre), Expr::constant(scaling.spread)};
}

}  // namespace

std::vector<double> evaluate(const Expr& expr, size_t rows, const Variables& variables) {
  check_expression(expr);
  return Evaluator(rows, variables)(expr).values;
}

std::vector<double> differentiate(const Expr& expr, std::string_view variable, size_t rows,
                                  const Variables& variables) {
  check_expression(expr);
  std::vector<double> slopes = Evaluator(rows, variables, variable)(expr).slopes;
  slopes.resize(rows);
  return slopes;
}

double evaluate_constant(const Expr& expr) {
  require_plain_arithmetic(expr);
  const double value = evaluate(expr, 1, {}).front();
  if (!std::isfinite(value)) throw expr.error("this is not a finite number.");
  return value;
}

std::vector<double> evaluate_constants(const Expr& expr) {
  std::vector<double> values;
  for (const Expr* element : elements_of(expr)) values.push_back(evaluate_constant(*element));
  return values;
}

Expr freeze_scales(const Expr& expr, size_t rows, const Variables& variables) {
  Expr frozen = expr;
  freeze(frozen, rows, variables);
  return frozen;
}

}  // namespace tenon
