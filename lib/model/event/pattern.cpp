#include "model/event/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/event/spells.hpp"

namespace tenon {
namespace {

// Per subject, the times of its events in all outcomes but one.
using EventTimes = std::vector<std::vector<double>>;

EventTimes other_events(const Spec& spec, const Dataset& dataset, int outcome) {
  EventTimes times(dataset.subjects.size());
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    if (o == outcome || !spec.outcomes[o].is_event()) continue;
    const std::vector<Spell> spells = read_spells(spec, dataset, o);
    for (size_t row = 0; row < spells.size(); ++row) {
      if (spells[row].has_event())
        times[dataset.outcomes[o].subject[row]].push_back(spells[row].limit);
    }
  }
  return times;
}

bool starts_at_an_event(std::span<const Spell> spells, const OutcomeData& data,
                        const EventTimes& others) {
  for (size_t row = 0; row < spells.size(); ++row) {
    const double entry = spells[row].entry;
    if (entry == 0 || (spells[row].continues && spells[row - 1].exit == entry)) continue;
    if (std::ranges::count(others[data.subject[row]], entry) > 0) return true;
  }
  return false;
}

// As where the clock is reset on entering a state.
bool only_follows_events(std::span<const Spell> spells, const OutcomeData& data,
                         const EventTimes& others) {
  return std::ranges::count(spells, false, &Spell::continues) < std::ssize(others) &&
         std::ranges::none_of(data.subject, [&](int32_t s) { return others[s].empty(); });
}

// As where one outcome stacks all the transitions, each in a stratum.
bool stacks_strata(const OutcomeSpec& asked, std::span<const Spell> spells, const Frame& frame) {
  if (!asked.repeated || asked.response.kind != Response::Kind::counting) return false;
  for (const std::string& name : asked.formula().strata) {
    const std::vector<int32_t>& codes = frame.column(name).codes;
    for (size_t row = 1; row < spells.size(); ++row) {
      if (spells[row].continues && codes[row] != codes[row - 1]) return true;
    }
  }
  return false;
}

}  // namespace

EventPattern find_event_pattern(const Spec& spec, const Dataset& dataset, int outcome) {
  if (spec.subject.empty()) return EventPattern::single;
  const OutcomeData& data = dataset.outcomes[outcome];
  const std::vector<Spell> spells = read_spells(spec, dataset, outcome);
  const EventTimes others = other_events(spec, dataset, outcome);
  if (starts_at_an_event(spells, data, others) || only_follows_events(spells, data, others) ||
      stacks_strata(spec.outcomes[outcome], spells, data.frame)) {
    return EventPattern::transition;
  }
  for (size_t row = 1; row < spells.size(); ++row) {
    if (spells[row].continues && spells[row - 1].has_event()) return EventPattern::recurrent;
  }
  return EventPattern::single;
}

void refuse_multi_state(const Structure& structure, std::string_view action) {
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const auto& event = structure.outcomes[o].event;
    if (!event || event->pattern != EventPattern::transition) continue;
    throw Error(Status::invalid_model,
                fmt::format("{} does not cover multi-state models, and outcome {} is a transition "
                            "that subjects are at risk of only after another event. Fit the "
                            "transitions out of one state as competing events.",
                            action, structure.spec.outcomes[o].name));
  }
}

}  // namespace tenon
