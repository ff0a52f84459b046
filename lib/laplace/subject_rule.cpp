#include "laplace/subject_rule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "numeric/golden_ratio.hpp"
#include "numeric/normal.hpp"
#include "numeric/quadrature.hpp"
#include "numeric/random.hpp"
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

void put_centre_first(std::vector<Node>& nodes) {
  std::iter_swap(nodes.begin(),
                 std::min_element(nodes.begin(), nodes.end(), [](const Node& a, const Node& b) {
                   return squared_length(a.z) < squared_length(b.z);
                 }));
}

SubjectRule in_all_lanes(std::vector<Node> nodes) {
  put_centre_first(nodes);
  SubjectRule rule;
  for (const Node& node : nodes) {
    for (const double z : node.z) rule.nodes.push_back(broadcast(z));
    rule.log_weights.push_back(broadcast(node.log_weight));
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

using Columns = std::vector<std::vector<double>>;

// Gram-Schmidt, to columns of a given squared length.
void make_perpendicular(Columns& columns, double length) {
  for (size_t i = 0; i < columns.size(); ++i) {
    std::vector<double>& column = columns[i];
    for (size_t j = 0; j < i; ++j) {
      const double overlap =
          std::inner_product(column.begin(), column.end(), columns[j].begin(), 0.0) / length;
      for (size_t k = 0; k < column.size(); ++k) column[k] -= overlap * columns[j][k];
    }
    const double scale = std::sqrt(length / squared_length(column));
    for (double& z : column) z *= scale;
  }
}

// Row k of the columns becomes the nodes 2k and 2k + 1 of one lane, with either sign.
void write_mirrored(const Columns& columns, int lane, Pack* nodes) {
  const size_t dimension = columns.size();
  for (size_t i = 0; i < dimension; ++i) {
    for (size_t k = 0; k < columns[i].size(); ++k) {
      nodes[2 * k * dimension + i][lane] = columns[i][k];
      nodes[(2 * k + 1) * dimension + i][lane] = -columns[i][k];
    }
  }
}

// Sobol points with their mirror images, made to have exactly unit covariance. Each lane has a
// scramble of its own, so that the subjects' errors tend to cancel.
SubjectRule scattered(int dimension, int size) {
  const int half = size / 2;
  SubjectRule rule{std::vector<Pack>(size_t(size) * dimension),
                   std::vector<Pack>(size, broadcast(-std::log(size)))};
  Columns columns(dimension, std::vector<double>(half));
  std::vector<double> point(dimension);
  for (int lane = 0; lane < kLanes; ++lane) {
    const Sobol sobol(dimension, lane);
    for (int k = 0; k < half; ++k) {
      sobol.point(k, point);
      for (int i = 0; i < dimension; ++i) columns[i][k] = normal_quantile(point[i]);
    }
    make_perpendicular(columns, half);
    write_mirrored(columns, lane, rule.nodes.data());
  }
  return rule;
}

// Logistic coordinates are as wide as the normal's, with heavier tails.
void scatter_logistically(const Sobol& sobol, std::vector<Node>& nodes) {
  constexpr double kScale = 0.65;
  for (size_t k = 0; k < nodes.size(); ++k) {
    Node& node = nodes[k];
    sobol.point(k, node.z);
    node.log_weight = -std::log(nodes.size());
    for (double& z : node.z) {
      const double u = z;
      z = kScale * std::log(u / (1 - u));
      node.log_weight += log_normal(z) - std::log(u * (1 - u) / kScale);
    }
  }
  put_centre_first(nodes);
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

// A star with the squared radius s has weight d / s. Degrees 5 and 7 ask that s have the mean d + 2
// and the variance 2 (d + 2), and a positive weight at the centre that it exceed d. So most stars
// are just above d, and a few far out.
SubjectRule star_rule(int dimension, int stars) {
  constexpr int kVariants = 64;
  constexpr double kNear = 1.8;  // below the mean
  const double d = dimension;
  const double far = 2 * (d + 2) / kNear;
  const double far_share = kNear / (kNear + far);
  const size_t size = 1 + 2 * size_t(dimension) * stars;
  SubjectRule rule{std::vector<Pack>(kVariants * size * dimension),
                   std::vector<Pack>(kVariants * size), kVariants};
  Random random(0, 0);
  Columns axes(dimension, std::vector<double>(dimension));
  double due = 0.5;
  for (int subject = 0; subject < kVariants * kLanes; ++subject) {
    const size_t centre = subject / kLanes * size;
    const int lane = subject % kLanes;
    double left = 1;
    for (size_t first = centre + 1; first < centre + size; first += 2 * size_t(dimension)) {
      const bool is_far = (due += far_share) >= 1;
      if (is_far) due -= 1;
      const double squared_radius = d + 2 + (is_far ? far : -kNear);
      for (std::vector<double>& axis : axes) random.fill_normal(axis);
      make_perpendicular(axes, squared_radius);
      write_mirrored(axes, lane, &rule.nodes[first * dimension]);
      const double weight = 0.5 / (squared_radius * stars);
      for (int k = 0; k < 2 * dimension; ++k) rule.log_weights[first + k][lane] = std::log(weight);
      left -= 2 * d * weight;
    }
    rule.log_weights[centre][lane] = std::log(left);
  }
  return rule;
}

SubjectRule random_rule(int dimension, int size, uint64_t seed) {
  if (dimension == 1) {
    const double shift = std::ldexp(static_cast<double>(seed * kGoldenRatioBits), -64);
    return in_all_lanes(stretched_line(size, 32.0 / size, 0.65 * size, shift));
  }
  // Subjects with the same nodes would share their error, and so be drawn alike. Each lane has its
  // own, and every other block their mirror images.
  const size_t coordinates = size_t(size) * dimension;
  SubjectRule rule{std::vector<Pack>(2 * coordinates), std::vector<Pack>(2 * size_t(size)), 2};
  std::vector<Node> nodes(size, {std::vector<double>(dimension), 0});
  for (int lane = 0; lane < kLanes; ++lane) {
    scatter_logistically(Sobol(dimension, seed * kLanes + lane), nodes);
    for (size_t k = 0; k < coordinates; ++k) {
      const Node& node = nodes[k / dimension];
      rule.nodes[k][lane] = node.z[k % dimension];
      rule.nodes[coordinates + k][lane] = -node.z[k % dimension];
    }
    for (int k = 0; k < 2 * size; ++k) rule.log_weights[k][lane] = nodes[k % size].log_weight;
  }
  return rule;
}

}  // namespace tenon
