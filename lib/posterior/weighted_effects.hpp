// The subjects' effects at many points, as an importance sample of each subject's own.
//
// A subject's z run over shifted Sobol points, which are worth many times their number of random
// draws, and reach further into the tails than the posterior does. That is where leaving out one of
// its rows moves it. A weight is the density at z over that at the centre, which stands in for the
// integral; what is left of their ratio's dependence on the point is measured and taken out.
#pragma once

#include "laplace/nested_density.hpp"
#include "numeric/progress.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

// Each column of `points` starts with one of the density's points, after which this writes as many
// of the effects as there is room for. Returns the weights, with a row per point and a column per
// subject whose mean is 1; or nothing, if they are too uneven to use.
Matrix draw_weighted_effects(const NestedDensity& density, Matrix& points, int threads,
                             const Progress& progress);

}  // namespace tenon
