#include <fmt/core.h>

#include <algorithm>

#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "spec/calls.hpp"
#include "spec/elementwise.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

std::vector<std::string> plain_functions() {
  std::vector<std::string> names = {"scale", "ifelse"};
  const auto add = [&](std::string_view name) {
    if (name == "I" || (name[0] >= 'a' && name[0] <= 'z')) names.emplace_back(name);
  };
  for (const UnaryFunction& function : unary_functions()) add(function.name);
  for (const BinaryFunction& function : binary_functions()) add(function.name);
  return names;
}

// Terms of R's packages that are written in another way here.
constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"frailty", "(1 | group)"},
    {"cluster", "a frailty, (1 | group)"},
    {"relevel", "the order of the levels under [levels]"},
    {"s", "a spline such as ns(x, 3)"},
    {"rcs", "a spline such as ns(x, 3)"},
    {"pspline", "a spline such as ns(x, 3)"},
    {"tt", "an interaction with the `time` column, such as x:log(time)"},
};

Error unusable(const Expr& call) {
  for (const auto& [theirs, ours] : kOtherSpellings) {
    if (call.is_call(theirs)) {
      return call.error(fmt::format("{}() is not supported. Write {}.", theirs, ours));
    }
  }
  std::vector<std::string> known = plain_functions();
  if (contains(known, call.name)) {
    return call.error(fmt::format("{}() cannot take {}.", call.name,
                                  count_of(call.arguments.size(), "argument")));
  }
  if (contains(term_functions(), call.name)) {
    return call.error(
        fmt::format("{}() cannot stand here: it must be a whole term, or a whole "
                    "response, of a formula.",
                    call.name));
  }
  if (call.is_call(":") || call.is_call("~") || call.is_call("c")) {
    return call.error(fmt::format("{} has no meaning inside an expression.", in_quotes(call.name)));
  }
  for (std::string& name : term_functions()) known.push_back(std::move(name));
  return call.error(fmt::format("the function {} is not known.{}", in_quotes(call.name),
                                did_you_mean(call.name, known)));
}

}  // namespace

void check_expression(const Expr& expr) {
  if (expr.kind == Expr::Kind::text) {
    throw expr.error(
        "text belongs only beside ==, != or %in%. A column's name goes in `backticks`.");
  }
  if (expr.kind != Expr::Kind::call || as_label_test(expr)) return;
  if (const auto scale = as_scale(expr)) return check_expression(*scale->x);
  if (expr.is_call("%in%")) {
    evaluate_constants(expr.arguments[1]);
    return check_expression(expr.arguments[0]);
  }
  const bool is_choice = expr.is_call("ifelse") && expr.arguments.size() == 3;
  if (!is_choice && !find_unary(expr) && !find_binary(expr)) throw unusable(expr);
  for (const Expr& argument : expr.arguments) {
    if (!argument.keyword.empty()) {
      throw argument.error(
          fmt::format("{}() takes no named arguments. To compare, write ==.", expr.name));
    }
    check_expression(argument);
  }
}

}  // namespace tenon
