// Columns of the regularised incomplete gamma and beta functions, in logarithms, so that far tails
// stay finite and exact. They are differentiable in the shapes too.
#pragma once

#include "family/expression.hpp"
#include "family/family.hpp"

namespace tenon {

// log(shape^shape e^-shape / Gamma(shape))
Expression log_gamma_normaliser(Expression log_shape);

// log P(X <= x) or log P(X >= x), for X ~ Gamma(shape, 1), given log(x / shape).
Expression log_gamma_tail(Expression log_shape, Expression log_ratio, Censoring side);
// The same, given log x, for shapes that are known whole numbers, one for each row.
Expression log_whole_gamma_tail(const std::vector<double>& shapes, Expression log_x,
                                Censoring side);

// The same for X ~ Beta(a, b).
Expression log_beta_tail(Expression log_a, Expression log_b, Expression logit_x, Censoring side);

inline Censoring opposite(Censoring side) {
  return side == Censoring::below ? Censoring::above : Censoring::below;
}

// A column of 1 for `below` and -1 for `above`.
inline Expression side_sign(Sheet& sheet, Censoring side) {
  return constant(sheet, side == Censoring::below ? 1.0 : -1.0);
}

}  // namespace tenon
