// Outcomes whose response is a value, not an event time.
#pragma once

#include "family/response.hpp"
#include "model/builder.hpp"

namespace tenon {

// Checks the outcome's keys and rows, and declares its parameters.
void define_longitudinal(Builder& builder, int outcome, OutcomeStructure& structure);

// An outcome's predictors on some rows.
Predictors make_predictors(const Structure& structure, int outcome, const Rows& rows);

}  // namespace tenon
