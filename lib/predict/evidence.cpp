#include "predict/evidence.hpp"

#include <algorithm>
#include <numeric>

#include "family/design.hpp"
#include "model/event/likelihood.hpp"
#include "model/longitudinal.hpp"

namespace tenon {
namespace {

void add_visits(const BoundCohort& cohort, int outcome, RowRange visits, Likelihood& likelihood) {
  if (visits.empty()) return;
  std::vector<int32_t> rows(visits.size());
  std::iota(rows.begin(), rows.end(), visits.first);
  const Responses& all = cohort.responses(outcome);
  likelihood.subjects = 1;  // whose constant terms are not wanted
  Responses own{std::vector<int32_t>(rows.size()), take_rows(all.value, rows),
                take_rows(all.trials, rows), take_rows(all.censoring, rows)};
  const Rows at(cohort.dataset().outcomes[outcome].frame, rows, {}, {});
  add_responses(cohort.structure().outcomes[outcome].response, std::move(own),
                make_predictors(cohort.structure(), outcome, at), likelihood);
}

// Consecutive rows of the history, each a spell without an event.
void add_survival(const BoundCohort& cohort, int outcome, int subject, double from, double to,
                  Likelihood& likelihood) {
  std::vector<Stretch> stretches;
  cohort.add_stretches(outcome, subject, from, to, stretches);
  if (stretches.empty()) return;
  std::vector<Spell> spells;
  for (const Stretch& part : stretches) {
    spells.push_back({part.from, part.to, part.to, Spell::End::censored, !spells.empty()});
  }
  add_spells(cohort.hazard(outcome), cohort.structure().spec.outcomes[outcome], spells,
             stretches.front().row, likelihood);
}

std::vector<Spell> cut_at(std::span<const Spell> spells, double landmark) {
  std::vector<Spell> earlier;
  for (const Spell& spell : spells) {
    if (spell.entry >= landmark) break;
    const double exit = std::min(spell.exit, landmark);
    earlier.push_back(spell.limit <= landmark
                          ? spell
                          : Spell{spell.entry, exit, exit, Spell::End::censored, spell.continues});
  }
  return earlier;
}

// Separate spells are on clocks of their own: all that were given count, and a new one is
// predicted.
void add_events(const BoundCohort& cohort, int outcome, int subject, const Landmark& landmark,
                Likelihood& likelihood) {
  const OutcomeSpec& asked = cohort.structure().spec.outcomes[outcome];
  const bool recurs =
      cohort.structure().outcomes[outcome].event->pattern == EventPattern::recurrent;
  const std::span<const Spell> given = cohort.spells(outcome, subject);
  double since = cohort.coverage(outcome).start[subject];
  std::vector<Spell> past;
  if (asked.repeated) {
    if (!landmark.as_observed) past.assign(given.begin(), given.end());
  } else if ((recurs || landmark.as_observed) && !given.empty()) {
    past = cut_at(given, landmark.time);
    since = landmark.as_observed ? landmark.time : given.back().exit;
  }
  if (!past.empty()) {
    likelihood.subjects = subject + 1;
    add_spells(cohort.observed_hazard(outcome), asked, past,
               cohort.observed_rows(outcome, subject).first, likelihood);
  }
  add_survival(cohort, outcome, subject, since, landmark.time, likelihood);
}

}  // namespace

RowRange visits_until(const BoundCohort& cohort, int outcome, int subject, double until) {
  RowRange rows = cohort.observed_rows(outcome, subject);
  const std::vector<double>& times = cohort.dataset().outcomes[outcome].time;
  while (!times.empty() && !rows.empty() && times[rows.end - 1] > until) --rows.end;
  return rows;
}

Likelihood gather_evidence(const BoundCohort& cohort, int subject, const Landmark& landmark) {
  Likelihood likelihood;
  for (int o = 0; o < std::ssize(cohort.structure().outcomes); ++o) {
    if (!cohort.structure().outcomes[o].event) {
      add_visits(cohort, o, visits_until(cohort, o, subject, landmark.visits_until), likelihood);
    } else if (cohort.coverage(o).complete[subject]) {
      add_events(cohort, o, subject, landmark, likelihood);
    }
  }
  return likelihood;
}

}  // namespace tenon
