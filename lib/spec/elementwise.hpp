// The operators and functions that act on each row by itself, with their derivatives.
#pragma once

#include <span>
#include <string_view>

#include "spec/expression.hpp"

namespace tenon {

struct UnaryFunction {
  std::string_view name;
  double (*value)(double x);
  double (*derivative)(double x);
};

struct BinaryFunction {
  std::string_view name;
  double (*value)(double x, double y);
  double (*by_x)(double x, double y);
  double (*by_y)(double x, double y);
};

std::span<const UnaryFunction> unary_functions();
std::span<const BinaryFunction> binary_functions();

// The one with a call's name and number of arguments, or null.
const UnaryFunction* find_unary(const Expr& call);
const BinaryFunction* find_binary(const Expr& call);

}  // namespace tenon
