// Chooses the rule that integrates each unit's effects for the model criteria.
//
// A rule's error in a unit is much the same at every draw, so fine rules at a few probes correct a
// coarse one. To second order that error is a sum over the rule's axes, and often one effect needs
// many nodes and the others two: each axis is therefore refined by itself.
#pragma once

#include <functional>

#include "laplace/subject_rule.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

struct UnitRule {
  SubjectRule rule;
  Vector reference;   // per unit, the mean over the probes of the logarithm of its integral
  Vector correction;  // per unit, to add to that logarithm
  double error = 0;   // what is left in their sum, as a mean over draws
};

struct UnitIntegrand {
  int dimension;                                        // 1 or more
  std::function<Matrix(const SubjectRule&)> at_probes;  // log integrals, with a column per probe
  std::function<double(int nodes)> cost;                // of one draw, in nanoseconds
};

UnitRule choose_unit_rule(const UnitIntegrand& integrand, double tolerance);

}  // namespace tenon
