// Nodes are the roots of an orthonormal polynomial, found by Newton's method from asymptotic
// guesses. The polynomials of a symmetric distribution obey x p[k] = b[k+1] p[k+1] + b[k] p[k-1].
#include "numeric/quadrature.hpp"

#include <cmath>
#include <numbers>
#include <string>
#include <utility>

#include "numeric/error.hpp"

namespace tenon {
namespace {

using std::numbers::pi;

struct Evaluation {
  double newton_step;  // p[n] / p[n]'
  double weight;       // 1 / (p[0]^2 + ... + p[n-1]^2)
};

Evaluation evaluate(const std::vector<double>& b, double x) {
  double value = 1, slope = 0, previous_value = 0, previous_slope = 0, squares = 0;
  for (size_t k = 0; k + 1 < b.size(); ++k) {
    squares += value * value;
    const double scale = 1 / b[k + 1];
    const double next_value = (x * value - b[k] * previous_value) * scale;
    const double next_slope = (value + x * slope - b[k] * previous_slope) * scale;
    previous_value = std::exchange(value, next_value);
    previous_slope = std::exchange(slope, next_slope);
  }
  return {value / slope, 1 / squares};
}

// `coefficient(k)` is b[k], and `guess(k)` is near the k-th largest root, both from k = 1.
template <class Coefficient, class Guess>
Quadrature symmetric_rule(int n, Coefficient coefficient, Guess guess) {
  if (n < 1 || n > kMaxQuadratureNodes) {
    throw Error(Status::limit, "a quadrature rule has 1 to " + std::to_string(kMaxQuadratureNodes) +
                                   " nodes, not " + std::to_string(n));
  }
  std::vector<double> b(n + 1);
  for (int k = 1; k <= n; ++k) b[k] = coefficient(k);

  Quadrature rule{std::vector<double>(n), std::vector<double>(n)};
  for (int k = 1; 2 * k <= n + 1; ++k) {
    double x = 2 * k == n + 1 ? 0 : guess(k);
    // Convergence is quadratic, so a step of 1e-10 leaves only rounding error.
    for (double step = 1; std::abs(step) > 1e-10; x -= step) step = evaluate(b, x).newton_step;
    rule.nodes[k - 1] = -x;
    rule.nodes[n - k] = x;
    rule.weights[k - 1] = rule.weights[n - k] = evaluate(b, x).weight;
  }
  return rule;
}

// Tricomi's approximation: sqrt(4n + 2) cos(t / 2), where t - sin t = pi (4k - 1) / (2n + 1).
double hermite_root_guess(int n, int k) {
  const double phase = pi * (4 * k - 1) / (2 * n + 1);
  double t = std::cbrt(6 * phase);
  for (int i = 0; i < 2; ++i) t -= (t - std::sin(t) - phase) / (1 - std::cos(t));
  return std::sqrt(4.0 * n + 2) * std::cos(t / 2);
}

}  // namespace

Quadrature gauss_hermite(int n) {
  return symmetric_rule(
      n, [](double k) { return std::sqrt(k); }, [n](int k) { return hermite_root_guess(n, k); });
}

Quadrature gauss_legendre(int n) {
  Quadrature rule = symmetric_rule(
      n, [](double k) { return k / std::sqrt(4 * k * k - 1); },
      [n](int k) { return std::cos(pi * (k - 0.25) / (n + 0.5)); });
  for (double& node : rule.nodes) node = 0.5 * (node + 1);
  return rule;
}

}  // namespace tenon
