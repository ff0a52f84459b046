// One component's integral over each unit's own effects.
#pragma once

#include <span>
#include <vector>

#include "laplace/nested_density.hpp"
#include "posterior/unit_rule.hpp"
#include "posterior/units.hpp"

namespace tenon {

// Points are columns.
class UnitIntegrals {
 public:
  // Chooses a rule by its errors at the probes. The component must outlive it.
  UnitIntegrals(const UnitModel::Component& component, const Vector& centre, const Matrix& probes,
                int threads);
  // For a component that has some of the whole's units.
  UnitIntegrals(const UnitModel::Component& component, const UnitIntegrals& whole,
                std::span<const int32_t> units);

  // Left in the sum over units; zero if it is negligible.
  double error() const { return chosen_.error; }
  // Rough nanoseconds for one point.
  double cost() const { return density_.cost(chosen_.rule.size()); }

  // The logarithms of each unit's integral times its weight.
  void at(std::span<const double> point, int thread, std::span<double> values);

 private:
  struct WithoutRule {};

  UnitIntegrals(const UnitModel::Component& component, const Vector& centre, const Matrix& probes,
                size_t threads, WithoutRule);
  void evaluate(std::span<const double> point, const SubjectRule& rule, const Vector& base,
                int thread, std::span<double> values);
  Matrix probe(const SubjectRule& rule);
  void choose_rule();
  void set_base();

  const UnitModel::Component& component_;
  const ParameterMap map_;
  NestedDensity density_;
  const Vector& centre_;
  const Matrix& probes_;
  std::vector<NestedDensity::Workspace> workspaces_;
  std::vector<std::vector<Pack>> lanes_;  // per thread
  std::vector<int32_t> places_;           // per unit, among those lanes
  Matrix gaussian_rows_;                  // per unit and sheet
  UnitRule chosen_;
  Vector base_;  // per unit, all that does not depend on the point
};

}  // namespace tenon
