#include "laplace/optimiser.hpp"

#include <algorithm>
#include <cmath>

namespace tenon {
namespace {

// Backtracks from the Newton step to a sufficient rise; false if there is none.
bool search_line(const Objective& objective, const Vector& direction, Vector& x, double& value,
                 Vector& gradient) {
  constexpr int kMaxTrials = 25;
  constexpr double kMaxMove = 2;  // coordinates are logarithms, or scaled like them
  const double slope = gradient.dot(direction);
  double length = std::min(
      1.0, std::min(kMaxMove, objective.reach) /
               direction.cwiseAbs().cwiseQuotient((0.25 * x.cwiseAbs()).cwiseMax(1)).maxCoeff());
  Vector trial_gradient(x.size());
  for (int trial = 0; trial < kMaxTrials; ++trial) {
    const Vector moved = x + length * direction;
    const double rise = objective.evaluate(moved, trial_gradient) - value;
    const bool finite = std::isfinite(rise) && trial_gradient.allFinite();
    if (finite && rise > 1e-4 * length * slope) {
      x = moved;
      value += rise;
      gradient = trial_gradient;
      return true;
    }
    const double parabola = finite ? 0.5 * length * slope / (length * slope - rise) : 0;
    length *= std::clamp(parabola, 0.2, 0.6);
  }
  return false;
}

// BFGS. `fall` is the old gradient minus the new.
void update_covariance(const Vector& step, const Vector& fall, Matrix& covariance) {
  const double curvature = step.dot(fall);
  const Vector expected = covariance * fall;
  if (!(curvature > 1e-6 * fall.dot(expected))) return;
  const Vector mixed = (0.5 * (1 + fall.dot(expected) / curvature) * step - expected) / curvature;
  covariance += mixed.lazyProduct(step.transpose()) + step.lazyProduct(mixed.transpose());
}

}  // namespace

void measure_curvature(const Objective& objective, const Vector& gradient, Peak& peak) {
  constexpr double kFirstSpread = 0.01;
  constexpr double kStep = 1e-3;  // in standard deviations
  constexpr double kMaxVariance = 1e8;
  const Eigen::Index size = peak.x.size();
  const Matrix axes = peak.covariance.size() == 0
                          ? Matrix(kFirstSpread * Matrix::Identity(size, size))
                          : CovarianceRoot(peak.covariance).root;
  Matrix falls(size, size);
  Vector moved_gradient(size);
  for (Eigen::Index k = 0; k < size; ++k) {
    const double step = kStep / std::max(1.0, 10 * axes.col(k).cwiseAbs().maxCoeff());
    objective.evaluate(peak.x + step * axes.col(k), moved_gradient);
    falls.col(k) = (gradient - moved_gradient) / step;
  }
  const Matrix transposed = axes.transpose();
  const Matrix curvature = transposed * (falls + axes / kMaxVariance);
  const Matrix inverse =
      curvature.allFinite() ? positive_inverse(curvature) : Matrix::Identity(size, size);
  peak.covariance = Matrix(axes * inverse) * transposed;
}

void climb(const Objective& objective, double tolerance, Peak& peak) {
  constexpr int kMaxSteps = 400;
  const int steps_per_curvature = 10 + static_cast<int>(peak.x.size());
  Vector gradient(peak.x.size());
  double value = objective.evaluate(peak.x, gradient);
  peak.converged = peak.x.size() == 0;
  if (peak.converged || !std::isfinite(value) || !gradient.allFinite()) return;

  const Vector start = peak.x;
  int age = peak.covariance.size() == 0 ? steps_per_curvature : 1;  // of the measured curvature
  for (int step = 0; step < kMaxSteps; ++step) {
    if (age >= steps_per_curvature) {
      measure_curvature(objective, gradient, peak);
      age = 0;
    }
    const Vector direction = peak.covariance * gradient;
    const double distance = std::sqrt(gradient.dot(direction));
    const Vector x_before = peak.x;
    const Vector gradient_before = gradient;
    if (distance < tolerance || !search_line(objective, direction, peak.x, value, gradient)) {
      // Only a curvature measured nearby can vouch for the distance.
      peak.converged = distance < 10 * tolerance;
      if (age == 0 || (age == 1 && distance < tolerance)) return;
      age = steps_per_curvature;
      continue;
    }
    if (objective.renew(peak.x)) value = objective.evaluate(peak.x, gradient);
    update_covariance(peak.x - x_before, gradient_before - gradient, peak.covariance);
    ++peak.steps;
    age += distance < 1 ? 1 : 2;
    if ((peak.x - start).lpNorm<Eigen::Infinity>() > objective.reach) break;
  }
  peak.converged = false;
}

}  // namespace tenon
