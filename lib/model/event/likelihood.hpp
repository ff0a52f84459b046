// The likelihood of any spells under a hazard.
#pragma once

#include <span>

#include "model/event/hazard.hpp"
#include "model/event/spells.hpp"

namespace tenon {

// Spell k has the covariates of row first_row + k of the hazard's frame.
void add_spells(const Hazard& hazard, const OutcomeSpec& asked, std::span<const Spell> spells,
                int32_t first_row, Likelihood& likelihood);

}  // namespace tenon
