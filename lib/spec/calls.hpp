// The calls whose arguments are more than plain numbers, read and checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/expression.hpp"

namespace tenon {

// column == 'a', column != 'a' or column %in% c('a', 'b').
struct LabelTest {
  const Expr* column;
  std::vector<const Expr*> labels;
  bool negated;
};

// scale(x, center, scale). What is absent is to be learned from the data.
struct ScaleCall {
  const Expr* x;
  std::optional<double> centre;
  std::optional<double> spread;
};

// ns(), bs() or poly(), with R's arguments.
struct BasisCall {
  enum class Kind { natural_spline, b_spline, polynomial };

  Kind kind;
  const Expr* x;
  int degree = 3;
  bool intercept = false;
  bool raw = false;
  int knot_count = 0;              // of inner knots
  std::vector<double> knots{};     // sorted; if there are too few, they go at quantiles
  std::vector<double> boundary{};  // two, or none for the range of x
};

// Each gives nothing, or null, for any other expression.
std::optional<LabelTest> as_label_test(const Expr& expr);
std::optional<ScaleCall> as_scale(const Expr& expr);
std::optional<BasisCall> as_basis(const Expr& expr);
const Expr* factor_argument(const Expr& expr);

// The arguments of c(...); anything else is one element.
std::vector<const Expr*> elements_of(const Expr& expr);

// The functions that make a term by themselves, and cannot be part of an expression.
std::vector<std::string> term_functions();

}  // namespace tenon
