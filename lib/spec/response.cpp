#include "spec/calls.hpp"
#include "spec/evaluate.hpp"
#include "spec/formula.hpp"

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

}  // namespace tenon
