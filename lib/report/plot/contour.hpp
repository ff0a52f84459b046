// Contours of a sample's density in the plane.
#pragma once

#include <span>
#include <vector>

namespace tenon {

// Closed curves, with NaN between them.
struct Outline {
  std::vector<double> x;
  std::vector<double> y;
};

// For each share, the edge of the smallest region that holds that much of a kernel estimate of the
// density. Empty if the points lie on a line.
Outline density_contours(std::span<const double> x, std::span<const double> y,
                         std::span<const double> shares);

}  // namespace tenon
