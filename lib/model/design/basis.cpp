#include "model/design/basis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/bspline.hpp"

namespace tenon {
namespace {

using Kind = CodedVariable::Kind;
using Matrix = std::vector<std::vector<double>>;

Error unfit(const BasisCall& call, const CodedVariable& variable, std::string_view reason) {
  return call.x->error(fmt::format("{} {}.", variable.name, reason), Status::invalid_data);
}

// Stieltjes's recurrence: p[k+1] = (x - alpha[k]) p[k] - (norm2[k+1] / norm2[k]) p[k-1], where
// norm2[k+1] is the sum of p[k]^2 over the sample and alpha[k] the mean of x under those weights.
void learn_polynomial(CodedVariable& variable, const std::vector<double>& x) {
  std::vector<double> before(x.size(), 0.0), p(x.size(), 1.0);
  variable.norm2 = {1, static_cast<double>(x.size())};
  for (int k = 0; k < variable.degree; ++k) {
    const double origin = k == 0 ? x.front() : variable.alpha.front();
    double moment = 0, squares = 0;
    for (size_t i = 0; i < x.size(); ++i) moment += (x[i] - origin) * p[i] * p[i];
    const double alpha = origin + moment / variable.norm2[k + 1];
    const double ratio = variable.norm2[k + 1] / variable.norm2[k];
    for (size_t i = 0; i < x.size(); ++i) {
      before[i] = (x[i] - alpha) * p[i] - ratio * before[i];
      squares += before[i] * before[i];
    }
    before.swap(p);
    variable.alpha.push_back(alpha);
    variable.norm2.push_back(squares);
  }
}

// R's default quantiles, of the sorted values within the boundary.
std::vector<double> quantile_knots(std::span<const double> sorted, int count) {
  std::vector<double> knots;
  for (int k = 1; k <= count; ++k) {
    const double place = static_cast<double>(sorted.size() - 1) * k / (count + 1);
    const auto below = static_cast<size_t>(place);
    const double next = sorted[std::min(below + 1, sorted.size() - 1)];
    knots.push_back(sorted[below] + (place - std::floor(place)) * (next - sorted[below]));
  }
  return knots;
}

// Ties can put quantiles on a boundary; like R, move those an eighth of the way to the next knot.
template <class Iterator>
void move_off_boundary(Iterator first, Iterator last, double boundary) {
  const Iterator next = std::find_if(first, last, [&](double knot) { return knot != boundary; });
  if (next != last) std::fill(first, next, boundary + (*next - boundary) / 8);
}

std::vector<double> place_knots(std::span<const double> sorted, int count, double lower,
                                double upper) {
  std::vector<double> knots = quantile_knots(sorted, count);
  // With every quantile on one boundary R gives up. The values off the boundaries still have some.
  if (knots.back() == lower || knots.front() == upper) {
    const auto first = std::upper_bound(sorted.begin(), sorted.end(), lower);
    const auto last = std::lower_bound(first, sorted.end(), upper);
    if (first != last) return quantile_knots({first, last}, count);
  }
  move_off_boundary(knots.begin(), knots.end(), lower);
  move_off_boundary(knots.rbegin(), knots.rend(), upper);
  return knots;
}

void learn_knots(CodedVariable& variable, const BasisCall& call, std::span<const double> sorted) {
  if (call.boundary.empty() && (sorted.empty() || sorted.front() == sorted.back())) {
    throw unfit(call, variable, "needs values that vary, or else Boundary.knots");
  }
  const double lower = call.boundary.empty() ? sorted.front() : call.boundary.front();
  const double upper = call.boundary.empty() ? sorted.back() : call.boundary.back();
  std::vector<double> inner = call.knots;
  if (static_cast<int>(inner.size()) < call.knot_count) {
    sorted = {std::lower_bound(sorted.begin(), sorted.end(), lower),
              std::upper_bound(sorted.begin(), sorted.end(), upper)};
    if (sorted.empty()) throw unfit(call, variable, "has no values between its Boundary.knots");
    inner = place_knots(sorted, call.knot_count, lower, upper);
  }
  for (const double knot : inner) {
    const bool inside = knot > lower && knot < upper;
    if (inside && std::count(inner.begin(), inner.end(), knot) <= call.degree) continue;
    throw unfit(
        call, variable,
        fmt::format("has a knot at {}, {}. Give other knots, or a smaller df", knot,
                    inside ? "too many times"
                           : fmt::format("not inside its range of {} to {}", lower, upper)));
  }
  variable.knots = std::move(inner);
  variable.knots.insert(variable.knots.begin(), lower);
  variable.knots.push_back(upper);
}

BSpline spline_of(const CodedVariable& variable) {
  const std::span<const double> knots = variable.knots;
  return {knots.front(), knots.subspan(1, knots.size() - 2), knots.back(), variable.degree};
}

// A natural spline has no curvature at either boundary. With C holding the B-splines' second
// derivatives there, its basis is the B-splines times all but the first two columns of Q in C = QR.
// Q is that of LINPACK's reflections, as in R. Returns a row of weights per B-spline.
Matrix natural_weights(const CodedVariable& variable, const BSpline& spline) {
  const int skipped = !variable.intercept, n = spline.size() - skipped;
  Matrix vectors(spline.size() + 2, std::vector<double>(n));
  for (int j = 0; j < n; ++j) vectors[2 + skipped + j][j] = 1;
  for (const int side : {0, 1}) {
    const BSpline::Local local =
        spline.at(side ? variable.knots.back() : variable.knots.front(), 2);
    for (int j = std::max(0, skipped - local.first); j <= spline.degree(); ++j) {
      vectors[side][local.first + j - skipped] = local.values[j];
    }
  }
  for (const int step : {0, 1}) {
    std::vector<double> v = vectors[step];
    std::fill_n(v.begin(), step, 0.0);
    const double norm = std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
    const double divisor = v[step] < 0 ? -norm : norm;
    for (double& entry : v) entry /= divisor;
    v[step] += 1;
    for (std::vector<double>& y : vectors) {
      const double along = std::inner_product(v.begin(), v.end(), y.begin(), 0.0) / v[step];
      for (int j = 0; j < n; ++j) y[j] -= along * v[j];
    }
  }
  vectors.erase(vectors.begin(), vectors.begin() + 2);
  for (std::vector<double>& weights : vectors) weights.erase(weights.begin(), weights.begin() + 2);
  return vectors;
}

// Past the boundary it is its tangent there.
void fill_natural_spline(const CodedVariable& variable, std::span<const double> x, bool derivative,
                         Matrix& out) {
  const BSpline spline = spline_of(variable);
  const Matrix weights = natural_weights(variable, spline);
  for (size_t i = 0; i < x.size(); ++i) {
    const double inside = std::clamp(x[i], variable.knots.front(), variable.knots.back());
    BSpline::Local local = spline.at(inside, derivative);
    if (inside != x[i] && !derivative) {
      const BSpline::Local slope = spline.at(inside, 1);
      for (int j = 0; j <= spline.degree(); ++j)
        local.values[j] += (x[i] - inside) * slope.values[j];
    }
    for (size_t k = 0; k < out.size(); ++k) {
      double sum = 0;
      for (int j = 0; j <= spline.degree(); ++j)
        sum += local.values[j] * weights[local.first + j][k];
      out[k][i] = sum;
    }
  }
}

void fill_b_spline(const CodedVariable& variable, std::span<const double> x, bool derivative,
                   Matrix& out) {
  const BSpline spline = spline_of(variable);
  const int skipped = !variable.intercept;
  for (size_t i = 0; i < x.size(); ++i) {
    const BSpline::Local local = spline.at(x[i], derivative);
    for (int j = std::max(0, skipped - local.first); j <= spline.degree(); ++j) {
      out[local.first + j - skipped][i] = local.values[j];
    }
  }
}

// Plain powers follow the same recurrence, with zeros for its coefficients.
void fill_polynomial(const CodedVariable& variable, std::span<const double> x, bool derivative,
                     Matrix& out) {
  const bool raw = variable.kind == Kind::powers;
  std::vector<double> before(x.size()), p(x.size(), 1.0), slope_before(x.size()), slope(x.size());
  for (int k = 0; k < variable.degree; ++k) {
    const double alpha = raw ? 0 : variable.alpha[k];
    const double ratio = raw ? 0 : variable.norm2[k + 1] / variable.norm2[k];
    const double norm = raw ? 1 : std::sqrt(variable.norm2[k + 2]);
    for (size_t i = 0; i < x.size(); ++i) {
      slope_before[i] = p[i] + (x[i] - alpha) * slope[i] - ratio * slope_before[i];
      before[i] = (x[i] - alpha) * p[i] - ratio * before[i];
      out[k][i] = (derivative ? slope_before[i] : before[i]) / norm;
    }
    before.swap(p);
    slope_before.swap(slope);
  }
}

}  // namespace

void learn_basis(CodedVariable& variable, const BasisCall& call, std::vector<double> sample) {
  variable.degree = call.degree;
  variable.intercept = call.intercept;
  const bool all_given =
      !call.boundary.empty() && static_cast<int>(call.knots.size()) == call.knot_count;
  if (!call.raw && !all_given) std::sort(sample.begin(), sample.end());

  if (call.kind != BasisCall::Kind::polynomial) {
    variable.kind = call.kind == BasisCall::Kind::b_spline ? Kind::b_spline : Kind::natural_spline;
    return learn_knots(variable, call, sample);
  }
  variable.kind = call.raw ? Kind::powers : Kind::polynomial;
  if (call.raw) return;
  int distinct = 0;
  for (size_t i = 0; i < sample.size(); ++i) distinct += i == 0 || sample[i] != sample[i - 1];
  if (distinct <= call.degree) {
    throw unfit(call, variable,
                fmt::format("of degree {} needs more than the {} different values that there are",
                            call.degree, distinct));
  }
  learn_polynomial(variable, sample);
  if (!std::isnormal(variable.norm2.back())) {
    throw unfit(call, variable, "is out of range. Rescale its argument, or lower the degree");
  }
}

bool is_basis(const CodedVariable& variable) { return variable.degree > 0; }

int basis_size(const CodedVariable& variable) {
  if (variable.knots.empty()) return variable.degree;
  const int inner = static_cast<int>(variable.knots.size()) - 2;
  return inner + variable.intercept + (variable.kind == Kind::b_spline ? variable.degree : 1);
}

Matrix evaluate_basis(const CodedVariable& variable, std::span<const double> x, bool derivative) {
  Matrix out(basis_size(variable), std::vector<double>(x.size()));
  const auto fill = variable.kind == Kind::natural_spline ? fill_natural_spline
                    : variable.kind == Kind::b_spline     ? fill_b_spline
                                                          : fill_polynomial;
  fill(variable, x, derivative, out);
  return out;
}

}  // namespace tenon
