// Evaluates an expression over whole columns: rows of data, or draws of parameters.
//
// Operators: + - * / ^, comparisons, %in%, & | !. A comparison is 0 or 1, or NaN if a side is.
// Functions: I log log2 log10 log1p exp sqrt abs logit expit scale pmin pmax ifelse.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "spec/expression.hpp"

namespace tenon {

// A variable's values: numbers, labels or both. They must outlive the evaluation.
struct Operand {
  std::span<const double> numbers{};
  std::span<const int32_t> codes{};  // into `labels`; -1 where missing
  std::span<const std::string> labels{};
};

// Given a node of kind `variable`. For an unknown name it throws variable.error(...).
using Variables = std::function<Operand(const Expr& variable)>;

// Refuses unknown functions, wrong arguments and misplaced text, without any data.
void check_expression(const Expr& expr);

// One value per row. NaN and infinities are passed on, for the caller to judge.
std::vector<double> evaluate(const Expr& expr, size_t rows, const Variables& variables);

// The derivative in one variable, per row. That of a comparison is zero.
std::vector<double> differentiate(const Expr& expr, std::string_view variable, size_t rows,
                                  const Variables& variables);

// The finite value of an expression without variables, and those of a number or of c(...).
double evaluate_constant(const Expr& expr);
std::vector<double> evaluate_constants(const Expr& expr);

// With the centre and spread that each scale() finds in these rows written into its call, so that
// it means the same on any others.
Expr freeze_scales(const Expr& expr, size_t rows, const Variables& variables);

}  // namespace tenon
