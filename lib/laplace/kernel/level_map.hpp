// The map u = P^-1 h + L^-T z for the levels of one shared factor, where P = L L' is each level's
// own curvature plus the factor's precision. Vectors hold `size` numbers per level.
#pragma once

#include <cstddef>

#include "numeric/pack.hpp"

namespace tenon {

struct LevelMap {
  int size;
  int levels;
  const Pack* curvature;    // size * size packs per eight levels
  const double* precision;  // full
  Pack* scratch;            // kept from map_levels() for reverse_levels()

  static size_t scratch_size(size_t size, int levels) {
    return (packs_for(levels) + 4) * (size * size + 2 * size);
  }
};

// Returns the logarithm of the Jacobian.
double map_levels(const LevelMap& map, const double* h, const double* z, double* u);
// From a function's gradient in u to the gradients of it plus the log Jacobian.
void reverse_levels(const LevelMap& map, const double* u_gradient, double* h_gradient,
                    double* z_gradient, double* precision_gradient);

}  // namespace tenon
