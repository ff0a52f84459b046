#include "laplace/shared_map.hpp"

#include <algorithm>
#include <numeric>

namespace tenon {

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

double SharedMap::forward(const Vector& position, Vector& point, Workspace& workspace) const {
  point.head(free_) = position.head(free_);
  workspace.drift.head(free_) = position.head(free_) - anchor_.head(free_);
  workspace.field_log_jacobian = 0;
  double log_jacobian = 0;
  for (size_t f = 0; f < factors_.size(); ++f) {
    const Factor& factor = factors_[f];
    Workspace::Factor& own = workspace.factors[f];
    factor.shared->covariance.precision(span_of(position), own.precision, own.covariance_scratch);
    own.h = factor.shift;
    own.h.noalias() += factor.slope * workspace.drift.head(factor.earlier);
    auto effects = point.segment(point_index(factor), factor.count);
    const bool rotates = factor.rotation.size() > 0;
    const double part = map_levels(level_map(factor, own), own.h.data(), &position[factor.first],
                                   rotates ? own.rotated.data() : effects.data());
    if (rotates) effects.noalias() = factor.rotation * own.rotated;
    log_jacobian += part;
    if (f < small_factors_) {
      workspace.drift.segment(factor.first, factor.count) =
          effects - anchor_.segment(factor.first, factor.count);
    } else {
      workspace.field_log_jacobian += part;
    }
  }
  return log_jacobian;
}

void SharedMap::backward(const Vector& position, const Vector& point_gradient, Vector& gradient,
                         Workspace& workspace) const {
  Vector& outer_gradient = workspace.drift_gradient;
  for (int k = 0; k < outer_size(); ++k) outer_gradient[k] = point_gradient[outer_[k]];
  for (size_t f = factors_.size(); f-- > 0;) {
    const Factor& factor = factors_[f];
    Workspace::Factor& own = workspace.factors[f];
    const double* effects =
        f < small_factors_ ? &outer_gradient[factor.first] : &point_gradient[point_index(factor)];
    if (factor.rotation.size() > 0) {
      for (int k = 0; k < factor.count; ++k) {
        own.rotated[k] = factor.rotation.col(k).dot(Vector::Map(effects, factor.count));
      }
      effects = own.rotated.data();
    }
    reverse_levels(level_map(factor, own), effects, own.h.data(), &gradient[factor.first],
                   own.precision_gradient.data());
    for (int k = 0; k < factor.earlier; ++k) outer_gradient[k] += factor.slope.col(k).dot(own.h);
    factor.shared->covariance.backward(span_of(position), own.precision_gradient, 0,
                                       own.covariance_scratch, span_of(outer_gradient));
  }
  gradient.head(free_) = outer_gradient.head(free_);
}

void SharedMap::multiply_by_roots(Eigen::Ref<Vector>& z, bool transposed) const {
  for (size_t f = small_factors_; f < factors_.size(); ++f) {
    const Factor& factor = factors_[f];
    const int n = factor.size;
    for (int first = 0; first < factor.count; first += n) {
      double* level = &z[factor.first - outer_size() + first];
      for (int step = 0; step < n; ++step) {
        const int i = transposed ? step : n - 1 - step;
        double sum = 0;
        for (int j = transposed ? i : 0; j < (transposed ? n : i + 1); ++j) {
          sum += (transposed ? factor.roots(j, first + i) : factor.roots(i, first + j)) * level[j];
        }
        level[i] = sum;
      }
    }
  }
}

void SharedMap::solve_field(Eigen::Ref<Vector> z) const {
  multiply_by_roots(z, false);
  field_->factor().solve({z.data(), static_cast<size_t>(z.size())});
  multiply_by_roots(z, true);
}

void SharedMap::draw_field(Eigen::Ref<Vector> z) const {
  field_->factor().solve_root({z.data(), static_cast<size_t>(z.size())});
  multiply_by_roots(z, true);
}

}  // namespace tenon
