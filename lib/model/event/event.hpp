// Event outcomes, as the model is built from them. See hazard.hpp for predicting and simulating.
#pragma once

#include <memory>

#include "family/sheet.hpp"
#include "model/event/event_structure.hpp"

namespace tenon {

class Builder;
struct Data;
struct Structure;

// Checks the outcome's keys, learns its cuts and strata, and declares its parameters.
std::shared_ptr<const EventStructure> define_event(Builder& builder, int outcome);

// Checks its rows, and appends the sheets of the normalised density of their times.
void add_event(const Structure& structure, const Data& data, int outcome, Likelihood& likelihood);

}  // namespace tenon
