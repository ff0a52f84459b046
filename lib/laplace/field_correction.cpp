#include "laplace/field_correction.hpp"

#include <set>

#include "laplace/approximation.hpp"

namespace tenon {
namespace {

// The free coordinates that the field's curvature depends on, as columns of the identity.
Matrix curvature_coordinates(const Approximation& fit, Evaluator& evaluator) {
  const ParameterMap& parameters = fit.density.parameters();
  std::set<int> found;
  std::vector<const Covariance*> covariances = fit.map.field_covariances();
  covariances.push_back(&parameters.subject_covariance());
  for (const Covariance* covariance : covariances) {
    found.insert(covariance->coordinates().begin(), covariance->coordinates().end());
  }
  const auto noise_at = [&](const Vector& point) {
    fit.density.move_to(span_of(point), evaluator.workspace);
    return evaluator.workspace.noise_precision;
  };
  const Vector point = evaluator.move_to(fit.peak.x);
  for (int k = 0; k < parameters.free_count(); ++k) {
    if (!fit.gaussian() || noise_at(point + Vector::Unit(point.size(), k)) != noise_at(point)) {
      found.insert(k);
    }
  }
  Matrix selection = Matrix::Zero(fit.peak.x.size(), static_cast<Eigen::Index>(found.size()));
  Eigen::Index column = 0;
  for (const int k : found) selection(k, column++) = 1;
  return selection;
}

double determinant_at(Approximation& fit, const Vector& outer, Evaluator& evaluator) {
  evaluator.move_to(outer);
  if (!fit.gaussian()) {
    Vector gradient;
    evaluator.at_outer(outer, gradient);
    fit.density.fit_sites(span_of(evaluator.point), kExactSites, evaluator.workspace);
  }
  fit.map.update_field(fit.density, evaluator.point, evaluator.workspace);
  return -0.5 * fit.map.field().factor().log_determinant() -
         evaluator.map_workspace.field_log_jacobian;
}

}  // namespace

double FieldCorrection::add_to(const Vector& outer, Vector& gradient) const {
  constexpr double kReach = 3;
  const Vector offset = outer - centre;
  const Vector t = duals.transpose() * offset;
  const Vector inside = t.cwiseMax(-kReach).cwiseMin(kReach);
  const Vector bend = curvature * inside;
  const Vector beyond = curvature * Vector(t - inside);
  gradient +=
      duals * Vector(slopes + bend + (t.array() == inside.array()).select(beyond, 0).matrix());
  const double value = constant + slopes.dot(t) + bend.dot(t - 0.5 * inside);
  if (tilt.size() == 0) return value;
  gradient += tilt;
  return value + tilt.dot(offset);
}

FieldCorrection exact_determinant(const Approximation& fit, Evaluator& evaluator) {
  constexpr double kStep = 0.02;  // in standard deviations
  const Vector used = curvature_coordinates(fit, evaluator).rowwise().sum();
  const Vector sd = fit.peak.covariance.diagonal().cwiseSqrt().cwiseMin(1);
  return {fit.peak.x, 0, Matrix(used.size(), 0),       Vector(), Matrix(),
          Vector(),   0, kStep * used.cwiseProduct(sd)};
}

FieldCorrection measure_determinant(Approximation& fit, bool curved, Evaluator& evaluator,
                                    const Progress& progress) {
  constexpr int kMaxCrossedAxes = 20;
  const Vector& centre = fit.peak.x;
  const Matrix selection = curvature_coordinates(fit, evaluator);
  const Eigen::Index count = selection.cols();
  const CovarianceRoot spread(Matrix(Matrix(selection.transpose()) * fit.peak.covariance) *
                              selection);
  // A slope is wanted here and now, however flat the search has found the density.
  const double step = curved ? 1.5 : 0.5 / std::max(1.0, 4 * spread.root.lpNorm<Eigen::Infinity>());
  const Matrix axes = step * Matrix(selection * spread.root);
  const auto at = [&](const Vector& offset) {
    progress.report("measuring the field", 0);
    return determinant_at(fit, centre + offset, evaluator);
  };

  Vector above(count);
  Vector below(count);
  Matrix corners(count, count);
  const bool crossed = curved && count <= kMaxCrossedAxes;
  for (Eigen::Index k = 0; k < count; ++k) {
    above[k] = at(axes.col(k));
    if (curved) below[k] = at(-axes.col(k));
    for (Eigen::Index j = 0; crossed && j < k; ++j) corners(k, j) = at(axes.col(k) + axes.col(j));
  }
  const double middle = at(Vector::Zero(centre.size()));

  FieldCorrection correction{centre,
                             middle,
                             selection * Matrix(spread.inverse.transpose()),
                             (above.array() - middle) / step,
                             Matrix::Zero(count, count),
                             Vector()};
  if (!curved) return correction;
  correction.slopes = (above - below) / (2 * step);
  for (Eigen::Index k = 0; k < count; ++k) {
    correction.curvature(k, k) = above[k] + below[k] - 2 * middle;
    for (Eigen::Index j = 0; crossed && j < k; ++j) {
      correction.curvature(k, j) = correction.curvature(j, k) =
          corners(k, j) - above[k] - above[j] + middle;
    }
  }
  correction.curvature /= step * step;
  return correction;
}

}  // namespace tenon
