// Proposals for the coordinates z of subjects' effects: normal variates with their tails stretched,
// since those of the target may be heavier.
#pragma once

#include <span>

#include "numeric/pack.hpp"

namespace tenon {

// The normal density over the proposal's is jacobian * exp(exponent). Keeping the two apart saves a
// logarithm.
struct ProposalRatio {
  Pack exponent{};
  Pack jacobian = broadcast(1);

  // Returns one coordinate, x + strength (x^3 + x^5 / 5), and takes it into the ratio.
  Pack stretch(const Pack& x, double strength) {
    Pack z;
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) {
      const double square = x[lane] * x[lane], fourth = square * square;
      z[lane] = x[lane] * (1 + strength * (square + 0.2 * fourth));
      exponent[lane] += 0.5 * (square - z[lane] * z[lane]);
      jacobian[lane] *= 1 + strength * (3 * square + fourth);
    }
    return z;
  }
};

inline std::span<double> lanes_of(std::span<Pack> packs) {
  return {reinterpret_cast<double*>(packs.data()), packs.size() * kLanes};
}

}  // namespace tenon
