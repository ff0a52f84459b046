// The part of the field's Laplace determinant that its map's Jacobian leaves out.
//
// That is the log determinant of a correlation matrix: a mild, smooth function of the outer vector,
// but each value costs a factorisation. So it is measured along a few axes and interpolated, by a
// parabola on each that continues as a straight line far out.
#pragma once

#include <algorithm>

#include "numeric/symmetric.hpp"

namespace tenon {

struct FieldCorrection {
  Vector centre;
  double constant = 0;
  Matrix duals;  // column k measures the distance along axis k
  Vector slopes;
  Vector curvatures;

  // Returns the value, and adds the gradient.
  double add_to(const Vector& outer, Vector& gradient) const {
    constexpr double kReach = 3;
    double value = constant;
    for (Eigen::Index k = 0; k < duals.cols(); ++k) {
      const double t = duals.col(k).dot(outer - centre);
      const double inside = std::clamp(t, -kReach, kReach);
      value += slopes[k] * t + curvatures[k] * inside * (t - 0.5 * inside);
      gradient += (slopes[k] + curvatures[k] * inside) * duals.col(k);
    }
    return value;
  }
};

}  // namespace tenon
