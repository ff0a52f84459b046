// Quasi-Newton ascent of a log density whose approximation is renewed as the search moves.
#pragma once

#include <cmath>
#include <functional>

#include "numeric/symmetric.hpp"

namespace tenon {

struct Objective {
  std::function<double(const Vector& x, Vector& gradient)> evaluate;
  // Called at each accepted point; returns whether it changed the function.
  std::function<bool(const Vector& x)> renew;
  // It holds only so far from where a climb starts, in any coordinate. The climb ends there.
  double reach = INFINITY;
};

struct Peak {
  Vector x;
  Matrix covariance;  // minus the inverse Hessian, made positive definite; empty at first
  bool converged = false;
  int steps = 0;
};

// Sets the covariance from differences of gradients, along the axes of the last one.
void measure_curvature(const Objective& objective, const Vector& gradient, Peak& peak);

// Moves the peak until it is within `tolerance` standard deviations of a maximum.
void climb(const Objective& objective, double tolerance, Peak& peak);

}  // namespace tenon
