#include "simulate/predictive_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/event/event_structure.hpp"
#include "model/event/spells.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "numeric/random.hpp"
#include "posterior/criteria.hpp"
#include "posterior/drawn_effects.hpp"
#include "posterior/drawn_values.hpp"
#include "simulate/outcome_draws.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

constexpr int kLeastReplicates = 20;

// The censoring times that events hid. Following only those subjects to the end of the study would
// keep the frailest at risk, and make every replicate's hazard too high. Clocks run from entry, as
// follow-up does: on a scale of age, a later exit need not be a longer follow-up.
class HiddenCensoring {
 public:
  // Of the outcomes that share a person's clock, or else of one whose rows each have their own.
  HiddenCensoring(const Model& model, const Roster& roster, const std::vector<int>& outcomes) {
    const Spec& spec = model.structure()->spec;
    for (const int o : outcomes) {
      const std::vector<Spell> spells = read_spells(spec, model.data().dataset, o);
      for (int32_t row = 0; row < std::ssize(spells); ++row) {
        const size_t number = spec.outcomes[o].repeated ? row : roster.person(o, row);
        clocks_.resize(std::max(clocks_.size(), number + 1));
        Clock& clock = clocks_[number];
        clock.entry = std::min(clock.entry, spells[row].entry);
        clock.exit = std::max(clock.exit, spells[row].limit);
        clock.longest = std::max(clock.longest, roster.outcomes[o].at_risk[row].to);
        clock.rows.emplace_back(o, row);
        censors_ = censors_ || !spells[row].has_event();
      }
    }
    std::erase_if(clocks_, [](const Clock& clock) { return clock.rows.empty(); });
    std::ranges::stable_sort(clocks_, {}, &Clock::seen);
    for (Clock& clock : clocks_) {
      clock.later =
          std::ranges::upper_bound(clocks_, clock.seen(), {}, &Clock::seen) - clocks_.begin();
    }
  }

  // Moving to a random later clock until one was censored draws from the Kaplan-Meier estimate of
  // the censoring times, given survival so far (Efron's redistribution to the right).
  void draw(RiskPeriods& at_risk, Random& random) const {
    if (!censors_) return;
    for (const Clock& clock : clocks_) {
      if (!clock.is_hidden()) continue;
      const Clock* last = &clock;
      while (last->is_hidden() && last->later < clocks_.size()) {
        const auto choices = static_cast<double>(clocks_.size() - last->later);
        last = &clocks_[last->later + static_cast<size_t>(random.uniform() * choices)];
      }
      for (const auto& [outcome, row] : clock.rows) {
        double& end = at_risk[outcome][row].to;
        end = std::min(end, clock.entry + last->seen());
      }
    }
  }

 private:
  struct Clock {
    double entry = HUGE_VAL;
    double exit = 0;
    double longest = 0;  // until when the roster would follow it
    size_t later = 0;    // the first clock that was seen for longer
    std::vector<std::pair<int, int32_t>> rows{};

    double seen() const { return exit - entry; }
    bool is_hidden() const { return longest > exit; }
  };

  std::vector<Clock> clocks_;
  bool censors_ = false;  // whether anybody's follow-up was cut short
};

// As the data's are, an event is put somewhere between the inspections around it.
void coarsen(const RosterOutcome& rostered, OutcomeDraw& draw) {
  if (rostered.inspections.empty()) return;
  for (Episode& episode : draw.episodes) {
    const std::vector<double>& times = rostered.inspections[episode.row];
    const auto next = std::ranges::lower_bound(times, episode.to);
    if (!episode.event || next == times.begin() || next == times.end()) continue;
    episode.to = spread_between(next[-1], *next, episode.row);
  }
}

class Replicator {
 public:
  Replicator(const Fit& fit, bool with_events)
      : fit_(fit),
        map_(fit.model->parameter_map()),
        roster_(with_events ? std::optional(own_roster({*fit.structure, fit.model->data()}))
                            : std::nullopt),
        drawer_(*fit.structure, fit.model->data(), roster_ ? &*roster_ : nullptr) {
    if (!roster_) return;
    std::vector<int> sharing;
    for (int o = 0; o < std::ssize(fit.structure->outcomes); ++o) {
      const OutcomeSpec& outcome = fit.structure->spec.outcomes[o];
      if (outcome.is_event() && outcome.repeated) censoring_.push_back({*fit.model, *roster_, {o}});
      if (outcome.is_event() && !outcome.repeated) sharing.push_back(o);
    }
    censoring_.emplace_back(*fit.model, *roster_, sharing);
  }

  void tabulate_hazards(size_t draw, std::span<const double> effects) {
    drawer_.tabulate_hazards(values_at(fit_, map_, draw, effects).unknowns());
  }

  std::vector<OutcomeDraw> replicate(size_t draw, std::span<const double> effects,
                                     Random random) const {
    RiskPeriods at_risk = drawer_.at_risk();
    for (const HiddenCensoring& censoring : censoring_) censoring.draw(at_risk, random);
    std::vector<OutcomeDraw> draws =
        drawer_.draw(at_risk, values_at(fit_, map_, draw, effects).unknowns(), random);
    for (size_t o = 0; roster_ && o < draws.size(); ++o) coarsen(roster_->outcomes[o], draws[o]);
    return draws;
  }

 private:
  const Fit& fit_;
  const ParameterMap& map_;
  const std::optional<Roster> roster_;
  OutcomeDrawer drawer_;
  std::vector<HiddenCensoring> censoring_;
};

bool any_event(const Structure& structure, bool (*test)(const EventStructure&)) {
  return std::ranges::any_of(structure.outcomes, [&](const OutcomeStructure& outcome) {
    return outcome.event && test(*outcome.event);
  });
}

}  // namespace

PredictiveCheck check_predictions(const Fit& fit, const ReplicationOptions& options,
                                  const Progress& progress) {
  require_data(fit, "A predictive check");
  if (options.replicates < kLeastReplicates) {
    throw Error(Status::invalid_argument,
                fmt::format("a predictive check needs at least {} replicates, not {}.",
                            kLeastReplicates, options.replicates));
  }
  const std::vector<size_t> draws = spread_draws(fit, options.replicates);
  PredictiveCheck check{{}, static_cast<int>(draws.size()), {}};
  if (check.replicates < options.replicates) {
    check.warnings.push_back(
        fmt::format("There are {} replicates, as the fit has no more draws.", draws.size()));
  }
  const bool multi_state = any_event(*fit.structure, [](const EventStructure& event) {
    return event.pattern == EventPattern::transition;
  });
  if (multi_state)
    check.warnings.emplace_back("The events of a multi-state model are not checked.");

  std::vector<int> numbers;
  for (int o = 0; o < std::ssize(fit.structure->outcomes); ++o) {
    const OutcomeSpec& outcome = fit.structure->spec.outcomes[o];
    if (outcome.is_event() && multi_state) continue;
    const OutcomeDraw observed = observed_outcome(*fit.model, o);
    Discrepancies measures = choose_discrepancies(*fit.model, o, observed);
    std::vector<double> values = measures.of(observed);
    Draws replicated(static_cast<int>(values.size()), 1, check.replicates);
    check.outcomes.push_back(
        {outcome.name, outcome.is_event() ? "time" : response_label(outcome.response),
         outcome.is_event(), std::move(measures), std::move(values), std::move(replicated)});
    numbers.push_back(o);
  }

  const int threads = resolve_threads(options.threads);
  Replicator replicator(
      fit, std::ranges::count(check.outcomes, true, &PredictiveCheck::Outcome::is_event) > 0);
  const DrawnEffects drawn_effects(fit, threads);
  drawn_effects.visit(std::span(draws).first(1), [&](int, std::span<const double> effects, int) {
    replicator.tabulate_hazards(draws[0], effects);
  });
  drawn_effects.visit(draws, [&](int r, std::span<const double> effects, int thread) {
    if (thread == 0) progress.report("replicating the data", double(r) / check.replicates);
    const std::vector<OutcomeDraw> drawn =
        replicator.replicate(draws[r], effects, Random(options.seed, r));
    for (size_t k = 0; k < numbers.size(); ++k) {
      check.outcomes[k].replicated.set(r, check.outcomes[k].measures.of(drawn[numbers[k]]));
    }
  });
  return check;
}

}  // namespace tenon
