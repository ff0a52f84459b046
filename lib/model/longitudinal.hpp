// Outcomes whose response is a value, not an event time.
#pragma once

#include "family/response.hpp"
#include "model/builder.hpp"

namespace tenon {

// Of the fixed effects of all such outcomes' main predictors, without the work of declaring them.
int count_longitudinal_columns(const Builder& builder);

// Checks the outcome's keys and rows, and declares its parameters.
void define_longitudinal(Builder& builder, int outcome, OutcomeStructure& structure);

// An outcome's predictors on some rows.
Predictors make_predictors(const Structure& structure, int outcome, const Rows& rows);

}  // namespace tenon
