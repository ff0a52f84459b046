// Chooses how finely subjects are integrated, axis by axis: often one effect needs many nodes and
// the others two.
//
// A coarse rule's error is a smooth function of the parameters, and over the posterior's range it
// is nearly linear. So a fine rule is used at a few points only, to measure that line; the rule
// that does the work need only be fine enough for its error to be straight.
#pragma once

#include <functional>
#include <vector>

#include "laplace/subject_rule.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

struct ChosenRule {
  SubjectRule rule;
  std::vector<int> levels{};
  // Add constant + tilt'position to the log density that the rule gives. Empty for no tilt.
  double constant = 0;
  Vector tilt{};
  SubjectRule reference{};  // the fine rule, with three nodes an axis where that is cheap
  double remainder = 0;     // what still finer rules add to its log density
  double error = 0;         // what is left, as a shift in posterior standard deviations
};

// The log density of a position under a rule, with its gradient.
using RuleDensity = std::function<double(const Vector&, const SubjectRule&, Vector& gradient)>;

// `probes` are positions spread evenly about the mode, the hardest first; `covariance` is that of
// their leading entries. No rule coarser than `least` is chosen. With `baskets` the integrals
// themselves are results, and the reference must get those right too.
ChosenRule choose_rule(int dimension, const std::vector<int>& least, const RuleDensity& density,
                       const std::vector<Vector>& probes, const Matrix& covariance,
                       double tolerance, bool baskets);

}  // namespace tenon
