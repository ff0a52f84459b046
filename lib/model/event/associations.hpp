// The coefficients of an event outcome's associations, with their default priors.
#pragma once

#include <vector>

#include "model/builder.hpp"
#include "model/event/event_structure.hpp"
#include "model/event/follow_up.hpp"

namespace tenon {

// Declares an alpha for each column with an association, and for each effect of effects(). Appends
// to `centring` the rough mean of what each multiplies. The main predictor has its fixed columns.
std::vector<AssociationTerm> declare_associations(Builder& builder, int outcome,
                                                  const FollowUp& follow_up, Centring& centring);

}  // namespace tenon
