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
  }

  // Moving to a random later clock until one was censored draws from the Kaplan-Meier estimate of
  // the censoring times, given survival so far (Efron's redistribution to the right).
  void draw(Roster& roster, Random& random) const {
    for (const Clock& clock : clocks_) {
      const Clock* last = &clock;
      while (last->is_hidden()) {
        const auto later = std::ranges::upper_bound(clocks_, last->seen(), {}, &Clock::seen);
        if (later == clocks_.end()) break;
        last = &later[static_cast<ptrdiff_t>(random.below(clocks_.end() - later))];
      }
      if (!clock.is_hidden() || !censors_) continue;
      for (const auto& [outcome, row] : clock.rows) {
        double& end = roster.outcomes[outcome].at_risk[row].to;
        end = std::min(end, clock.entry + last->seen());
      }
    }
  }

 private:
  struct Clock {
    double entry = HUGE_VAL;
    double exit = 0;
    double longest = 0;  // until when the roster would follow it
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
  Replicator(const Fit& fit, bool with_events, int threads)
      : fit_(fit), model_(*fit.model), effects_(fit, threads) {
    if (!with_events) return;
    roster_ = own_roster({*fit.structure, model_.data()});
    std::vector<int> sharing;
    for (int o = 0; o < std::ssize(fit.structure->outcomes); ++o) {
      const OutcomeSpec& outcome = fit.structure->spec.outcomes[o];
      if (outcome.is_event() && outcome.repeated) censoring_.push_back({model_, *roster_, {o}});
      if (outcome.is_event() && !outcome.repeated) sharing.push_back(o);
    }
    censoring_.emplace_back(model_, *roster_, sharing);
    roster_->tables = without_columns(std::move(roster_->tables));
  }

  std::vector<OutcomeDraw> replicate(size_t draw, int thread, Random random) {
    const ParameterMap& map = model_.parameter_map();
    std::vector<double> point(map.size());
    fit_.draws().points.get(draw, point);
    Natural natural = map.make_natural();
    map.forward(point, natural);
    const std::vector<double> effects = effects_.at(draw, thread);
    const Unknowns unknowns{natural.coefficients, std::span(point).subspan(map.free_count()),
                            effects, map.subject_covariance().size()};
    return roster_ ? with_events(unknowns, random) : visits_alone(unknowns, random);
  }

 private:
  // The roster is copied for each replicate, which writes no table.
  static std::vector<BlankTable> without_columns(std::vector<BlankTable> tables) {
    for (BlankTable& table : tables) table.frame = {};
    return tables;
  }

  std::vector<OutcomeDraw> with_events(const Unknowns& unknowns, Random& random) const {
    Roster roster = *roster_;
    for (const HiddenCensoring& censoring : censoring_) censoring.draw(roster, random);
    std::vector<OutcomeDraw> draws =
        draw_outcomes(*fit_.structure, model_.data(), roster, unknowns, random);
    for (size_t o = 0; o < draws.size(); ++o) coarsen(roster.outcomes[o], draws[o]);
    return draws;
  }

  std::vector<OutcomeDraw> visits_alone(const Unknowns& unknowns, Random& random) const {
    std::vector<OutcomeDraw> draws(fit_.structure->outcomes.size());
    for (int o = 0; o < std::ssize(draws); ++o) {
      if (fit_.structure->outcomes[o].event) continue;
      draws[o] = draw_visits(*fit_.structure, model_.data(), o, unknowns, random);
    }
    return draws;
  }

  const Fit& fit_;
  const Model& model_;
  DrawnEffects effects_;
  std::optional<Roster> roster_;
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
      fit, std::ranges::count(check.outcomes, true, &PredictiveCheck::Outcome::is_event) > 0,
      threads);
  parallel_for(check.replicates, threads, [&](int r, int thread) {
    if (thread == 0) progress.report("replicating the data", double(r) / check.replicates);
    const std::vector<OutcomeDraw> drawn =
        replicator.replicate(draws[r], thread, Random(options.seed, r));
    for (size_t k = 0; k < numbers.size(); ++k) {
      check.outcomes[k].replicated.set(r, check.outcomes[k].measures.of(drawn[numbers[k]]));
    }
  });
  return check;
}

}  // namespace tenon
