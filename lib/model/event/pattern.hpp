// Tells recurrent events and multi-state models from their rows, as no key declares them.
#pragma once

#include <string_view>

#include "model/data/dataset.hpp"
#include "model/event/event_structure.hpp"
#include "model/structure.hpp"

namespace tenon {

EventPattern find_event_pattern(const Spec& spec, const Dataset& dataset, int outcome);

// `action` is as in "Prediction".
void refuse_multi_state(const Structure& structure, std::string_view action);

}  // namespace tenon
