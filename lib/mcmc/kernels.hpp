// The sampler's arithmetic on arrays of packs, each in one pass.
#pragma once

#include <cmath>
#include <cstddef>

#include "numeric/pack.hpp"

namespace tenon {

inline double& entry(Pack* packs, int i) { return packs[i / kLanes][i % kLanes]; }
inline double entry(const Pack* packs, int i) { return packs[i / kLanes][i % kLanes]; }

struct PhasePoint {
  Pack* position;
  Pack* momentum;
};

// The sizes of a leapfrog step's parts. With the usual h / 2 and h, even a standard normal has an
// error in energy, which in many dimensions forces short steps. Other sizes turn a normal of a
// given curvature exactly, and the error is then in proportion to the target's departure from that.
// Any sizes keep the step reversible and preserve volume.
struct StepSizes {
  double kick;   // of the momentum, per gradient, before and after the drift
  double drift;  // of the position, per momentum

  static StepSizes usual(double step) { return {step / 2, step}; }
  static StepSizes exact_for(double curvature, double step) {
    const double frequency = std::sqrt(curvature);
    return {std::tan(frequency * step / 2) / frequency, std::sin(frequency * step) / frequency};
  }
  StepSizes backward() const { return {-kick, -drift}; }
};

struct Stride {
  size_t leading_packs;
  StepSizes leading, rest;

  const StepSizes& at(size_t entry) const {
    return entry < leading_packs * kLanes ? leading : rest;
  }
  Stride backward() const { return {leading_packs, leading.backward(), rest.backward()}; }
};

// Zeroes the momentum's padding and returns the kinetic energy.
double mask_momentum(Pack* momentum, const Pack* mask, size_t packs);

// A leapfrog step before the new gradient is known: half of the momentum's update, and the move.
void begin_leapfrog(PhasePoint from, const Pack* gradient, const Stride& stride, PhasePoint to,
                    size_t packs);
// The other half of the momentum's update. Returns the kinetic energy.
double end_leapfrog(Pack* momentum, const Pack* gradient, const Stride& stride, size_t packs);

// Whether the momentum at either end of a trajectory opposes the sum of all its momenta. `last`
// was reached from `first` by steps of `stride`, which may go backward.
bool makes_u_turn(PhasePoint first, PhasePoint last, const Stride& stride, size_t packs);

void multiply_entries(const Pack* a, const Pack* b, Pack* product, size_t packs);
// `matrix` holds `columns` columns of `packs` packs.
void multiply_matrix(const Pack* matrix, int columns, const Pack* x, Pack* product, size_t packs);

}  // namespace tenon
