#include "spec/calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "spec/evaluate.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

using Names = std::vector<std::string>;

std::optional<bool> as_flag(const Expr& expr) {
  const std::string& word = expr.spelling;
  if (word == "TRUE" || word == "true" || word == "T") return true;
  if (word == "FALSE" || word == "false" || word == "F") return false;
  return std::nullopt;
}

bool read_flag(const Expr* argument) {
  if (argument && !as_flag(*argument)) throw argument->error("expected TRUE or FALSE.");
  return argument && *as_flag(*argument);
}

int read_count(const Expr& argument, std::string_view what, int least, int most) {
  const double value = evaluate_constant(argument);
  if (value >= least && value <= most && value == std::trunc(value)) return static_cast<int>(value);
  throw argument.error(fmt::format("{} must be a whole number from {} to {}.", what, least, most),
                       value > most ? Status::limit : Status::invalid_model);
}

// TRUE asks for the value to be learned, and FALSE for the one that changes nothing.
std::optional<double> read_scaling(const Expr* argument, double neutral) {
  if (!argument || as_flag(*argument) == true) return std::nullopt;
  return as_flag(*argument) ? neutral : evaluate_constant(*argument);
}

void read_knots(BasisCall& basis, const Expr* df, const Expr* knots, const Expr* boundary) {
  const int without_knots =
      (basis.kind == BasisCall::Kind::b_spline ? basis.degree : 1) + basis.intercept;
  if (df) basis.knot_count = read_count(*df, "df", without_knots, kMaxBasisSize) - without_knots;
  if (knots) {
    basis.knots = evaluate_constants(*knots);
    std::sort(basis.knots.begin(), basis.knots.end());
    const int count = static_cast<int>(basis.knots.size());
    if (df && count != basis.knot_count) {
      throw df->error(fmt::format("these knots make df {}. Give df or knots, not both.",
                                  count + without_knots));
    }
    if (count + without_knots > kMaxBasisSize) {
      throw knots->error(fmt::format("the limit is {} columns.", kMaxBasisSize), Status::limit);
    }
    basis.knot_count = count;
  }
  if (boundary) {
    basis.boundary = evaluate_constants(*boundary);
    std::sort(basis.boundary.begin(), basis.boundary.end());
    if (basis.boundary.size() != 2 || basis.boundary[0] == basis.boundary[1]) {
      throw boundary->error("Boundary.knots must be two different numbers, as in c(0, 5).");
    }
  }
}

}  // namespace

std::optional<LabelTest> as_label_test(const Expr& expr) {
  if (!expr.is_call("==") && !expr.is_call("!=") && !expr.is_call("%in%")) return std::nullopt;
  const auto is_text = [](const Expr* side) { return side->kind == Expr::Kind::text; };
  const Expr* left = &expr.arguments[0].without_parentheses();
  const Expr* right = &expr.arguments[1].without_parentheses();
  if (is_text(left)) std::swap(left, right);
  const LabelTest test{left, expr.is_call("%in%") ? elements_of(*right) : std::vector{right},
                       expr.is_call("!=")};
  if (std::none_of(test.labels.begin(), test.labels.end(), is_text)) return std::nullopt;
  if (!left->is_variable() || !std::all_of(test.labels.begin(), test.labels.end(), is_text)) {
    throw expr.error("text can be compared only with a column, as in status == 'dead'.");
  }
  return test;
}

std::optional<ScaleCall> as_scale(const Expr& expr) {
  if (!expr.is_call("scale")) return std::nullopt;
  const auto given = match_arguments(expr, Names{"x", "center", "scale"}, 1);
  const ScaleCall call{given[0], read_scaling(given[1], 0), read_scaling(given[2], 1)};
  if (call.spread && *call.spread <= 0) throw given[2]->error("the scale must be positive.");
  return call;
}

std::optional<BasisCall> as_basis(const Expr& expr) {
  if (expr.is_call("ns")) {
    const auto given =
        match_arguments(expr, Names{"x", "df", "knots", "intercept", "Boundary.knots"}, 1);
    BasisCall basis{BasisCall::Kind::natural_spline, given[0], 3, read_flag(given[3])};
    read_knots(basis, given[1], given[2], given[4]);
    return basis;
  }
  if (expr.is_call("bs")) {
    const auto given = match_arguments(
        expr, Names{"x", "df", "knots", "degree", "intercept", "Boundary.knots"}, 1);
    const int degree = given[3] ? read_count(*given[3], "degree", 1, kMaxSplineDegree) : 3;
    BasisCall basis{BasisCall::Kind::b_spline, given[0], degree, read_flag(given[4])};
    read_knots(basis, given[1], given[2], given[5]);
    return basis;
  }
  if (expr.is_call("poly")) {
    const auto given = match_arguments(expr, Names{"x", "degree", "raw"}, 1);
    const int degree = given[1] ? read_count(*given[1], "degree", 1, kMaxPolynomialDegree) : 1;
    return BasisCall{BasisCall::Kind::polynomial, given[0], degree, false, read_flag(given[2])};
  }
  return std::nullopt;
}

const Expr* factor_argument(const Expr& expr) {
  if (!expr.is_call("factor") && !expr.is_call("as.factor")) return nullptr;
  if (expr.arguments.size() != 1) {
    throw expr.error("factor() takes one argument. To order its levels, use [levels].");
  }
  return &match_arguments(expr, Names{"x"}, 1).front()->without_parentheses();
}

std::vector<const Expr*> elements_of(const Expr& expr) {
  if (!expr.is_call("c")) return {&expr};
  std::vector<const Expr*> elements;
  for (const Expr& argument : expr.arguments) elements.push_back(&argument);
  return elements;
}

std::vector<std::string> term_functions() {
  return {"factor", "ns",   "bs",        "poly",    "offset", "strata", "exnex",    "value",
          "slope",  "area", "deviation", "effects", "mean",   "Surv",   "Interval", "cbind"};
}

}  // namespace tenon
