// From a longitudinal outcome's keys and cells to what its family reads.
#pragma once

#include "family/response.hpp"
#include "model/bound_data.hpp"
#include "model/structure.hpp"

namespace tenon {

// Checks the outcome's keys against its family, and learns its categories. The model's own
// parameters are left to be declared.
ResponseModel read_response_model(const OutcomeSpec& outcome, const OutcomeData& data);

// Refuses a row that the family cannot have produced.
Responses read_responses(const Structure& structure, const Data& data, int outcome);

}  // namespace tenon
