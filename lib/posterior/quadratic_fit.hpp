// Quadratics in the point, fitted by least squares to functions that are dear to evaluate.
//
// One unit holds a small share of the data, so over the posterior its log likelihood is mostly very
// near a quadratic. A few more points than that has terms then stand for thousands of draws. Those
// points are draws that were moved to have the moments of all up to the third. So the quadratic's
// mean is the function's own mean over them, which errs only by terms of the fourth degree.
#pragma once

#include "numeric/symmetric.hpp"

namespace tenon {

// Draws in coordinates in which they have mean zero and unit covariance.
class WhiteDraws {
 public:
  // Draws are columns. If not `in_even_order`, a few of them are taken by thinning.
  WhiteDraws(const Matrix& draws, bool in_even_order);

  // So many of them, moved to keep that mean and covariance; a row each.
  Matrix rows(Eigen::Index count) const;
  // The same, moved further to have nearly the third moments of all.
  Matrix design(Eigen::Index count) const;
  // The points of such rows, as columns.
  Matrix points(const Matrix& rows) const;

 private:
  bool in_even_order_;
  Vector mean_;
  Matrix white_;
  Matrix root_;
};

struct Quadratics {
  Matrix coefficients;  // a column per function, for multiply_quadratic_terms()
  Matrix residuals;     // per point; scaled so that their mean square is what the quadratic lacks
};

class QuadraticFit {
 public:
  // The fewest points that both fix a quadratic and show what it lacks.
  static Eigen::Index least_size(Eigen::Index dimension);

  // The design has a row per point.
  explicit QuadraticFit(Matrix design);

  // Takes a row per point and a column per function. All is NaN if the design fixes no quadratic.
  Quadratics fit(const Matrix& values) const;

 private:
  Matrix design_;
  Matrix solver_;  // from values to coefficients
};

}  // namespace tenon
