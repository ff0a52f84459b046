#include "simulate/roster.hpp"

#include <algorithm>
#include <utility>

#include "model/event/event_structure.hpp"
#include "model/subjects.hpp"
#include "simulate/data_table.hpp"

namespace tenon {
namespace {

// Outcomes that read their times from one column can only be competing events.
bool share_times(const OutcomeSpec& a, const OutcomeSpec& b) {
  const auto time_of = [](const Response& response) {
    return response.arguments[response.kind == Response::Kind::surv ? 0 : 1].variables();
  };
  return a.data == b.data && time_of(a.response) == time_of(b.response);
}

void find_terminal_events(const Spec& spec, Roster& roster) {
  std::vector<int> once;
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    const OutcomeSpec& outcome = spec.outcomes[o];
    if (outcome.is_event() && !outcome.repeated && !roster.outcomes[o].recurrent) once.push_back(o);
  }
  for (const int o : once) {
    const OutcomeSpec& outcome = spec.outcomes[o];
    const auto is_rival = [&](int k) { return k != o && share_times(outcome, spec.outcomes[k]); };
    roster.outcomes[o].terminal = spec.competing
                                      ? std::ranges::count(*spec.competing, outcome.name) > 0
                                      : once.size() == 1 || std::ranges::any_of(once, is_rival);
  }
}

}  // namespace

BoundRows bind_rows(const Structure& structure, std::span<const Table> tables) {
  BoundRows rows{structure, {load_dataset(structure.spec, tables, DataPurpose::reuse)}};
  read_levels(rows.structure, rows.data.dataset);
  assign_subjects(rows.structure, rows.data);
  place_clusters(rows.structure);
  return rows;
}

std::vector<Table> to_tables(std::span<const BlankTable> blanks) {
  std::vector<Table> tables;
  for (const BlankTable& blank : blanks) tables.push_back(to_table(blank.frame));
  return tables;
}

std::vector<std::string> table_names(const Spec& spec) {
  std::vector<std::string> names;
  for (const OutcomeSpec& outcome : spec.outcomes) {
    if (std::ranges::count(names, outcome.data) == 0) names.push_back(outcome.data);
  }
  return names;
}

Roster start_roster(const BoundRows& rows, std::vector<BlankTable> tables,
                    std::span<const std::string> recurrent) {
  const Spec& spec = rows.structure.spec;
  const std::vector<std::string> names = table_names(spec);
  Roster roster{std::move(tables)};
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const OutcomeSpec& asked = spec.outcomes[o];
    RosterOutcome& outcome = roster.outcomes.emplace_back();
    outcome.table = static_cast<int>(std::ranges::find(names, asked.data) - names.begin());
    const std::vector<int32_t>& lines = roster.tables[outcome.table].frame.origin.lines;
    for (const int32_t line : rows.data.dataset.outcomes[o].frame.origin.lines) {
      outcome.place.push_back(
          static_cast<int32_t>(std::ranges::lower_bound(lines, line) - lines.begin()));
    }
    outcome.recurrent = asked.response.kind == Response::Kind::counting && !asked.repeated &&
                        (rows.structure.outcomes[o].event->pattern == EventPattern::recurrent ||
                         std::ranges::count(recurrent, asked.name) > 0);
  }
  find_terminal_events(spec, roster);
  return roster;
}

void lift_censoring(const Spec& spec, Roster& roster) {
  constexpr double kAsGoodAsForever = 1e9;
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const Response& response = spec.outcomes[o].response;
    if (!response.is_event() || response.arguments.back().kind != Expr::Kind::number) continue;
    for (Stretch& stretch : roster.outcomes[o].at_risk) stretch.to *= kAsGoodAsForever;
  }
}

}  // namespace tenon
