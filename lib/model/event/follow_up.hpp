// What an event outcome's spells say about its defaults.
#pragma once

#include <span>
#include <vector>

#include "family/event/event_family.hpp"
#include "model/event/event_predictor.hpp"
#include "model/event/spells.hpp"

namespace tenon {

struct FollowUp {
  Instants events;  // at their rough times
  // The ends of the spells, without those that merely split one in two.
  Instants ends;
  double last_time = 0;
  TimeScale scale{};

  // Where bases in running time learn their knots.
  const Instants& knot_sample() const { return events.row.size() > 1 ? events : ends; }
};

// Refuses an outcome with no time at risk.
FollowUp summarise_follow_up(const OutcomeSpec& outcome, const Frame& frame,
                             std::span<const Spell> spells);

// The outcome's own cuts, or else the default ones.
std::vector<double> choose_cuts(const Spec& spec, const OutcomeSpec& outcome, const CutRule& rule,
                                const FollowUp& follow_up);

}  // namespace tenon
