#include "spec/response.hpp"

#include "spec/calls.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

Response of_call(Response::Kind kind, const Expr& call, const std::vector<std::string>& names) {
  Response response{kind, {}, call};
  for (const Expr* argument : match_arguments(call, names, static_cast<int>(names.size()))) {
    check_expression(*argument);
    response.arguments.push_back(argument->without_parentheses());
  }
  return response;
}

Response read_surv(const Expr& call) {
  for (const Expr& argument : call.arguments) {
    if (argument.keyword == "type") {
      throw argument.error(
          "Surv() has no type. For left or interval censoring, write Interval(lower, upper).");
    }
  }
  if (call.arguments.size() == 2) return of_call(Response::Kind::surv, call, {"time", "event"});
  if (call.arguments.size() > 2) {
    return of_call(Response::Kind::counting, call, {"start", "stop", "event"});
  }
  Response response = of_call(Response::Kind::surv, call, {"time"});
  response.arguments.push_back(Expr::constant(1));
  return response;
}

}  // namespace

Response read_response(const Expr& left) {
  const Expr& expr = left.without_parentheses();
  if (expr.variables().empty()) throw expr.error("the response names no column.");
  if (expr.is_call("Surv")) return read_surv(expr);
  if (expr.is_call("Interval")) return of_call(Response::Kind::interval, expr, {"lower", "upper"});
  if (expr.is_call("cbind")) {
    return of_call(Response::Kind::trials, expr, {"successes", "failures"});
  }
  const Expr* factor = factor_argument(expr);
  if (factor && !factor->is_variable()) throw factor->error("expected a column's name.");
  if (!factor) check_expression(expr);
  return {Response::Kind::value, {expr}, expr};
}

const Expr& bare_response(const Expr& whole) {
  const Expr& expr = whole.without_parentheses();
  return expr.is_call("I") ? bare_response(expr.arguments.front()) : expr;
}

bool is_remainder(const Response& response, size_t argument) {
  if (response.kind != Response::Kind::trials) return false;
  const Expr& expr = bare_response(response.arguments[argument]);
  const Expr& other = bare_response(response.arguments[1 - argument]);
  return other.is_variable() && expr.is_call("-") && expr.arguments.size() == 2 &&
         expr.arguments[1].is_variable() && expr.arguments[1].name == other.name &&
         !expr.arguments[0].uses(other.name);
}

// Moving the successes to their limit must leave the number of trials as it is.
std::string limited_column(const Response& response) {
  const std::vector<std::string> columns = response.arguments.front().variables();
  const bool alone = response.kind == Response::Kind::value && columns.size() == 1;
  return alone || is_remainder(response, 1) ? columns.front() : "";
}

std::string response_label(const Response& response) {
  return response.kind == Response::Kind::trials ? "proportion" : response.expr.to_string();
}

}  // namespace tenon
