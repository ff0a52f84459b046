#include "laplace/field_determinant.hpp"

#include <cmath>

namespace tenon {

FieldDeterminant::FieldDeterminant(const NestedDensity& density, const SharedMap& map)
    : density_(density),
      map_(map),
      precision_(density.parameters(), map.field().factors()),
      workspace_(density.make_workspace(1)),
      map_workspace_(map.make_workspace()),
      point_(density.parameters().size()) {}

double FieldDeterminant::at(const Vector& position) {
  map_.forward(position, point_, map_workspace_);
  density_.fit_own_sites(span_of(point_), kExactSites, workspace_);
  if (!precision_.update(density_, span_of(point_), workspace_)) return NAN;
  return -0.5 * precision_.factor().log_determinant() - map_workspace_.field_log_jacobian;
}

double FieldDeterminant::add_to(Vector position, const Vector& steps, Vector& gradient) {
  const double value = at(position);
  for (Eigen::Index k = 0; k < steps.size(); ++k) {
    if (steps[k] == 0) continue;
    position[k] += steps[k];
    gradient[k] += (at(position) - value) / steps[k];
    position[k] -= steps[k];
  }
  return value;
}

}  // namespace tenon
