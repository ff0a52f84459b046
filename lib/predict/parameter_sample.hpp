// The posterior draws that predictions are made at.
#pragma once

#include <vector>

#include "model/structure.hpp"
#include "numeric/random.hpp"
#include "posterior/fit.hpp"
#include "predict/per_draw.hpp"

namespace tenon {

// The middles of so many equal parts of (0, 1).
std::vector<double> shuffled_uniforms(int count, Random& random);

// Whether a response is Poisson, once noise has been added to its log mean.
bool is_mixed_poisson(const ResponseModel& response);
// The stream of an outcome's new measurements at a draw.
Random noise_stream(uint64_t seed, int outcome, int draw);

// The fit must outlive it.
class ParameterSample {
 public:
  // If the fit has fewer draws, they are used more than once.
  ParameterSample(const Fit& fit, int count);

  // Draws the noise of each outcome that adds it to its predictor, as one more coefficient.
  void draw_noise(uint64_t seed);
  // That coefficient, or -1.
  int noise_of(int outcome) const { return noises_[outcome]; }
  // Replaces log means by Poisson counts. Each draw keeps one rank among them at all times.
  void take_counts(PerDraw& log_means) const;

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
  std::vector<double> ranks_, scores_;  // as probabilities, and as normal scores
  std::vector<std::vector<PerDraw>> precisions_;
};

}  // namespace tenon
