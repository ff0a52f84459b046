// What an event outcome may ask for in the model file.
#pragma once

#include "family/event/event_family.hpp"
#include "spec/spec.hpp"

namespace tenon {

// Refuses keys and terms that do not suit the outcome's family, which it returns.
const EventFamily& check_event_outcome(const Spec& spec, int outcome);

}  // namespace tenon
