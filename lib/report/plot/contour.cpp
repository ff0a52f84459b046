// The sample is whitened, so that a narrow ridge is resolved as well as a round hill; shrunk by as
// much as the kernel will spread it; binned; smoothed; and traced by marching squares.
#include "report/plot/contour.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

constexpr int kSide = 49;  // nodes; those on the border stay at zero, which closes every curve
constexpr int kCentre = kSide / 2;
constexpr double kSpacing = 0.2;  // in standard deviations

using Surface = std::vector<double>;  // node (i, j) is at i * kSide + j

// x = mean_x + sd_x u, and y = mean_y + slope u + rest v.
struct Whitening {
  double mean_x, mean_y, sd_x, slope, rest;
};

Whitening whitening_of(std::span<const double> x, std::span<const double> y) {
  Whitening map{mean_of(x), mean_of(y), sd_of(x), 0, 0};
  for (size_t n = 0; n < x.size(); ++n) map.slope += (x[n] - map.mean_x) * (y[n] - map.mean_y);
  map.slope /= static_cast<double>(x.size() - 1) * map.sd_x;
  map.rest = std::sqrt(variance_of(y, map.mean_y) - map.slope * map.slope);
  return map;
}

bool is_inner(double place) { return place >= 1 && place < kSide - 2; }

// Each point's weight is shared among the four nodes around it.
Surface binned(std::span<const double> x, std::span<const double> y, const Whitening& map,
               double shrinkage) {
  Surface surface(kSide * kSide);
  for (size_t n = 0; n < x.size(); ++n) {
    const double u = (x[n] - map.mean_x) / map.sd_x;
    const double v = (y[n] - map.mean_y - map.slope * u) / map.rest;
    const double row = kCentre + u * shrinkage / kSpacing;
    const double column = kCentre + v * shrinkage / kSpacing;
    if (!is_inner(row) || !is_inner(column)) continue;
    const int node = static_cast<int>(row) * kSide + static_cast<int>(column);
    const double s = row - std::floor(row);
    const double t = column - std::floor(column);
    surface[node] += (1 - s) * (1 - t);
    surface[node + 1] += (1 - s) * t;
    surface[node + kSide] += s * (1 - t);
    surface[node + kSide + 1] += s * t;
  }
  return surface;
}

// Along the rows, which become the columns.
Surface smoothed_and_turned(const Surface& surface, double bandwidth) {
  std::vector<double> kernel;
  for (double distance = 0; distance < 4; distance += kSpacing / bandwidth) {
    kernel.push_back(std::exp(-distance * distance / 2));
  }
  const int reach = static_cast<int>(kernel.size()) - 1;
  Surface result(surface.size());
  for (int i = 1; i < kSide - 1; ++i) {
    for (int j = 1; j < kSide - 1; ++j) {
      double sum = 0;
      for (int k = std::max(j - reach, 0); k <= std::min(j + reach, kSide - 1); ++k) {
        sum += kernel[std::abs(k - j)] * surface[i * kSide + k];
      }
      result[j * kSide + i] = sum;
    }
  }
  return result;
}

// Edge 2n joins node n to n + 1, and edge 2n + 1 joins it to n + kSide. The result takes each edge
// that the contour crosses to the next one along it, and the others to -1.
std::vector<int> link_edges(const Surface& surface, double level) {
  std::vector<int> next(2 * surface.size(), -1);
  for (int n = 0; n + kSide + 1 < kSide * kSide; ++n) {
    const std::array corners = {n, n + 1, n + kSide + 1, n + kSide};
    const std::array edges = {2 * n, 2 * (n + 1) + 1, 2 * (n + kSide), 2 * n + 1};
    const auto is_high = [&](int corner) { return surface[corners[corner % 4]] > level; };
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
        (level - surface[node]) / (surface[node + (down ? kSide : 1)] - surface[node]);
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
  Surface surface = binned(x, y, map, std::sqrt(1 - bandwidth * bandwidth));
  surface = smoothed_and_turned(smoothed_and_turned(surface, bandwidth), bandwidth);

  Surface heights = surface;
  std::sort(heights.begin(), heights.end(), std::greater());
  Surface mass(heights.size());
  std::partial_sum(heights.begin(), heights.end(), mass.begin());
  for (const double share : shares) {
    const auto last = std::lower_bound(mass.begin(), mass.end() - 1, share * mass.back());
    trace(surface, heights[last - mass.begin()], map, outline);
  }
  return outline;
}

}  // namespace tenon
