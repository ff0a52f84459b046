// The log determinant that FieldCorrection interpolates, computed afresh at every position instead.
#pragma once

#include "laplace/shared_map.hpp"

namespace tenon {

// For one thread. The density and the map must outlive it.
class FieldDeterminant {
 public:
  FieldDeterminant(const NestedDensity& density, const SharedMap& map);

  // Returns the value, and adds its differences over `steps`, where those are not zero.
  double add_to(Vector position, const Vector& steps, Vector& gradient);

 private:
  double at(const Vector& position);

  const NestedDensity& density_;
  const SharedMap& map_;
  FieldPrecision precision_;
  NestedDensity::Workspace workspace_;
  SharedMap::Workspace map_workspace_;
  Vector point_;
};

}  // namespace tenon
