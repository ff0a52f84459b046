// Anchors a SharedMap: block elimination of the shared effects, from the field to the coarsest
// factor. The *system* has a row per entry of the position. Its columns are minus
// the Hessian against the outer vector and, last, the gradient.
#include <Eigen/Cholesky>
#include <cmath>

#include "laplace/shared_map.hpp"
#include "numeric/error.hpp"

namespace tenon {
namespace {

Matrix prior_precision(const SharedFactor& shared, const Vector& point) {
  const int size = shared.covariance.size();
  Matrix precision(size, size);
  std::vector<double> scratch(shared.covariance.scratch_size());
  shared.covariance.precision(span_of(point), {precision.data(), size_t(size) * size}, scratch);
  return precision;
}

Matrix without_negative_part(const Matrix& matrix) {
  if (matrix.size() == 1) return matrix.cwiseMax(0);
  const Vector scale = matrix.diagonal().array().abs().max(1e-100).sqrt();
  const Spectrum spectrum(matrix.cwiseQuotient(scale * scale.transpose()));
  return spectrum.with(spectrum.values.cwiseMax(0)).cwiseProduct(scale * scale.transpose());
}

// Removes the effects whose rows are `rows` from the system's first `earlier` rows, given the
// solution for them. Returns the squared length of their Newton step.
double eliminate(const Matrix& rows, const Matrix& solution, int earlier, Matrix& system) {
  const Matrix coupling = rows.leftCols(earlier).transpose();
  system.topRows(earlier) -= Matrix(coupling * solution);
  return rows.col(rows.cols() - 1).dot(solution.col(rows.cols() - 1));
}

}  // namespace

void SharedMap::Factor::freeze(const Vector& point, const Matrix& level_precisions, Vector mean,
                               Matrix derivatives) {
  // The mean follows the factor's own covariance through P.
  for (const int own : shared->covariance.coordinates()) derivatives.col(own).setZero();
  const Matrix prior = prior_precision(*shared, point);
  roots.resize(size, count);
  for (int level = 0; level < shared->levels; ++level) {
    const int first_effect = level * size;
    Matrix precision =
        without_negative_part(level_precisions.middleCols(first_effect, size) - prior);
    for (int k = 0; k < size * size; ++k) {
      curvature[level / kLanes * size * size + k][level % kLanes] = precision(k);
    }
    precision += prior;
    shift.segment(first_effect, size) = precision.lazyProduct(mean.segment(first_effect, size));
    slope.middleRows(first_effect, size) =
        precision.lazyProduct(derivatives.middleRows(first_effect, size));
    roots.middleCols(first_effect, size) = precision.llt().matrixL();
  }
}

Matrix SharedMap::negative_hessian(const NestedDensity& density, const SubjectRule& rule,
                                   const Vector& point, NestedDensity::Workspace& workspace) const {
  constexpr double kStep = 1e-5;
  Vector steps = Vector::Constant(outer_size(), kStep);
  for (size_t f = 0; f < small_factors_; ++f) {
    const Factor& factor = factors_[f];
    const Vector precision = prior_precision(*factor.shared, point).diagonal();
    for (int k = 0; k < factor.count; ++k) {
      steps[factor.first + k] = 10 * kStep / std::sqrt(precision[k % factor.size]);
    }
  }
  Vector gradient(point.size());
  const auto ordered_gradient = [&](const Vector& at) {
    density.evaluate(span_of(at), {&rule}, span_of(gradient), workspace);
    Vector ordered = gradient;
    for (const Factor& factor : factors_) {
      ordered.segment(factor.first, factor.count) =
          gradient.segment(point_index(factor), factor.count);
    }
    return ordered;
  };
  Matrix system(point.size(), outer_size() + 1);
  system.col(outer_size()) = ordered_gradient(point);
  for (int k = 0; k < outer_size(); ++k) {
    Vector moved = point;
    moved[outer_[k]] += steps[k];
    system.col(k) = (system.col(outer_size()) - ordered_gradient(moved)) / steps[k];
  }
  return system;
}

void SharedMap::update_field(const NestedDensity& density, const Vector& point,
                             NestedDensity::Workspace& workspace) {
  if (field_->update(density, span_of(point), workspace)) return;
  throw Error(Status::numerical,
              "the curvature in the random effects is not finite; check the data for extreme "
              "values, or give starting values under [initial]");
}

double SharedMap::freeze_field(const Vector& point, Matrix& system) {
  const Matrix rows = system.bottomRows(field_size());
  Matrix solution = rows;
  for (int k = 0; k < solution.cols(); ++k) {
    field_->factor().solve({solution.col(k).data(), static_cast<size_t>(field_size())});
  }
  for (size_t f = small_factors_; f < factors_.size(); ++f) {
    Factor& factor = factors_[f];
    const int first = factor.first - outer_size();
    Matrix precisions(factor.size, factor.count);
    for (int k = 0; k < factor.count; ++k) {
      const int own = k % factor.size;
      for (int i = own; i < factor.size; ++i) {
        precisions(i, k) = precisions(own, k - own + i) =
            field_->within_level(first + k - own + i, first + k);
      }
    }
    const auto own_rows = solution.middleRows(first, factor.count);
    factor.freeze(point, precisions,
                  point.segment(point_index(factor), factor.count) + own_rows.col(outer_size()),
                  -own_rows.leftCols(factor.earlier));
  }
  return eliminate(rows, solution, outer_size(), system);
}

// Makes x, but for the covariances' coordinates, follow its conditional mode as the scalar factors'
// effects move. Their curvature then has a direction that the data cannot see, which only a factor
// that is rotated can represent.
void SharedMap::shear(const ParameterMap& parameters, Matrix& system) {
  Matrix selection = Matrix::Identity(free_, free_);
  for (const int k : parameters.subject_covariance().coordinates()) selection(k, k) = 0;
  for (const Factor& factor : factors_) {
    for (const int k : factor.shared->covariance.coordinates()) selection(k, k) = 0;
  }
  const Matrix selected = selection * Matrix(system.topRows(free_));
  const Matrix curvature =
      Matrix(selected.leftCols(free_)) * selection + (Matrix::Identity(free_, free_) - selection);
  shear_.setZero();
  const Eigen::LLT<Matrix> cholesky(curvature);
  if (cholesky.info() != Eigen::Success) return;
  for (size_t f = 0; f < small_factors_; ++f) {
    const Factor& factor = factors_[f];
    for (int k = factor.first; factor.size == 1 && k < factor.first + factor.count; ++k) {
      shear_.col(k - free_) = -cholesky.solve(Vector(selected.col(k)));
    }
  }
  const Eigen::Index effects = shear_.cols();
  system.block(0, free_, outer_size(), effects) +=
      Matrix(system.topLeftCorner(outer_size(), free_)) * shear_;
  system.middleRows(free_, effects) += Matrix(shear_.transpose()) * Matrix(system.topRows(free_));
}

double SharedMap::freeze_small(Factor& factor, const Vector& point, Matrix& system) const {
  const Matrix rows = system.middleRows(factor.first, factor.count);
  const Matrix precision = rows.middleCols(factor.first, factor.count);
  const Matrix solution = positive_inverse(precision) * rows;
  Vector mean = point.segment(point_index(factor), factor.count) + solution.col(outer_size());
  Matrix derivatives = -solution.leftCols(factor.earlier);
  Matrix precisions(factor.size, factor.count);
  if (factor.size == 1) {
    const Spectrum spectrum(precision);
    const Matrix inverse = spectrum.vectors.transpose();
    factor.rotation = spectrum.vectors;
    precisions = spectrum.values.transpose();
    mean = inverse * mean;
    derivatives = inverse * derivatives;
  } else {
    for (int first = 0; first < factor.count; first += factor.size) {
      precisions.middleCols(first, factor.size) =
          precision.block(first, first, factor.size, factor.size);
    }
  }
  factor.freeze(point, precisions, std::move(mean), std::move(derivatives));
  return eliminate(rows, solution, factor.first, system);
}

double SharedMap::anchor(const NestedDensity& density, const SubjectRule& rule, const Vector& point,
                         NestedDensity::Workspace& workspace) {
  if (factors_.empty()) return 0;
  Matrix system = negative_hessian(density, rule, point, workspace);
  if (!system.allFinite()) return NAN;
  for (int k = 0; k < outer_size(); ++k) anchor_[k] = point[outer_[k]];
  double distance = 0;
  if (field_) {
    update_field(density, point, workspace);
    distance += freeze_field(point, system);
  }
  shear(density.parameters(), system);
  for (size_t f = small_factors_; f-- > 0;) distance += freeze_small(factors_[f], point, system);
  return distance;
}

}  // namespace tenon
