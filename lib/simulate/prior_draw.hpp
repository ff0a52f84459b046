// Independent draws from the prior that ParameterMap::forward() evaluates.
#pragma once

#include <vector>

#include "model/layout.hpp"

namespace tenon {

class Random;

// A point (x, u). The effects of clusters are left at zero, for complete_truth() to draw.
std::vector<double> prior_point(const Layout& layout, Random& random);

// The reported values at such a point. Those of baskets are NaN.
std::vector<double> prior_values(const Layout& layout, Random& random);

}  // namespace tenon
