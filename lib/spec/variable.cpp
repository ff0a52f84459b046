#include "spec/variable.hpp"

#include <fmt/core.h>

#include <utility>

#include "spec/calls.hpp"
#include "spec/evaluate.hpp"

namespace tenon {
namespace {

constexpr std::pair<std::string_view, Association::Kind> kAssociations[] = {
    {"value", Association::Kind::value},         {"slope", Association::Kind::slope},
    {"area", Association::Kind::area},           {"mean", Association::Kind::mean},
    {"deviation", Association::Kind::deviation}, {"effects", Association::Kind::effects}};

std::optional<Association::Kind> association_kind(const Expr& expr) {
  for (const auto& entry : kAssociations) {
    if (expr.is_call(entry.first)) return entry.second;
  }
  return std::nullopt;
}

Association read_association(const Expr& call, Association::Kind kind) {
  std::vector<std::string> parameters = {"outcome"};
  if (kind != Association::Kind::effects) parameters.emplace_back("lag");
  const auto given = match_arguments(call, parameters, 1);
  if (!given[0]->is_variable() && given[0]->kind != Expr::Kind::text) {
    throw given[0]->error(fmt::format("{}() takes the name of an outcome.", call.name));
  }
  const double lag = given.size() > 1 && given[1] ? evaluate_constant(*given[1]) : 0;
  if (lag < 0) throw given[1]->error("a lag cannot be negative.");
  return {kind, given[0]->name, lag, call.to_string()};
}

void refuse_inner_associations(const Expr& expr) {
  for (const Expr& argument : expr.arguments) {
    if (association_kind(argument)) {
      throw argument.error(fmt::format(
          "{} is an association, and a function of an association is not supported. It may "
          "interact with other terms, as in value(y):sex.{}",
          argument.to_string(),
          argument.is_call("mean") ? " To centre a column, write scale(x, scale = FALSE)." : ""));
    }
    refuse_inner_associations(argument);
  }
}

}  // namespace

Variable read_variable(const Expr& expr) {
  if (expr.spelling == ".") throw expr.error("\".\" is not supported. List the columns.");
  refuse_inner_associations(expr);
  if (const auto kind = association_kind(expr)) {
    return {expr.to_string(), expr, read_association(expr, *kind)};
  }
  if (const auto basis = as_basis(expr)) {
    check_expression(*basis->x);
    return {fmt::format("{}({})", expr.name, basis->x->to_string()), expr};
  }
  const Expr* factor = factor_argument(expr);
  check_expression(factor ? *factor : expr);
  return {expr.to_string(), expr};
}

}  // namespace tenon
