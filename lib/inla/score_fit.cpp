#include "inla/score_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "numeric/normal.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {
namespace {

// Knots are at the quantiles of normal scores this far apart, so that a gap between two, over this
// number, is a local standard deviation.
constexpr double kKnotSpacing = 0.6;
constexpr int kKnots = 12;

// A broken line through its knots, which goes straight on past both ends.
struct BrokenLine {
  std::vector<double> knots;
  Vector heights;

  int piece(double x) const {
    int count = 0;
    for (size_t k = 1; k + 1 < knots.size(); ++k) count += knots[k] <= x ? 1 : 0;
    return count;
  }
  double gap(int piece) const { return knots[piece + 1] - knots[piece]; }
  double slope(int piece) const { return (heights[piece + 1] - heights[piece]) / gap(piece); }
  double at(double x) const {
    const int k = piece(x);
    return heights[k] + slope(k) * (x - knots[k]);
  }
};

std::vector<double> place_knots(const ScoredValues& points, double sd) {
  std::vector<std::pair<double, double>> sorted;
  for (size_t i = 0; i < points.value.size(); ++i) {
    if (points.weight[i] > 0) sorted.emplace_back(points.value[i], points.weight[i]);
  }
  std::sort(sorted.begin(), sorted.end(), [](auto& a, auto& b) { return a.first < b.first; });
  std::vector<double> knots;
  size_t i = 0;
  double below = 0;
  for (int k = 0; k < kKnots; ++k) {
    const double probability = normal_cdf(kKnotSpacing * (k - 0.5 * (kKnots - 1)));
    while (i + 1 < sorted.size() && below + sorted[i].second < probability) {
      below += sorted[i++].second;
    }
    const size_t count = knots.size();
    const double least_gap = count < 2 ? 1e-3 * sd : 0.25 * (knots[count - 1] - knots[count - 2]);
    if (count == 0 || sorted[i].first > knots.back() + least_gap) knots.push_back(sorted[i].first);
  }
  if (knots.size() == 1) knots = {knots[0] - sd, knots[0] + sd};
  return knots;
}

class Regression {
 public:
  Regression(const ScoredValues& points, double sd)
      : points_(points), line_{place_knots(points, sd), {}} {
    const auto size = static_cast<Eigen::Index>(line_.knots.size());
    gram_ = Matrix::Zero(size, size);
    moments_ = Vector::Zero(size);
    for (size_t i = 0; i < points.value.size(); ++i) {
      const double weight = points.weight[i];
      if (weight == 0) continue;
      int k = line_.piece(points.value[i]);
      double right = (points.value[i] - line_.knots[k]) / line_.gap(k);
      gram_(k, k) += weight * (1 - right) * (1 - right);
      gram_(k + 1, k) += weight * (1 - right) * right;
      gram_(k + 1, k + 1) += weight * right * right;
      moments_[k] += weight / line_.gap(k);
      moments_[k + 1] -= weight / line_.gap(k);

      k = line_.piece(points.linear[i]);
      right = (points.linear[i] - line_.knots[k]) / line_.gap(k);
      moments_[k] += weight * (points.score[i] * (1 - right) - 1 / line_.gap(k));
      moments_[k + 1] += weight * (points.score[i] * right + 1 / line_.gap(k));
    }
  }

  // A Gaussian's line is straight. Each bend has a normal prior, in units of the local precision,
  // and `noise` is the sampling variance of the mean score.
  const BrokenLine& solve(double noise) {
    constexpr double kBendSd = 0.25;
    Matrix system = gram_;
    for (int k = 1; k + 1 < static_cast<int>(line_.knots.size()); ++k) {
      const double before = 1 / line_.gap(k - 1);
      const double after = 1 / line_.gap(k);
      const double local_sd = 0.5 * (line_.gap(k - 1) + line_.gap(k)) / kKnotSpacing;
      const Eigen::Vector3d bend =
          Eigen::Vector3d(before, -before - after, after) * (local_sd * local_sd / kBendSd);
      system.block<3, 3>(k - 1, k - 1) += noise * bend * bend.transpose();
    }
    line_.heights = system.llt().solve(moments_);
    return line_;
  }

  double noise() const {
    double total = 0;
    for (size_t i = 0; i < points_.value.size(); ++i) {
      if (points_.weight[i] == 0) continue;
      const double term = points_.weight[i] * (points_.score[i] - line_.at(points_.value[i]));
      total += term * term;
    }
    return total;
  }

 private:
  const ScoredValues& points_;
  BrokenLine line_;
  Matrix gram_;  // its lower triangle
  Vector moments_;
};

// Continues a log density outward, to where nothing is left of it. It falls at least exponentially.
void add_tail(double step, double slope, double curvature, double floor, std::vector<double>& nodes,
              std::vector<double>& log_density) {
  constexpr double kGrowth = 1.15;
  constexpr double kLeastFall = 0.03;  // over the first step
  const double start = nodes.back();
  const double height = log_density.back();
  slope = std::min(slope * step, -kLeastFall) / step;
  for (double distance = step; log_density.back() > floor; distance += step *= kGrowth) {
    nodes.push_back(start + distance);
    log_density.push_back(height + distance * (slope + 0.5 * std::min(curvature, 0.0) * distance));
  }
}

GridDensity integrate(const BrokenLine& line) {
  constexpr int kSteps = 6;
  constexpr double kDepth = 20;
  const int last = static_cast<int>(line.knots.size()) - 2;
  std::vector<double> nodes{line.knots[0]};
  std::vector<double> log_density{0};
  for (int k = 0; k <= last; ++k) {
    const double height = log_density.back();
    for (int step = 1; step <= kSteps; ++step) {
      const double distance = line.gap(k) * step / kSteps;
      nodes.push_back(line.knots[k] + distance);
      log_density.push_back(height + distance * (line.heights[k] + 0.5 * line.slope(k) * distance));
    }
  }
  const double floor = *std::max_element(log_density.begin(), log_density.end()) - kDepth;
  const double least_gap = (line.knots.back() - line.knots.front()) / (2 * kKnots);
  const auto step_beyond = [&](int piece) { return std::max(line.gap(piece), least_gap) / kSteps; };
  add_tail(step_beyond(last), line.heights[last + 1], line.slope(last), floor, nodes, log_density);
  std::reverse(nodes.begin(), nodes.end());
  std::reverse(log_density.begin(), log_density.end());
  add_tail(-step_beyond(0), line.heights[0], line.slope(0), floor, nodes, log_density);
  std::reverse(nodes.begin(), nodes.end());
  std::reverse(log_density.begin(), log_density.end());
  return {std::move(nodes), std::move(log_density)};
}

}  // namespace

ScoreFit fit_scores(const ScoredValues& points) {
  const auto count = static_cast<Eigen::Index>(points.value.size());
  const auto weight = Eigen::ArrayXd::Map(points.weight.data(), count);
  const auto value = Eigen::ArrayXd::Map(points.value.data(), count);
  const auto linear = Eigen::ArrayXd::Map(points.linear.data(), count);
  const double mean = (weight * value).sum();
  const double variance = (weight * (value - mean).square()).sum();
  // The noise of points whose scores said nothing, and the share of it that comes from values and
  // their approximations falling between different knots.
  const double plain_noise = weight.square().sum() / variance;
  const double crossing = 3 * std::sqrt((weight * (value - linear).square()).sum() / variance);

  Regression regression(points, std::sqrt(variance));
  regression.solve(plain_noise);
  const BrokenLine& line = regression.solve(regression.noise() + (crossing + 1e-4) * plain_noise);
  return {integrate(line), std::sqrt(regression.noise() * variance)};
}

}  // namespace tenon
