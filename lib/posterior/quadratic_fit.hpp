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

  const Vector& mean() const { return mean_; }
  Eigen::Index count() const { return white_.rows(); }
  Eigen::Index dimension() const { return white_.cols(); }
  // So many of them, moved to keep that mean and covariance; a row each.
  Matrix rows(Eigen::Index count) const;
  // The same, moved further to have nearly the third moments of all.
  Matrix design(Eigen::Index count) const;
  // Those that are furthest from the mean.
  Matrix furthest(Eigen::Index count) const;
  // The points of such rows, as columns.
  Matrix points(const Matrix& rows) const;

 private:
  bool in_even_order_;
  Vector mean_;
  Matrix white_;
  Matrix root_;
};

// A column per function.
struct Quadratics {
  Matrix coefficients;  // for multiply_quadratic_terms()
  Vector variance;      // of the function over the design
  // Per point of the design, scaled so that their mean square is what the quadratic lacks.
  Matrix residuals;
  // At the furthest draws, where a heavy tail would hide from the design.
  Matrix far_residuals;
  double far_share = 0;  // of the posterior, that each of those stands for
};

class QuadraticFit {
 public:
  // The fewest points that both fix a quadratic and show what it lacks.
  static Eigen::Index least_size(Eigen::Index dimension);

  // Rough nanoseconds to make one from so many draws, and for one value of a quadratic.
  static double cost(Eigen::Index dimension, Eigen::Index size, Eigen::Index draws);
  static double value_cost(Eigen::Index dimension);

  QuadraticFit(const WhiteDraws& draws, Eigen::Index size);

  // Where to evaluate the functions, as columns: the design, and then a few far draws.
  const Matrix& points() const { return points_; }
  // Takes a row per point and a column per function. All is NaN if the design fixes no quadratic.
  Quadratics fit(const Matrix& values) const;

 private:
  Matrix rows_;  // of the points
  Matrix points_;
  double far_share_;
  Matrix solver_;  // from values to coefficients
};

}  // namespace tenon
