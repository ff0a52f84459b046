// New subjects: every table has all their covariates, and a row for each visit or spell.
#include <algorithm>
#include <cmath>

#include "simulate/data_table.hpp"
#include "simulate/roster.hpp"

namespace tenon {
namespace {

// Per argument of an outcome's response, a value that can be read.
double placeholder(const OutcomeSpec& outcome, std::span<const ResponseColumn> columns,
                   size_t argument, const Study& study, double exit) {
  switch (outcome.response.kind) {
    case Response::Kind::value:
      return columns[0].labels.empty() ? 1 : 0;
    case Response::Kind::trials:
      return argument == 1 && !columns[0].name.empty() ? study.binomial_trials : 0;
    case Response::Kind::surv:
      return argument == 0 ? exit : 0;
    case Response::Kind::counting:
      return argument == 1 ? exit : 0;
    case Response::Kind::interval:
      break;
  }
  return argument == 0 ? exit : NAN;
}

BlankTable start_table(const std::string& name, const Spec& spec, const Study& study,
                       const Cohort& cohort) {
  bool has_visits = false;
  size_t each = 1;
  for (const OutcomeSpec& outcome : spec.outcomes) {
    if (outcome.data != name) continue;
    has_visits = has_visits || !outcome.is_event();
    if (outcome.repeated) each = study.spells;
  }
  const bool scheduled = has_visits && !study.visits.times.empty();
  if (scheduled) each = study.visits.times.size();

  BlankTable table{numbered_frame(name, cohort.size() * each)};
  Column subject{spec.subject.empty() ? study.subject_column : spec.subject};
  for (int32_t s = 0; s < cohort.size(); ++s) {
    table.person.insert(table.person.end(), each, s);
    subject.numbers.insert(subject.numbers.end(), each, s + 1);
  }
  table.time = scheduled ? cohort.visits : std::vector<double>(table.person.size());
  set_column(table.frame, std::move(subject));
  if (scheduled) {
    Column& time =
        set_column(table.frame, {spec.time.empty() ? "time" : spec.time, false, table.time});
    for (size_t row = 0; row < time.numbers.size(); ++row) {
      if (std::isinf(time.numbers[row])) time.numbers[row] = study.visits.times[row % each];
    }
  }
  if (!study.accrual.is_instant()) {
    set_column(table.frame, {"enrolled", false, gather(cohort.entry, table.person)});
  }
  for (Column& column : cohort.covariates.gather(table.person).columns) {
    set_column(table.frame, std::move(column));
  }
  return table;
}

void add_placeholders(const OutcomeSpec& outcome, std::span<const ResponseColumn> columns,
                      const Study& study, const Cohort& cohort, BlankTable& table) {
  std::vector<double> values(table.person.size());
  for (size_t a = 0; a < columns.size(); ++a) {
    if (columns[a].name.empty()) continue;
    for (size_t row = 0; row < values.size(); ++row) {
      const double exit = std::max(cohort.exit[table.person[row]], 0.0);
      values[row] = columns[a].cell(placeholder(outcome, columns, a, study, exit));
    }
    set_column(table.frame, columns[a].stored(values));
  }
}

// The visits that a subject makes while it is followed, after one at time 0.
std::vector<double> inspections_of(int32_t subject, const Study& study, const Cohort& cohort) {
  const size_t each = study.visits.times.size();
  std::vector<double> times(each > 0 ? 1 : 0);
  for (const double time : std::span(cohort.visits).subspan(subject * each, each)) {
    if (time > 0 && time <= cohort.exit[subject]) times.push_back(time);
  }
  return times;
}

}  // namespace

std::vector<BlankTable> blank_tables(const Spec& spec, const ResponsePlan& plan, const Study& study,
                                     const Cohort& cohort) {
  std::vector<BlankTable> tables;
  for (const std::string& name : table_names(spec)) {
    tables.push_back(start_table(name, spec, study, cohort));
    for (size_t o = 0; o < plan.size(); ++o) {
      if (spec.outcomes[o].data != name) continue;
      add_placeholders(spec.outcomes[o], plan[o], study, cohort, tables.back());
    }
  }
  return tables;
}

Roster study_roster(const BoundRows& rows, std::vector<BlankTable> tables, const Study& study,
                    const Cohort& cohort) {
  const Spec& spec = rows.structure.spec;
  Roster roster = start_roster(rows, std::move(tables), study.recurrent);
  roster.exit = cohort.exit;
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    if (!spec.outcomes[o].is_event()) continue;
    RosterOutcome& outcome = roster.outcomes[o];
    for (int32_t row = 0; row < std::ssize(outcome.place); ++row) {
      const int32_t subject = roster.person(o, row);
      outcome.at_risk.push_back({row, 0, std::max(cohort.exit[subject], 0.0)});
      if (spec.outcomes[o].response.kind != Response::Kind::interval) continue;
      outcome.inspections.push_back(inspections_of(subject, study, cohort));
    }
  }
  lift_censoring(spec, roster);
  return roster;
}

}  // namespace tenon
