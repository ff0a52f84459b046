// Subjects whose one effect has the two-component EXNEX prior.
//
// A basket takes two lanes, one per component, each with its own prior and site. Its density is
// their weighted sum, so no sum over patterns of baskets arises. For MCMC both lanes share one z:
// the indicator is summed out at fixed z, and the sampler sees a smooth density.
#pragma once

#include "laplace/nested_density.hpp"

namespace tenon {

// NestedDensity's sum over blocks. A basket's z is in its first lane. Nodes::subject_values gets
// each component's conditional probability instead of a log density.
double sum_baskets(const NestedDensity& density, BlockInputs inputs, const Nodes& nodes,
                   NestedDensity::Workspace& workspace);

void fit_basket_sites(const NestedDensity& density, BlockInputs inputs, SiteFit how, Pack* sites,
                      NestedDensity::Workspace& workspace);

}  // namespace tenon
