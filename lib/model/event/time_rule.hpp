// Quadrature of a hazard over a stretch of time on which it is smooth.
#pragma once

#include <vector>

#include "numeric/quadrature.hpp"

namespace tenon {

struct TimeNode {
  double time;
  double weight;
};

// The change in a log hazard that its quadrature is made to follow, along a straight line over a
// subject's whole follow-up.
inline constexpr double kStraightChange = 6.5;

// Nodes are fixed before the parameters are known, so each rule takes the steepest change in the
// log hazard that it must follow, per unit of time, and uses the fewest nodes that keep the
// relative error under 1e-6. Nodes ascend.
class TimeRule {
 public:
  // For a polynomial.
  void exact(double from, double to, int degree, std::vector<TimeNode>& nodes);
  void plain(double from, double to, double steepness, std::vector<TimeNode>& nodes);
  // For a hazard that also has a factor t^(shape - 1), with a shape from 0.4 to 5.
  void graded(double from, double to, double steepness, std::vector<TimeNode>& nodes);

 private:
  const Quadrature& legendre(int count);

  std::vector<Quadrature> rules_;  // by their number of nodes
};

}  // namespace tenon
