#include "model/event/time_rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tenon {
namespace {

// kReach[n - 2] is the largest c for which n nodes integrate exp(c u) over [0, 1] to 5e-7.
constexpr std::array kReach{0.21, 1.0, 2.39, 4.32, 6.78, 9.77, 13.2, 17.2, 21.7};
// One more node for each such step past the table, up to a limit.
constexpr double kFurtherReach = 4.5;
constexpr int kMostNodes = 48;

int plain_count(double change) {
  const auto within = std::lower_bound(kReach.begin(), kReach.end(), change) - kReach.begin();
  const double further = std::ceil(std::max(change - kReach.back(), 0.0) / kFurtherReach);
  return static_cast<int>(std::min<double>(2 + static_cast<double>(within) + further, kMostNodes));
}

// The substitution t / to = u^7 exp(3.5 (1 - u)). Near 0 it turns t^(shape - 1) dt into
// u^(7 shape - 1) du, which is smooth enough for Gauss-Legendre; the second factor spreads the
// nodes out near u = 1, where a plain power would leave too few.
constexpr double kPower = 7;
constexpr double kRelief = 3.5;
constexpr int kNodesFromZero = 14;
constexpr int kGradingNodes = 8;  // beyond those that the smooth factor needs

double log_grade(double u) { return kPower * std::log(u) + kRelief * (1 - u); }
double log_grade_slope(double u) { return kPower / u - kRelief; }

// Newton's method climbs to the root of a concave function from its left.
double ungrade(double log_ratio) {
  double u = std::exp((log_ratio - kRelief) / kPower);
  for (int step = 0; step < 7; ++step) u += (log_ratio - log_grade(u)) / log_grade_slope(u);
  return u;
}

}  // namespace

const Quadrature& TimeRule::legendre(int count) {
  if (rules_.size() <= static_cast<size_t>(count)) rules_.resize(count + 1);
  if (rules_[count].nodes.empty()) rules_[count] = gauss_legendre(count);
  return rules_[count];
}

void TimeRule::exact(double from, double to, int degree, std::vector<TimeNode>& nodes) {
  const double width = to - from;
  const Quadrature& rule = legendre(degree / 2 + 1);
  for (size_t j = 0; j < rule.nodes.size(); ++j) {
    nodes.push_back({from + width * rule.nodes[j], width * rule.weights[j]});
  }
}

void TimeRule::plain(double from, double to, double steepness, std::vector<TimeNode>& nodes) {
  exact(from, to, 2 * plain_count(steepness * (to - from)) - 1, nodes);
}

void TimeRule::graded(double from, double to, double steepness, std::vector<TimeNode>& nodes) {
  const int smooth = plain_count(steepness * (to - from));
  const int most = std::max(kNodesFromZero, smooth + kGradingNodes);
  double first = 0;
  int count = most;
  if (from > 1e-100 * to) {
    // Away from 0 the nodes needed grow as the root of the stretch's length in log time.
    const double length = std::log(to / from);
    const double needed = 1.6 + (3.8 + 0.45 * std::sqrt(steepness * to)) * std::sqrt(length);
    count = std::max(smooth, static_cast<int>(std::ceil(std::min<double>(needed, most))));
    first = ungrade(-length);
  }
  const Quadrature& rule = legendre(count);
  for (int j = 0; j < count; ++j) {
    const double u = first + (1 - first) * rule.nodes[j];
    const double time = to * std::exp(log_grade(u));
    nodes.push_back({time, (1 - first) * rule.weights[j] * time * log_grade_slope(u)});
  }
}

}  // namespace tenon
