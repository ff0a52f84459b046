// Which curves a model has.
#pragma once

#include <string>
#include <vector>

#include "model/structure.hpp"
#include "predict/prediction.hpp"

namespace tenon {

struct Curve {
  std::string name;
  CurveKind kind;
  // One; or, for survival, all those that compete. Their incidences follow it, if they are several.
  std::vector<int> outcomes;
  // Of a trajectory in factor(time), which has no others.
  std::vector<double> own_times{};
};

// Refuses events that cannot be predicted.
std::vector<Curve> list_curves(const Structure& structure, bool trajectories, bool events);

// The levels that a column was fitted with; none if it was not a factor.
std::vector<std::string> fitted_levels(const Structure& structure, const std::string& column);

}  // namespace tenon
