// The posterior draws that predictions are made at.
#pragma once

#include <vector>

#include "model/structure.hpp"
#include "numeric/random.hpp"
#include "posterior/fit.hpp"
#include "predict/per_draw.hpp"

namespace tenon {

// The stream of an outcome's new measurements at a draw.
Random noise_stream(uint64_t seed, int outcome, int draw);

// The fit must outlive it.
class ParameterSample {
 public:
  // If the fit has fewer draws, they are used more than once.
  ParameterSample(const Fit& fit, int count);

  // Draws the noise of each outcome that only adds it to its mean, as one more coefficient.
  void draw_additive_noise(uint64_t seed);
  // That coefficient, or -1.
  int noise_of(int outcome) const { return noises_[outcome]; }

  int count() const { return static_cast<int>(chosen_.size()); }
  const std::vector<PerDraw>& coefficients() const { return coefficients_; }
  Spread spread(int coefficient) const { return spreads_[coefficient]; }
  // Of a grouping's effects, by their positions.
  const PerDraw& precision(int grouping, int row, int column) const;
  // One effect of a cluster or basket that was fitted.
  PerDraw fitted_effect(int grouping, int level, int position) const;

 private:
  const Fit& fit_;
  std::vector<size_t> chosen_;
  std::vector<PerDraw> coefficients_;
  std::vector<Spread> spreads_;
  std::vector<int> noises_;
  std::vector<std::vector<PerDraw>> precisions_;
};

}  // namespace tenon
