#include "numeric/bspline.hpp"

#include <algorithm>

namespace tenon {

BSpline::BSpline(double lower, std::span<const double> inner, double upper, int degree)
    : knots_(degree + 1, lower), degree_(degree) {
  knots_.insert(knots_.end(), inner.begin(), inner.end());
  knots_.insert(knots_.end(), degree + 1, upper);
}

// Cox and de Boor's recurrence raises the degree from 0. With w = B[i, d-1] / (t[i+d] - t[i]),
// function i of degree d gains (x - t[i]) w and function i - 1 gains (t[i+d] - x) w; for a
// derivative the last steps use d w and -d w instead.
BSpline::Local BSpline::at(double x, int derivative) const {
  const auto inner = knots_.begin() + degree_ + 1;
  const int first = static_cast<int>(std::upper_bound(inner, knots_.begin() + size(), x) - inner);
  Local local{first, {}};
  if (derivative > degree_) return local;

  local.values[0] = 1;
  for (int d = 1; d <= degree_; ++d) {
    const bool differentiate = d > degree_ - derivative;
    double carried = 0;
    for (int j = 0; j < d; ++j) {
      const double right = knots_[first + degree_ + j + 1];
      const double left = knots_[first + degree_ + j + 1 - d];
      const double w = local.values[j] / (right - left);
      local.values[j] = carried + (differentiate ? -d : right - x) * w;
      carried = (differentiate ? d : x - left) * w;
    }
    local.values[d] = carried;
  }
  return local;
}

}  // namespace tenon
