// The sampler's arithmetic on arrays of packs, each in one pass.
#pragma once

#include <cstddef>

#include "numeric/pack.hpp"

namespace tenon {

inline double& entry(Pack* packs, int i) { return packs[i / kLanes][i % kLanes]; }
inline double entry(const Pack* packs, int i) { return packs[i / kLanes][i % kLanes]; }

struct PhasePoint {
  Pack* position;
  Pack* momentum;
};

// Zeroes the momentum's padding and returns the kinetic energy.
double mask_momentum(Pack* momentum, const Pack* mask, size_t packs);

// A leapfrog step before the new gradient is known: half of the momentum's update, and the move.
void begin_leapfrog(PhasePoint from, const Pack* gradient, double step, PhasePoint to,
                    size_t packs);
// The other half of the momentum's update. Returns the kinetic energy.
double end_leapfrog(Pack* momentum, const Pack* gradient, double step, size_t packs);

// Whether the momentum at either end of a trajectory opposes the sum of all its momenta. `last`
// was reached from `first` by steps of `step`, which may be negative.
bool makes_u_turn(PhasePoint first, PhasePoint last, double step, size_t packs);

void multiply_entries(const Pack* a, const Pack* b, Pack* product, size_t packs);
// `matrix` holds `columns` columns of `packs` packs.
void multiply_matrix(const Pack* matrix, int columns, const Pack* x, Pack* product, size_t packs);

}  // namespace tenon
