// Scrambled Sobol points.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tenon {

// Each point is uniform on the unit cube, and the first 2^m points are evenly spread over it.
// Different scrambles give independent replicates. Coordinates past the 3667 that have direction
// numbers are plain pseudo-random.
class Sobol {
 public:
  Sobol(int dimension, uint64_t scramble);

  // Writes `dimension` numbers, strictly inside (0, 1).
  void point(uint32_t index, std::span<double> uniforms) const;

 private:
  // Fractions are held with their digits reversed, the most significant in bit 0.
  struct Coordinate {
    uint32_t directions[32];
    uint64_t keys[2];
  };

  int dimension_;
  uint64_t scramble_;
  std::vector<Coordinate> coordinates_;
};

}  // namespace tenon
