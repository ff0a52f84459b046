// A marginal density from weighted points and the gradients there.
//
// Let g be linear in the outer vector, and a any direction along which g rises at unit rate. The
// slope of g's log marginal density is the conditional mean, given g, of the *score*: the slope of
// the joint log density along a. So that slope is found by regression, and then integrated. If a is
// the direction in which the other coordinates follow g, a Gaussian posterior gives no noise at
// all, and neither does skewness in g alone; points are spent only on what remains.
//
// For any other g the regression becomes score matching (Hyvarinen 2005), with the same identity
// for g's linear approximation as a control variate.
#pragma once

#include <span>

#include "numeric/grid_density.hpp"

namespace tenon {

// One entry per point.
struct ScoredValues {
  std::span<const double> weight;  // sums to one
  std::span<const double> value;
  std::span<const double> linear;  // the value's linear approximation
  std::span<const double> score;
};

struct ScoreFit {
  GridDensity density;
  double error;  // the standard error of its location, in its standard deviations
};

// The values must vary.
ScoreFit fit_scores(const ScoredValues& points);

}  // namespace tenon
