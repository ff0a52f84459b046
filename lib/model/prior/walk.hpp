// The default prior of a random walk's smoothness.
#pragma once

#include "model/prior/density.hpp"
#include "spec/spec.hpp"

namespace tenon {

// The geometric mean of the variances of a walk with unit steps, once its level (and its trend, if
// the order is 2) is taken out: what R-INLA's scale.model divides by.
double reference_variance(int length, int order);

// Of the steps' standard deviation.
Density default_smoothing_prior(DefaultPriors preset, int length, int order);

}  // namespace tenon
