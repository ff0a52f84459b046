// Checks of a finished data set that is to be fitted, for slips that would otherwise pass unseen.
#pragma once

#include <vector>

#include "model/data/dataset.hpp"
#include "model/data/needs.hpp"

namespace tenon {

// Throws, or adds warnings.
void review(const Spec& spec, const std::vector<OutcomeNeeds>& needs, Dataset& dataset);

}  // namespace tenon
