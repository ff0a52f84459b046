// Gaussian rules of n nodes, exact for polynomials of degree 2n - 1.
#pragma once

#include <vector>

namespace tenon {

inline constexpr int kMaxQuadratureNodes = 256;

// Nodes ascend, and weights sum to 1.
struct Quadrature {
  std::vector<double> nodes, weights;
};

// For the standard normal distribution.
Quadrature gauss_hermite(int n);
// For the uniform distribution on [0, 1].
Quadrature gauss_legendre(int n);

}  // namespace tenon
