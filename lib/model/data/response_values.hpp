// From an outcome's frame to the values of its response.
#pragma once

#include <cstdint>
#include <vector>

#include "model/data/dataset.hpp"

namespace tenon {

// Moves each response that is at or past a limit onto it, and marks it in `sides`, which on entry
// marks the cells written as <50 or >50.
void apply_censoring(const OutcomeSpec& outcome, Frame& frame, std::vector<int8_t>& sides);

// Fills the response's fields from the frame, and turns `censored` to the response's scale.
void evaluate_response(const Spec& spec, const OutcomeSpec& outcome, OutcomeData& data);

}  // namespace tenon
