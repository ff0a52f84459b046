#include "laplace/shared_map.hpp"

#include <algorithm>
#include <numeric>

namespace tenon {
namespace {

// In place, by the lower triangular matrix that starts at column `first`.
void multiply_by_root(const Matrix& roots, int first, bool transposed, double* level) {
  const auto n = static_cast<int>(roots.rows());
  for (int step = 0; step < n; ++step) {
    const int i = transposed ? step : n - 1 - step;
    double sum = 0;
    for (int j = transposed ? i : 0; j < (transposed ? n : i + 1); ++j) {
      sum += (transposed ? roots(j, first + i) : roots(i, first + j)) * level[j];
    }
    level[i] = sum;
  }
}

}  // namespace

SharedMap::SharedMap(const NestedDensity& density) : free_(density.parameters().free_count()) {
  // One Laplace step over a field is exact for Gaussian data, so there it takes over sooner.
  const int max_outer_effects = density.blocks().steps.empty() ? 32 : 100;
  for (const SharedFactor& shared : density.parameters().shared_factors()) {
    const int size = shared.covariance.size();
    const int count = size * shared.levels;
    if (count == 0) continue;
    factors_.push_back({&shared, size, count, 0, 0,
                        std::vector<Pack>(size_t(packs_for(shared.levels)) * size * size),
                        Vector::Zero(count), Matrix(), Matrix(), Matrix()});
  }
  std::stable_sort(factors_.begin(), factors_.end(), [](const Factor& a, const Factor& b) {
    return std::pair(!a.shared->feeds_coefficients, a.count) <
           std::pair(!b.shared->feeds_coefficients, b.count);
  });

  outer_.resize(free_);
  std::iota(outer_.begin(), outer_.end(), 0);
  std::vector<const SharedFactor*> field;
  int first = free_;
  int clustered = 0;
  for (Factor& factor : factors_) {
    factor.first = first;
    factor.earlier = outer_size();
    factor.slope = Matrix::Zero(factor.count, factor.earlier);
    first += factor.count;
    if (!factor.shared->feeds_coefficients) clustered += factor.count;
    if (clustered > max_outer_effects) {
      field.push_back(factor.shared);
      continue;
    }
    ++small_factors_;
    for (int k = 0; k < factor.count; ++k) outer_.push_back(point_index(factor) + k);
  }
  anchor_ = Vector::Zero(outer_size());
  shear_ = Matrix::Zero(free_, outer_size() - free_);
  if (!field.empty()) field_.emplace(density.parameters(), std::move(field));
}

std::vector<const Covariance*> SharedMap::field_covariances() const {
  std::vector<const Covariance*> covariances;
  for (size_t f = small_factors_; f < factors_.size(); ++f) {
    covariances.push_back(&factors_[f].shared->covariance);
  }
  return covariances;
}

SharedMap::Workspace SharedMap::make_workspace() const {
  Workspace workspace;
  for (const Factor& factor : factors_) {
    const std::vector<double> square(size_t(factor.size) * factor.size);
    workspace.factors.push_back(
        {square, square, std::vector<double>(factor.shared->covariance.scratch_size()),
         std::vector<Pack>(LevelMap::scratch_size(factor.size, factor.shared->levels)),
         Vector(factor.count), Vector(factor.count)});
  }
  workspace.drift = workspace.drift_gradient = Vector::Zero(outer_size());
  return workspace;
}

LevelMap SharedMap::level_map(const Factor& factor, Workspace::Factor& workspace) {
  return {factor.size, factor.shared->levels, factor.curvature.data(), workspace.precision.data(),
          workspace.level_scratch.data()};
}

void SharedMap::forward_factor(size_t number, const Vector& position, Vector& point,
                               Workspace& workspace) const {
  const Factor& factor = factors_[number];
  Workspace::Factor& own = workspace.factors[number];
  factor.shared->covariance.precision(span_of(position), own.precision, own.covariance_scratch);
  own.h = factor.shift;
  own.h.noalias() += factor.slope * workspace.drift.head(factor.earlier);
  auto effects = point.segment(point_index(factor), factor.count);
  const bool rotates = factor.rotation.size() > 0;
  workspace.log_jacobian +=
      map_levels(level_map(factor, own), own.h.data(), &position[factor.first],
                 rotates ? own.rotated.data() : effects.data());
  if (rotates) effects.noalias() = factor.rotation * own.rotated;
}

double SharedMap::forward(const Vector& position, Vector& point, Workspace& workspace) const {
  Vector& drift = workspace.drift;
  drift.head(free_) = position.head(free_) - anchor_.head(free_);
  workspace.log_jacobian = 0;
  for (size_t f = 0; f < small_factors_; ++f) {
    const Factor& factor = factors_[f];
    forward_factor(f, position, point, workspace);
    drift.segment(factor.first, factor.count) = point.segment(point_index(factor), factor.count) -
                                                anchor_.segment(factor.first, factor.count);
  }
  point.head(free_) = position.head(free_);
  point.head(free_).noalias() += shear_ * drift.tail(shear_.cols());
  drift.head(free_) = point.head(free_) - anchor_.head(free_);
  const double small = workspace.log_jacobian;
  for (size_t f = small_factors_; f < factors_.size(); ++f)
    forward_factor(f, position, point, workspace);
  workspace.field_log_jacobian = workspace.log_jacobian - small;
  return workspace.log_jacobian;
}

void SharedMap::backward_factor(size_t number, const Vector& position,
                                const double* effect_gradient, Vector& gradient,
                                Workspace& workspace) const {
  const Factor& factor = factors_[number];
  Workspace::Factor& own = workspace.factors[number];
  Vector& outer_gradient = workspace.drift_gradient;
  if (factor.rotation.size() > 0) {
    for (int k = 0; k < factor.count; ++k) {
      own.rotated[k] = factor.rotation.col(k).dot(Vector::Map(effect_gradient, factor.count));
    }
    effect_gradient = own.rotated.data();
  }
  reverse_levels(level_map(factor, own), effect_gradient, own.h.data(), &gradient[factor.first],
                 own.precision_gradient.data());
  for (int k = 0; k < factor.earlier; ++k) outer_gradient[k] += factor.slope.col(k).dot(own.h);
  factor.shared->covariance.backward(span_of(position), own.precision_gradient, 0,
                                     own.covariance_scratch, span_of(outer_gradient));
}

void SharedMap::backward(const Vector& position, const Vector& point_gradient, Vector& gradient,
                         Workspace& workspace) const {
  Vector& outer_gradient = workspace.drift_gradient;
  for (int k = 0; k < outer_size(); ++k) outer_gradient[k] = point_gradient[outer_[k]];
  for (size_t f = small_factors_; f < factors_.size(); ++f) {
    backward_factor(f, position, &point_gradient[point_index(factors_[f])], gradient, workspace);
  }
  for (int k = 0; k < shear_.cols(); ++k) {
    outer_gradient[free_ + k] += shear_.col(k).dot(outer_gradient.head(free_));
  }
  for (size_t f = small_factors_; f-- > 0;) {
    backward_factor(f, position, &outer_gradient[factors_[f].first], gradient, workspace);
  }
  gradient.head(free_) = outer_gradient.head(free_);
}

void SharedMap::multiply_by_roots(double* z, bool transposed) const {
  for (size_t f = small_factors_; f < factors_.size(); ++f) {
    const Factor& factor = factors_[f];
    for (int first = 0; first < factor.count; first += factor.size) {
      multiply_by_root(factor.roots, first, transposed, &z[factor.first - outer_size() + first]);
    }
  }
}

void SharedMap::solve_field(Eigen::Ref<Vector> z) const {
  multiply_by_roots(z.data(), false);
  field_->factor().solve({z.data(), static_cast<size_t>(z.size())});
  multiply_by_roots(z.data(), true);
}

SharedMap::FieldDraws SharedMap::draw_fields(Random& random) const {
  std::vector<Pack> packs(field_size());
  auto lanes = Matrix::Map(reinterpret_cast<double*>(packs.data()), kLanes, field_size());
  random.fill_normal({lanes.data(), packs.size() * kLanes});
  FieldDraws draws;
  Vector::Map(draws.log_density.lane, kLanes) = -0.5 * lanes.rowwise().squaredNorm();
  field_->factor().solve_root(packs);
  draws.z = lanes.transpose();
  for (int k = 0; k < kLanes; ++k) multiply_by_roots(draws.z.col(k).data(), true);
  return draws;
}

}  // namespace tenon
