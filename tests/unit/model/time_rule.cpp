#include "model/event/time_rule.hpp"

#include <cmath>

#include "support/test.hpp"

using namespace tenon;

namespace {

// The integral of t^(shape - 1) exp(rate t) from 0, by its power series.
long double series(long double shape, long double rate, long double to) {
  long double sum = 0, term = std::pow(to, shape);
  for (int k = 0; k < 120; term *= rate * to / ++k) sum += term / (shape + k);
  return sum;
}

double relative_error(const std::vector<TimeNode>& nodes, double shape, double rate, double from,
                      double to) {
  double sum = 0;
  for (const TimeNode& node : nodes) {
    sum += node.weight * std::pow(node.time, shape - 1) * std::exp(rate * node.time);
  }
  return static_cast<double>(sum / (series(shape, rate, to) - series(shape, rate, from)) - 1);
}

}  // namespace

TEST(plain_rules_follow_the_steepness_they_are_given) {
  TimeRule rule;
  for (double width = 0.01; width < 12; width *= 1.1) {
    std::vector<TimeNode> nodes;
    rule.plain(0, width, 1, nodes);
    CHECK_NEAR(relative_error(nodes, 1, 1, 0, width), 0, 1e-6);
    CHECK(nodes.size() <= 8);
  }
}

TEST(graded_rules_integrate_every_weibull_shape) {
  TimeRule rule;
  for (const double to : {0.01, 0.2, 0.5, 1.0}) {
    for (double length = 0.005; length < 1e3; length *= 1.15) {
      const double from = to * std::exp(-length);
      std::vector<TimeNode> nodes;
      rule.graded(from, to, kStraightChange, nodes);
      CHECK(nodes.size() <= 14 && nodes.front().time > from && nodes.back().time < to);
      for (const double shape : {0.4, 0.45, 0.5, 0.55, 0.7, 1.0, 1.3, 2.0, 3.0, 5.0}) {
        for (const double rate : {-6.0, -2.0, 0.0, 2.0, 6.0}) {
          CHECK_NEAR(relative_error(nodes, shape, rate, from, to), 0, 1e-6);
        }
      }
    }
  }
}
