#include "inla/proposal.hpp"

#include <cmath>
#include <utility>

namespace tenon {

Proposal::Proposal(Vector centre, CovarianceRoot spread, const std::vector<GridDensity>& axes)
    : centre_(std::move(centre)), spread_(std::move(spread)) {
  // Costs about a twentieth of the effective points in any dimension.
  const double power = 1 - 0.45 / std::sqrt(static_cast<double>(axes.size()) + 1);
  for (const GridDensity& axis : axes) {
    std::vector<double> log_density = axis.node_log_density();
    for (double& value : log_density) value *= power;
    axes_.emplace_back(axis.nodes(), std::move(log_density));
  }
}

Proposal Proposal::gaussian(Vector centre, const Matrix& covariance) {
  constexpr int kHalf = 32;
  constexpr double kStep = 0.25;
  std::vector<double> nodes;
  std::vector<double> log_density;
  for (int k = -kHalf; k <= kHalf; ++k) {
    nodes.push_back(k * kStep);
    log_density.push_back(-0.5 * nodes.back() * nodes.back());
  }
  const std::vector<GridDensity> axes(centre.size(), {nodes, log_density});
  return {std::move(centre), CovarianceRoot(covariance), axes};
}

Proposal Proposal::widened(double factor) const {
  Proposal wide = *this;
  wide.spread_.root *= factor;
  wide.spread_.inverse /= factor;
  wide.spread_.log_determinant += static_cast<double>(axes_.size()) * std::log(factor);
  return wide;
}

Vector Proposal::transform(std::span<const double> uniforms) const {
  Vector t(centre_.size());
  for (size_t k = 0; k < axes_.size(); ++k) t(Eigen::Index(k)) = axes_[k].quantile(uniforms[k]);
  return centre_ + spread_.root * t;
}

Vector Proposal::log_density(const Matrix& points) const {
  const Matrix t = spread_.inverse * Matrix(points.colwise() - centre_);
  Vector result = Vector::Constant(points.cols(), -spread_.log_determinant);
  for (Eigen::Index k = 0; k < t.rows(); ++k) {
    for (Eigen::Index i = 0; i < t.cols(); ++i) result[i] += axes_[k].log_density(t(k, i));
  }
  return result;
}

}  // namespace tenon
