#include "laplace/subject_rule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numeric/normal.hpp"
#include "numeric/quadrature.hpp"
#include "numeric/random.hpp"
#include "numeric/sobol.hpp"

namespace tenon {
namespace {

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

std::vector<Node> product_nodes(int dimension, int order) {
  const Quadrature line = gauss_hermite(order);
  std::vector<Node> nodes{{{}, 0}};
  for (int k = 0; k < dimension; ++k) {
    std::vector<Node> longer;
    for (const Node& node : nodes) {
      for (int i = 0; i < order; ++i) {
        longer.push_back({node.z, node.log_weight + std::log(line.weights[i])});
        longer.back().z.push_back(line.nodes[i]);
      }
    }
    nodes = std::move(longer);
  }
  return nodes;
}

// Stroud's rule of degree 5 in three dimensions or more: the corners of a cube, and two points on
// each axis.
SubjectRule cube_and_axes(int dimension) {
  const double n = dimension;
  std::vector<Node> nodes = product_nodes(dimension, 2);
  for (Node& corner : nodes) {
    for (double& z : corner.z) z *= std::sqrt((n + 2) / (n - 2));
    corner.log_weight += 2 * std::log((n - 2) / (n + 2));
  }
  for (int k = 0; k < 2 * dimension; ++k) {
    nodes.push_back({std::vector<double>(dimension), 2 * std::log(2 / (n + 2))});
    nodes.back().z[k / 2] = (k % 2 == 0 ? 1 : -1) * std::sqrt((n + 2) / 2);
  }
  return in_all_lanes(std::move(nodes));
}

// The trapezoid rule in t, where z = scale * sinh(t), out to |z| = reach: dense at the centre and
// wide, for integrands with a cliff on one side and the prior's tail on the other.
SubjectRule stretched_line(int size, double scale, double reach, double shift) {
  const double step = 2 * std::asinh(reach / scale) / size;
  std::vector<Node> nodes;
  for (int k = 0; k < size; ++k) {
    const double t = step * (k + shift - 0.5 * size);
    const double z = scale * std::sinh(t);
    nodes.push_back({{z}, std::log(step * scale * std::cosh(t)) + log_normal(z)});
  }
  return in_all_lanes(std::move(nodes));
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

std::optional<SubjectRule> line_rule(int level) {
  constexpr std::array kOrders{3, 5, 7, 11, 15, 23};
  constexpr int kCount = kOrders.size();
  if (level < kCount) return in_all_lanes(product_nodes(1, kOrders[level]));
  if (level > kCount + 3) return std::nullopt;
  const int doublings = level - kCount;
  return stretched_line(48 << doublings, 0.8 / (1 << doublings), 30 << doublings, 0.5);
}

}  // namespace

std::optional<SubjectRule> subject_rule(int dimension, int level) {
  constexpr int kMaxNodes = 3200;
  constexpr int kMaxProductDimension = 5;
  constexpr std::array kOrders{2, 3, 4, 5, 7, 9, 13, 19, 27};
  if (dimension == 0) return level == 0 ? std::optional(SubjectRule()) : std::nullopt;
  if (dimension == 1) return line_rule(level);
  if (dimension > kMaxProductDimension) {
    const int size = static_cast<int>(std::bit_ceil(4U * dimension)) << (2 * std::min(level, 8));
    return size <= kMaxNodes ? std::optional(scattered(dimension, size)) : std::nullopt;
  }
  if (dimension >= 3 && level == 1) return cube_and_axes(dimension);
  const size_t rank = dimension >= 3 && level > 1 ? level - 1 : level;
  if (rank >= kOrders.size() || std::pow(kOrders[rank], dimension) > kMaxNodes) return std::nullopt;
  return in_all_lanes(product_nodes(dimension, kOrders[rank]));
}

SubjectRule random_rule(int dimension, int size, uint64_t seed) {
  if (dimension == 1) {
    return stretched_line(size, std::min(2.0, 32.0 / size), 0.5 * size, Random(seed, 0).uniform());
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
