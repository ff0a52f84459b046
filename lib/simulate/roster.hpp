// The rows that responses are drawn for, and the times at which their subjects are at risk.
#pragma once

#include <cstdint>
#include <vector>

#include "model/bound_data.hpp"
#include "model/event/exposure.hpp"
#include "model/structure.hpp"
#include "simulate/cohort.hpp"
#include "simulate/response_plan.hpp"

namespace tenon {

// A structure with the subjects and clusters of some data: a model without its likelihood.
struct BoundRows {
  Structure structure;
  Data data;
};
BoundRows bind_rows(const Structure& structure, std::span<const Table> tables);

// One of the model's tables. Its responses are placeholders.
struct BlankTable {
  Frame frame;
  // Per row. A person is a subject or, where no `subject` key links the rows, a row.
  std::vector<int32_t> person{};
  std::vector<double> time{};  // of its visit: NaN if unknown, and infinite if it is missed
};

struct RosterOutcome {
  int table = 0;
  std::vector<int32_t> place{};  // per row of the outcome's frame, its row in the table
  // Whether its covariates are in no other table, so that a person without visits keeps a row.
  bool keeps_a_row = false;

  // Of an event outcome.
  bool terminal = false;
  bool recurrent = false;
  std::vector<Stretch> at_risk{};  // per row of the frame
  // Of an Interval() outcome: per row, times from 0 upward. A row with none is seen exactly.
  std::vector<std::vector<double>> inspections{};
};

struct Roster {
  std::vector<BlankTable> tables{};
  std::vector<RosterOutcome> outcomes{};
  std::vector<double> exit{};  // per person: no visit is later

  int persons() const { return static_cast<int>(exit.size()); }
  int32_t person(int outcome, int32_t row) const {
    return tables[outcomes[outcome].table].person[outcomes[outcome].place[row]];
  }
};

// The distinct `data` keys, in order.
std::vector<std::string> table_names(const Spec& spec);
// Places the outcomes' rows in the tables, and settles which events end follow-up. `recurrent`
// names outcomes whose events may happen again, besides any that did so in the structure's own
// data.
Roster start_roster(const BoundRows& rows, std::vector<BlankTable> tables,
                    std::span<const std::string> recurrent);
// Lets a row go on to its event if its response has no way to say that it is censored.
void lift_censoring(const Spec& spec, Roster& roster);

// For the data's own subjects. Refuses a multi-state model.
Roster own_roster(const BoundRows& rows);

// For new subjects: their tables, in which every event is censored at the subject's exit.
std::vector<BlankTable> blank_tables(const Spec& spec, const ResponsePlan& plan, const Study& study,
                                     const Cohort& cohort);
std::vector<Table> to_tables(std::span<const BlankTable> blanks);
// The rows are those of the tables.
Roster study_roster(const BoundRows& rows, std::vector<BlankTable> tables, const Study& study,
                    const Cohort& cohort);

}  // namespace tenon
