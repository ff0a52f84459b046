#include "laplace/subject_rule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numeric/normal.hpp"
#include "numeric/quadrature.hpp"
#include "numeric/sobol.hpp"

namespace tenon {
namespace {

constexpr int kMaxProductDimension = 6;

struct Node {
  std::vector<double> z;
  double log_weight;
};

double squared_length(const std::vector<double>& z) {
  return std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
}

double log_normal(double z) { return -0.5 * (z * z + std::log(2 * std::numbers::pi)); }

SubjectRule in_all_lanes(std::vector<Node> nodes) {
  std::iter_swap(nodes.begin(),
                 std::min_element(nodes.begin(), nodes.end(), [](const Node& a, const Node& b) {
                   return squared_length(a.z) < squared_length(b.z);
                 }));
  SubjectRule rule;
  for (const Node& node : nodes) {
    for (const double z : node.z) rule.nodes.push_back(broadcast(z));
    rule.log_weights.push_back(node.log_weight);
  }
  return rule;
}

std::vector<Node> product(const std::vector<Node>& left, const std::vector<Node>& right) {
  std::vector<Node> nodes;
  for (const Node& first : left) {
    for (const Node& second : right) {
      Node& node = nodes.emplace_back(Node{first.z, first.log_weight + second.log_weight});
      node.z.insert(node.z.end(), second.z.begin(), second.z.end());
    }
  }
  return nodes;
}

// The trapezoid rule in t, where z = scale * sinh(t), out to |z| = reach: dense at the centre and
// wide, for integrands with a cliff on one side and the prior's tail on the other.
std::vector<Node> stretched_line(int size, double scale, double reach, double shift) {
  const double step = 2 * std::asinh(reach / scale) / size;
  std::vector<Node> nodes;
  for (int k = 0; k < size; ++k) {
    const double t = step * (k + shift - 0.5 * size);
    const double z = scale * std::sinh(t);
    nodes.push_back({{z}, std::log(step * scale * std::cosh(t)) + log_normal(z)});
  }
  return nodes;
}

// Gauss-Hermite rules, then stretched lines; empty past the last.
std::vector<Node> line_rule(int level) {
  constexpr std::array kOrders{2, 3, 4, 5, 7, 10, 15, 23};
  constexpr int kStretched = 4;
  const int doublings = level - static_cast<int>(kOrders.size());
  if (doublings >= kStretched) return {};
  if (doublings >= 0) {
    return stretched_line(48 << doublings, 0.8 / (1 << doublings), 30 << doublings, 0.5);
  }
  const Quadrature line = gauss_hermite(kOrders[level]);
  std::vector<Node> nodes;
  for (int i = 0; i < kOrders[level]; ++i)
    nodes.push_back({{line.nodes[i]}, std::log(line.weights[i])});
  return nodes;
}

// Sobol points with their mirror images, made to have exactly unit covariance. Each lane has a
// scramble of its own, so that the subjects' errors tend to cancel.
SubjectRule scattered(int dimension, int size) {
  const int half = size / 2;
  SubjectRule rule{std::vector<Pack>(size_t(size) * dimension),
                   std::vector<double>(size, -std::log(size))};
  std::vector<std::vector<double>> columns(dimension, std::vector<double>(half));
  std::vector<double> point(dimension);
  for (int lane = 0; lane < kLanes; ++lane) {
    const Sobol sobol(dimension, lane);
    for (int k = 0; k < half; ++k) {
      sobol.point(k, point);
      for (int i = 0; i < dimension; ++i) columns[i][k] = normal_quantile(point[i]);
    }
    for (int i = 0; i < dimension; ++i) {
      std::vector<double>& column = columns[i];
      for (int j = 0; j < i; ++j) {
        const double overlap =
            std::inner_product(column.begin(), column.end(), columns[j].begin(), 0.0) / half;
        for (int k = 0; k < half; ++k) column[k] -= overlap * columns[j][k];
      }
      const double scale = std::sqrt(half / squared_length(column));
      for (int k = 0; k < half; ++k) {
        column[k] *= scale;
        rule.nodes[size_t(2 * k) * dimension + i][lane] = column[k];
        rule.nodes[size_t(2 * k + 1) * dimension + i][lane] = -column[k];
      }
    }
  }
  return rule;
}

}  // namespace

std::vector<int> coarsest_levels(int dimension) {
  if (dimension == 1) return {1};
  return std::vector<int>(dimension <= kMaxProductDimension ? dimension : 1);
}

std::optional<SubjectRule> subject_rule(int dimension, const std::vector<int>& levels) {
  constexpr size_t kMaxNodes = 4096;
  if (dimension == 0) return SubjectRule();
  if (dimension > kMaxProductDimension) {
    const size_t size = size_t(std::bit_ceil(4U * dimension)) << levels[0];
    if (size > kMaxNodes) return std::nullopt;
    return scattered(dimension, static_cast<int>(size));
  }
  std::vector<Node> nodes{{{}, 0}};
  for (const int level : levels) {
    const std::vector<Node> line = line_rule(level);
    if (line.empty() || nodes.size() * line.size() > kMaxNodes) return std::nullopt;
    nodes = product(nodes, line);
  }
  return in_all_lanes(std::move(nodes));
}

SubjectRule random_rule(int dimension, int size, uint64_t seed) {
  if (dimension == 1) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const double shift = std::ldexp(static_cast<double>(seed * kGoldenRatio), -64);
    return in_all_lanes(stretched_line(size, 32.0 / size, 0.65 * size, shift));
  }
  // Logistic coordinates, as wide as the normal's and with heavier tails.
  constexpr double kScale = 0.65;
  const Sobol sobol(dimension, seed);
  std::vector<Node> nodes(size, {std::vector<double>(dimension), -std::log(size)});
  for (int k = 0; k < size; ++k) {
    sobol.point(k, nodes[k].z);
    for (double& z : nodes[k].z) {
      const double u = z;
      z = kScale * std::log(u / (1 - u));
      nodes[k].log_weight += log_normal(z) - std::log(u * (1 - u) / kScale);
    }
  }
  return in_all_lanes(std::move(nodes));
}

}  // namespace tenon
