// B-splines on [lower, upper], with each boundary knot repeated degree + 1 times.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace tenon {

class BSpline {
 public:
  static constexpr int kMaxDegree = 7;

  // The only functions that can be nonzero at a point: number first + j is values[j], j <= degree.
  struct Local {
    int first;
    std::array<double, kMaxDegree + 1> values;
  };

  // `inner` is sorted and strictly between the boundaries; it may repeat a knot.
  BSpline(double lower, std::span<const double> inner, double upper, int degree = 3);

  int degree() const { return degree_; }
  int size() const { return static_cast<int>(knots_.size()) - degree_ - 1; }

  // The functions, or a derivative of them, continuous from the right. Past a boundary they
  // continue the nearest polynomial piece.
  Local at(double x, int derivative = 0) const;

 private:
  std::vector<double> knots_;
  int degree_;
};

}  // namespace tenon
