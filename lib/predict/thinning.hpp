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
  // Of a smooth survival curve, whose log cumulative hazard is nearly straight in the logarithm of
  // the time since the landmark. The first anchor is the first time after that.
  static std::optional<Thinning> of_survival(double landmark, std::span<const double> times);

  // A place among the times. Gap g lies from anchor g to anchor g + 1.
  int anchor(int k) const { return anchors_[k]; }
  // Whether a place is within a gap.
  bool skips(int place) const;
  // Whether a design with a row for each time has no jump or turn that the anchors would miss.
  bool follows(const Design& design) const;

  // These fill a gap, given all the anchors, or return false. Its error is taken to be the
  // difference from the polynomial through five, and must be well below that of the draws.
  bool fill(int gap, CurveValues& values) const;
  bool fill(int gap, std::span<PerDraw> values) const;

 private:
  static constexpr int kPoints = 6;
  using Weights = std::array<double, kPoints>;

  // Of the times, on the scale of the polynomials. Returns how many gaps can be filled.
  int find_weights(std::span<const double> axis);
  // Which anchor is the first of a gap's points, and the place of one of them.
  static int first_point(int gap);
  int point(int gap, int k) const { return anchor(first_point(gap) + k); }
  bool follows(const std::vector<double>& column) const;
  // A summary on the scale where it is interpolated, and back.
  double read(std::span<const double> row, size_t column) const;
  void write(double value, std::span<double> row, size_t column) const;
  bool fill_column(int gap, size_t column, double tolerance, CurveValues& values) const;

  bool of_survival_ = false;
  std::array<int, kGaps + 1> anchors_{};
  std::vector<Weights> weights_;         // per time
  std::array<Weights, kGaps> errors_{};  // in the middle of each gap; NaN if it cannot be filled
};

// Lagrange's weights, for the value at a time of the polynomial through the points.
void polynomial_weights(std::span<const double> points, double time, std::span<double> weights);

}  // namespace tenon
