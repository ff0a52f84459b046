// Whether chains are long enough for a goal of precision.
#pragma once

#include <string>

#include "posterior/fit.hpp"

namespace tenon {

// Whether the goal watches a subject's effect. Refuses a goal that makes no sense.
bool watches_effects(const Model& model, const Precision& goal);

struct Shortfall {
  double factor = 0;  // the draws needed over the draws made: at most 1 once the goal is met
  std::string worst;  // as in "sigma[y] has an ESS of 310, and 1000 was asked for"
};

// Against the goal in the fit's options.
Shortfall shortfall(const Fit& fit);

}  // namespace tenon
