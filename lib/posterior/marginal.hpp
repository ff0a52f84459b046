// One parameter's marginal posterior, as a density.
#pragma once

#include <variant>

#include "model/parameter.hpp"
#include "numeric/grid_density.hpp"

namespace tenon {

// Between a parameter's own scale and the one on which it is nearly normal.
double to_normal_scale(Support support, double value);
double from_normal_scale(Support support, double value);

struct Marginal {
  struct Point {
    double value;
  };
  struct Indicator {
    double probability;
  };
  struct Continuous {
    Support support;
    GridDensity normal_scale;
  };
  std::variant<Point, Indicator, Continuous> form;
};

}  // namespace tenon
