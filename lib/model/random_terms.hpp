// From the formulas' random terms to grouping factors and their covariance blocks.
#pragma once

#include "model/data/dataset.hpp"
#include "model/structure.hpp"

namespace tenon {

inline constexpr int kMaxEffects = 100;  // of one grouping factor

// Makes the structure's outcomes and predictors, with their random parts, and its groupings.
void define_random_terms(Structure& structure, const Dataset& dataset);

}  // namespace tenon
