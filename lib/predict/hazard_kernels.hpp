// The passes over the draws that turn hazards into survival. Floats come in whole blocks of
// kFloatLanes, and their logarithms are to the base 2.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "predict/per_draw.hpp"

namespace tenon {

inline constexpr int kFloatLanes = 64;

inline size_t float_stride(int draws) {
  return size_t{kFloatLanes} * ((draws + kFloatLanes - 1) / kFloatLanes);
}
inline float* floats_in(PerDraw& storage) { return reinterpret_cast<float*>(storage.packs()); }

// Rows, each the sum of `summands` consecutive ones.
struct ProductSums {
  // factor * (offset + terms), where the factor is an input; or -1, for none.
  struct Summand {
    int factor;
    double offset;
    size_t first_term, end_term;
  };

  int rows = 0;
  int summands = 0;
  std::vector<Summand> all{};
  std::vector<WeightedInput> terms{};
};
// Row r starts at out[r * stride].
void evaluate_as_floats(const ProductSums& sums, const Pack* const* inputs, int count, float* out,
                        size_t stride);

// A log hazard's first row holds its value at a point, and the others differences from that.
struct FloatRows {
  const float* first;
  size_t stride;
};
// total += 2^(log_weight + the first row + shares * the others).
void add_node(FloatRows rows, float log_weight, std::span<const float> shares, float* total);
// The same for the mean of that power along a straight line, which has one share of the second row
// at its end and rises to there by another. The term is also left in `last`.
void add_line(FloatRows rows, float log_weight, float at_end, float rise, float* last,
              float* total);
// Along such a line, the terms of equal steps form a geometric series. False if it rises so fast
// that a first term too small for a float could matter by its end.
inline constexpr int kLongestSeries = 16;  // since the products' rounding errors add up
bool find_ratio(FloatRows rows, float rise, float* ratio);
void add_next_term(const float* ratio, float* last, std::span<float> total);

// The cumulative hazard of standard normal or logistic noise at z, which is the first row plus
// `share` of the second, less `before`; or zero, if that is more.
void find_noise_hazard(bool normal, FloatRows rows, float share, const float* before,
                       float* hazard);

// A cumulative hazard at each draw.
struct FloatHazard {
  const float* values;
  int draws;
};
// survival = exp(-hazard), and sum += weight * that.
void get_survival(FloatHazard hazard, PerDraw& survival);
void add_survival(double weight, FloatHazard hazard, PerDraw& sum);

struct HazardMoments {
  Spread survival;
  double origin;
  std::array<double, 4> powers;  // the means of (log2(hazard) - origin)^k, from k = 1
};
// Its draws are whole blocks.
HazardMoments moments_of(FloatHazard hazard);

// A step's cumulative hazard is made finite, and not negative.
void bound_hazard(PerDraw& step);
// The same for one in floats, which are set to zero.
void take_floats(float* hazard, PerDraw& step);
// Survivors' log odds of being cured rise by the hazard of the uncured. That is replaced by the
// population's, which is the rise in the log probability of being cured.
void mix_with_cured(PerDraw& cured_log_odds, PerDraw& step);
// Lowers survival by a step's hazard, which is replaced by the fall in survival per unit of it.
void lower_survival(PerDraw& hazard, PerDraw& survival, bool with_fall);

}  // namespace tenon
