// A model's Laplace fit: the coordinates in which its posterior is nearly standard normal. Both
// engines start from it.
#pragma once

#include <memory>

#include "laplace/field_correction.hpp"
#include "laplace/field_determinant.hpp"
#include "laplace/nested_density.hpp"
#include "laplace/optimiser.hpp"
#include "laplace/rule_choice.hpp"
#include "laplace/shared_map.hpp"
#include "numeric/progress.hpp"

namespace tenon {

class Model;

// How subjects are integrated at a point.
enum class Care {
  quick,     // with the mode's sites, and the tilted rule
  thorough,  // with sites fitted there, and the reference rule
};

struct Approximation {
  std::shared_ptr<const Model> model;
  NestedDensity density;
  SharedMap map;
  ChosenRule subjects;
  FieldCorrection correction;
  Peak peak;  // of the outer vector

  Approximation(std::shared_ptr<const Model> model, int threads);
  bool gaussian() const { return density.blocks().steps.empty(); }
  // Rough nanoseconds for one evaluation of the outer vector's density.
  double cost(Care care) const;
};

// A fit with a tolerance above this serves as coordinates, and not as a posterior.
inline constexpr double kRoughFit = 0.25;

// Refines the subjects' rule until its error is below `tolerance`. Throws if no point of finite
// density is found; a search that does not converge is only marked in the peak.
std::shared_ptr<const Approximation> approximate(std::shared_ptr<const Model> model,
                                                 double tolerance, int threads,
                                                 const Progress& progress);

// One thread's evaluations of an approximation, which must outlive it.
class Evaluator {
 public:
  Evaluator(const Approximation& approximation, int threads, Care care = Care::quick);

  // The last evaluation's position, with the gradient there, and its point.
  Vector position;
  Vector gradient;
  Vector point;
  NestedDensity::Workspace workspace;
  SharedMap::Workspace map_workspace;

  // To the position that starts so and is otherwise zero, without evaluating; returns its point.
  const Vector& move_to(const Vector& start);
  // The log density at `position`.
  double at_position(const Nodes& nodes);
  // The same with the subjects integrated by the approximation's rule.
  double integrated();
  // What the field's integral adds at `position`; its gradient is added too.
  double add_correction(Vector& outer_gradient);
  // The log density of the outer vector, with the field integrated too, by Laplace's method.
  double at_outer(const Vector& outer, Vector& outer_gradient);

  // The field's mode is sought to within this many standard deviations.
  double field_tolerance = 0.3;

 private:
  double maximise_field();

  const Approximation& approximation_;
  Care care_;
  Vector point_gradient_;
  std::optional<FieldDeterminant> determinant_;
};

}  // namespace tenon
