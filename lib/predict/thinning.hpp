// Finds a smooth curve at many times from its values at a few of them, the anchors. Between two
// anchors is a gap, whose values come from the polynomial through the six nearest.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "family/sheet.hpp"
#include "predict/curve_values.hpp"
#include "predict/per_draw.hpp"

namespace tenon {

class Thinning {
 public:
  static constexpr int kGaps = 10;

  // None if the times are few, or far from evenly spaced.
  static std::optional<Thinning> of(std::span<const double> times);

  // A place among the times. Gap g lies from anchor g to anchor g + 1.
  int anchor(int k) const { return k * (static_cast<int>(weights_.size()) - 1) / kGaps; }
  // Whether a design with a row for each time has no jump or turn that the anchors would miss.
  bool follows(const Design& design) const;

  // These fill a gap, given all the anchors, or return false. Its error is taken to be the
  // difference from the polynomial through five, and must be well below that of the draws.
  bool fill(int gap, CurveValues& values) const;
  bool fill(int gap, std::span<PerDraw> values) const;

 private:
  static constexpr int kPoints = 6;
  using Weights = std::array<double, kPoints>;

  // The place of one of a gap's points.
  int point(int gap, int k) const;
  bool follows(const std::vector<double>& column) const;
  bool fill_column(int gap, size_t column, double tolerance, CurveValues& values) const;

  std::vector<Weights> weights_;         // per time
  std::array<Weights, kGaps> errors_{};  // in the middle of each gap
};

// Lagrange's weights, for the value at a time of the polynomial through the points.
void polynomial_weights(std::span<const double> points, double time, std::span<double> weights);

}  // namespace tenon
