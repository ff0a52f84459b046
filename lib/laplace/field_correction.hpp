// What the field's integral adds to its map's Jacobian and its value at the mode.
//
// Most of that is the log determinant of a correlation matrix: a mild, smooth function of the outer
// vector, but each value costs a factorisation. So it is measured along a few axes and interpolated
// by a quadratic, which continues as a straight line far out. Where it bends too much for that, it
// is computed at every point. For data that are not Gaussian, a tilt mends the slope that Laplace's
// method gets wrong.
#pragma once

#include "numeric/progress.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

struct Approximation;
class Evaluator;

struct FieldCorrection {
  Vector centre;
  double constant = 0;
  Matrix duals;  // column k measures the distance along axis k
  Vector slopes;
  Matrix curvature;
  Vector tilt;       // empty for none
  double error = 0;  // of the tilt, in posterior standard deviations
  // If not empty, the determinant is left to a FieldDeterminant with these steps.
  Vector exact_steps{};

  bool is_exact() const { return exact_steps.size() > 0; }
  // Returns the value, and adds the gradient.
  double add_to(const Vector& outer, Vector& gradient) const;
};

// Around the fit's peak, where it leaves the sites and the field's factor. Without `curved`, only
// the slopes are measured.
FieldCorrection measure_determinant(Approximation& fit, bool curved, Evaluator& evaluator,
                                    const Progress& progress);

// One that leaves the determinant to be computed at every point.
FieldCorrection exact_determinant(const Approximation& fit, Evaluator& evaluator);

// Sets the tilt of the fit's correction, whose centre must be near the map's anchor.
void measure_tilt(Approximation& fit, Evaluator& evaluator, int threads, const Progress& progress);

}  // namespace tenon
