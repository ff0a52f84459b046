// The unit of vector storage: eight doubles, whatever the processor's register width.
#pragma once

namespace tenon {

inline constexpr int kLanes = 8;

struct alignas(kLanes * sizeof(double)) Pack {
  double lane[kLanes];

  double& operator[](int i) { return lane[i]; }
  double operator[](int i) const { return lane[i]; }
};

inline Pack broadcast(double x) { return {{x, x, x, x, x, x, x, x}}; }

// Summed in a fixed order, so that the register width does not change the result.
inline double lane_sum(const Pack& p) {
  return ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
}

// Packs that hold `count` doubles.
template <class Integer>
constexpr Integer packs_for(Integer count) {
  return (count + kLanes - 1) / kLanes;
}

}  // namespace tenon
