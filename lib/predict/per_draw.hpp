// One number for each posterior draw. Prediction works on one subject at a time, with its vector
// lanes across draws, so that no subject's result depends on another's.
#pragma once

#include <span>
#include <vector>

#include "numeric/pack.hpp"
#include "posterior/summary.hpp"

namespace tenon {

class PerDraw {
 public:
  PerDraw() = default;
  // The count is rounded up to whole packs.
  explicit PerDraw(int count, double value = 0) : packs_(packs_for(count), broadcast(value)) {}

  int size() const { return static_cast<int>(packs_.size()) * kLanes; }
  Pack* packs() { return packs_.data(); }
  const Pack* packs() const { return packs_.data(); }
  double* begin() { return reinterpret_cast<double*>(packs_.data()); }
  const double* begin() const { return reinterpret_cast<const double*>(packs_.data()); }
  double* end() { return begin() + size(); }
  const double* end() const { return begin() + size(); }
  double& operator[](int draw) { return begin()[draw]; }
  double operator[](int draw) const { return begin()[draw]; }
  double mean() const { return mean_of({begin(), end()}); }

 private:
  std::vector<Pack> packs_;
};

struct WeightedInput {
  int input;
  double weight;
};

// out = offset + the sum of weight * inputs[input].
void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             Pack* out, int packs);
// sum += weight * a, and sum += weight * a * b.
void add_scaled(double weight, const Pack* a, PerDraw& sum);
void add_product(double weight, const PerDraw& a, const PerDraw& b, PerDraw& sum);
void multiply(const PerDraw& factor, PerDraw& x);
// x = exp(factor * x), and x = factor * log(x).
void exponentiate(double factor, PerDraw& x);
void take_logarithm(double factor, PerDraw& x);

// As summarise_sample(), several times faster. Values may be infinite.
Summary summarise_per_draw(const PerDraw& values, std::span<const double> probabilities);

}  // namespace tenon
