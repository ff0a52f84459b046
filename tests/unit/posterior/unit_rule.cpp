#include "posterior/unit_rule.hpp"

#include <cmath>

#include "support/test.hpp"

using namespace tenon;

namespace {

constexpr int kDimension = 5, kUnits = 20, kProbes = 8;

// Of exp(sum of t z), whose logarithm is the sum of t^2 / 2. The last axis is much the steepest.
double tilt(int axis, int probe) { return (axis == kDimension - 1 ? 2 : 0.3) * (1 + 0.02 * probe); }

Matrix log_integrals(const SubjectRule& rule) {
  Matrix values(kUnits, kProbes);
  for (int probe = 0; probe < kProbes; ++probe) {
    double sum = 0;
    for (int node = 0; node < rule.size(); ++node) {
      double term = rule.log_weights[node][0];
      for (int axis = 0; axis < kDimension; ++axis)
        term += tilt(axis, probe) * rule.nodes[node * kDimension + axis][0];
      sum += std::exp(term);
    }
    values.col(probe).setConstant(std::log(sum));
  }
  return values;
}

double error_in_total(const UnitRule& chosen) {
  double exact = 0;
  for (int probe = 0; probe < kProbes; ++probe) {
    for (int axis = 0; axis < kDimension; ++axis) exact += std::pow(tilt(axis, probe), 2) / 2;
  }
  return (log_integrals(chosen.rule).sum() - kUnits * exact) / kProbes + chosen.correction.sum();
}

}  // namespace

// No rule with as many nodes on every axis as the last one needs would be affordable.
TEST(only_the_hard_axis_gets_many_nodes) {
  const UnitRule chosen =
      choose_unit_rule({kDimension, log_integrals, [](int nodes) { return 1e4 * nodes; }}, 0.02);
  CHECK(chosen.rule.size() <= 150 && chosen.error < 0.02);
  CHECK_NEAR(error_in_total(chosen), 0, 0.002);
}

TEST(a_rule_that_cannot_be_refined_enough_admits_its_error) {
  const auto cost = [](int nodes) { return nodes <= 64 ? 1.0 : HUGE_VAL; };
  const UnitRule chosen = choose_unit_rule({kDimension, log_integrals, cost}, 0.02);
  CHECK(std::abs(error_in_total(chosen)) > 0.02);
  CHECK(chosen.error > std::abs(error_in_total(chosen)));
}
