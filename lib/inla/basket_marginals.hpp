// The marginals of the baskets' effects and indicators: their conditional posteriors, mixed over
// the outer vector.
#pragma once

#include <vector>

#include "inla/outer_sample.hpp"
#include "posterior/marginal.hpp"

namespace tenon {

// Fills the baskets' entries of `marginals`.
void add_basket_marginals(const Approximation& approximation, const OuterSample& sample,
                          std::vector<Marginal>& marginals);

}  // namespace tenon
