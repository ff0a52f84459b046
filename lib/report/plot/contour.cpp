// The sample is whitened, so that a narrow ridge is resolved as well as a round hill; shrunk by as
// much as the kernel will spread it; binned; smoothed; and traced by marching squares.
#include "report/plot/contour.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "numeric/matrix_product.hpp"
#include "numeric/sort.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

constexpr int kSide = 49;  // nodes; those on the border stay at zero, which closes every curve
constexpr int kCentre = kSide / 2;
constexpr double kSpacing = 0.2;  // in standard deviations

using Surface = Matrix;  // node (i, j) is at i * kSide + j, in column i

// x = mean_x + sd_x u, and y = mean_y + slope u + rest v.
struct Whitening {
  double mean_x, mean_y, sd_x, slope, rest;
};

Whitening whitening_of(std::span<const double> x, std::span<const double> y) {
  Whitening map{mean_of(x), mean_of(y), sd_of(x), 0, 0};
  const auto centred = [](std::span<const double> values, double mean) {
    return Vector::Map(values.data(), std::ssize(values)).array() - mean;
  };
  map.slope = (centred(x, map.mean_x) * centred(y, map.mean_y)).sum();
  map.slope /= static_cast<double>(x.size() - 1) * map.sd_x;
  map.rest = std::sqrt(variance_of(y, map.mean_y) - map.slope * map.slope);
  return map;
}

bool is_inner(double place) { return place >= 1 && place < kSide - 2; }

// Each point's weight is shared among the four nodes around it.
Surface binned(std::span<const double> x, std::span<const double> y, const Whitening& map,
               double shrinkage) {
  Surface surface = Surface::Zero(kSide, kSide);
  const double per_x = shrinkage / kSpacing / map.sd_x, per_y = shrinkage / kSpacing / map.rest;
  const double slope = map.slope / map.sd_x;
  for (size_t n = 0; n < x.size(); ++n) {
    const double row = kCentre + (x[n] - map.mean_x) * per_x;
    const double column = kCentre + (y[n] - map.mean_y - slope * (x[n] - map.mean_x)) * per_y;
    if (!is_inner(row) || !is_inner(column)) continue;
    const int i = static_cast<int>(row), j = static_cast<int>(column);
    const double s = row - i, t = column - j;
    const Eigen::Vector2d shares(1 - t, t);
    surface.block<2, 1>(j, i) += (1 - s) * shares;
    surface.block<2, 1>(j, i + 1) += s * shares;
  }
  return surface;
}

Surface smoothed(const Surface& surface, double bandwidth) {
  Matrix kernel = Matrix::Zero(kSide, kSide);
  for (int step = 0; step < kSide && step * kSpacing < 4 * bandwidth; ++step) {
    const double weight = std::exp(-std::pow(step * kSpacing / bandwidth, 2) / 2);
    for (const int diagonal : {step, -step}) kernel.diagonal(diagonal).setConstant(weight);
  }
  for (const int border : {0, kSide - 1}) kernel.row(border).setZero();
  Matrix half, whole;
  multiply(kernel, surface, half);
  multiply(half, kernel.transpose(), whole);
  return whole;
}

// The heights above which the shares of the mass lie.
std::vector<double> contour_levels(const Surface& surface, std::span<const double> shares) {
  const double total = surface.sum();
  // All nodes this low hold too little to reach any level, and need no sorting.
  const double lowest = (1 - std::ranges::max(shares)) * total / (kSide * kSide);
  std::vector<double> heights;
  std::ranges::copy_if(std::span(surface.data(), kSide * kSide), std::back_inserter(heights),
                       [&](double height) { return height >= lowest; });
  const std::vector<IndexedValue> sorted = sort_with_indices(heights);
  std::vector<double> levels;
  for (const double share : shares) {
    size_t last = sorted.size() - 1;
    for (double mass = sorted[last].value; last > 0 && mass < share * total;)
      mass += sorted[--last].value;
    levels.push_back(sorted[last].value);
  }
  return levels;
}

// Edge 2n joins node n to n + 1, and edge 2n + 1 joins it to n + kSide. The result takes each edge
// that the contour crosses to the next one along it, and the others to -1.
std::vector<int> link_edges(const Surface& surface, double level) {
  std::vector<int> next(2 * surface.size(), -1);
  for (int n = 0; n + kSide + 1 < kSide * kSide; ++n) {
    const std::array corners = {n, n + 1, n + kSide + 1, n + kSide};
    const std::array edges = {2 * n, 2 * (n + 1) + 1, 2 * (n + kSide), 2 * n + 1};
    const auto is_high = [&](int corner) { return surface(corners[corner % 4]) > level; };
    if ((is_high(0) + is_high(1) + is_high(2) + is_high(3)) % 4 == 0) continue;
    for (int in = 0; in < 4; ++in) {
      if (is_high(in) || !is_high(in + 1)) continue;
      int out = in + 1;
      while (is_high(out + 1)) ++out;
      next[edges[in]] = edges[out % 4];
    }
  }
  return next;
}

void trace(const Surface& surface, double level, const Whitening& map, Outline& outline) {
  const auto add_crossing = [&](int edge) {
    const int node = edge / 2;
    const bool down = edge % 2 == 1;
    const double share =
        (level - surface(node)) / (surface(node + (down ? kSide : 1)) - surface(node));
    const int row = node / kSide;
    const double u = kSpacing * (row - kCentre + (down ? share : 0));
    const double v = kSpacing * (node % kSide - kCentre + (down ? 0 : share));
    outline.x.push_back(map.mean_x + map.sd_x * u);
    outline.y.push_back(map.mean_y + map.slope * u + map.rest * v);
  };
  std::vector<int> next = link_edges(surface, level);
  for (int first = 0; first < static_cast<int>(next.size()); ++first) {
    if (next[first] < 0) continue;
    for (int edge = first; next[edge] >= 0; edge = std::exchange(next[edge], -1))
      add_crossing(edge);
    add_crossing(first);
    outline.x.push_back(kUndefined);
    outline.y.push_back(kUndefined);
  }
}

}  // namespace

Outline density_contours(std::span<const double> x, std::span<const double> y,
                         std::span<const double> shares) {
  Outline outline;
  const Whitening map = whitening_of(x, y);
  if (!(map.rest > 1e-6 * std::abs(map.slope))) return outline;
  const double bandwidth = std::min(1.2 * std::pow(static_cast<double>(x.size()), -1.0 / 6), 0.7);
  const Surface surface =
      smoothed(binned(x, y, map, std::sqrt(1 - bandwidth * bandwidth)), bandwidth);
  for (const double level : contour_levels(surface, shares)) trace(surface, level, map, outline);
  return outline;
}

}  // namespace tenon
