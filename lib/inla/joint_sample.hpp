// Equally weighted draws from the whole approximation.
#pragma once

#include "inla/outer_sample.hpp"
#include "posterior/fit.hpp"

namespace tenon {

// The weighted points give the dependence and the fitted marginals give each coordinate's shape.
// The draws are the same every time.
JointDraws sample_jointly(const Approximation& approximation, const OuterSample& sample,
                          const FitOptions& options);

}  // namespace tenon
