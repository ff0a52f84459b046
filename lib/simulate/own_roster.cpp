// A model's own subjects: their visits as they were, and their censoring times where known.
#include <algorithm>
#include <cmath>

#include "model/event/pattern.hpp"
#include "model/event/spells.hpp"
#include "numeric/lists.hpp"
#include "posterior/sample_statistics.hpp"
#include "simulate/roster.hpp"
#include "table/cell_text.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

// The lines that any of a table's outcomes uses, without columns yet.
BlankTable start_table(const std::string& name, const Spec& spec, const Dataset& dataset) {
  BlankTable table{{{name}}};
  std::vector<int32_t>& lines = table.frame.origin.lines;
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const std::vector<int32_t>& used = dataset.outcomes[o].frame.origin.lines;
    if (spec.outcomes[o].data == name) lines.insert(lines.end(), used.begin(), used.end());
  }
  sort_distinct(lines);
  table.person.resize(lines.size());
  table.time.resize(lines.size(), NAN);
  return table;
}

// One column of a table, from every outcome that reads it; as labels if any of them has those.
Column merged_column(const std::string& name, int table, const Dataset& dataset,
                     const Roster& roster) {
  std::vector<std::pair<const Column*, const std::vector<int32_t>*>> sources;
  bool labelled = false;
  for (size_t o = 0; o < roster.outcomes.size(); ++o) {
    const Column* column = dataset.outcomes[o].frame.find(name);
    if (!column || roster.outcomes[o].table != table) continue;
    sources.emplace_back(column, &roster.outcomes[o].place);
    labelled = labelled || !column->codes.empty();
  }
  Column merged{name};
  const size_t rows = roster.tables[table].person.size();
  labelled ? merged.codes.resize(rows, -1) : merged.numbers.resize(rows, NAN);
  LabelIndex index;
  for (const auto& [column, places] : sources) {
    for (size_t row = 0; row < places->size(); ++row) {
      const int32_t place = (*places)[row];
      if (!labelled) {
        merged.numbers[place] = column->numbers[row];
      } else if (!column->codes.empty() && column->codes[row] >= 0) {
        merged.codes[place] = index.code(column->labels[column->codes[row]]);
      } else if (column->codes.empty() && merged.codes[place] < 0 &&
                 !std::isnan(column->numbers[row])) {
        merged.codes[place] = index.code(number_label(column->numbers[row]));
      }
    }
  }
  merged.labels = index.labels();
  return merged;
}

void fill_tables(const Dataset& dataset, Roster& roster) {
  auto persons = static_cast<int32_t>(dataset.subjects.size());
  for (BlankTable& table : roster.tables) {
    if (!dataset.subjects.empty()) break;
    for (int32_t& person : table.person) person = persons++;
  }
  roster.exit.assign(persons, HUGE_VAL);
  for (size_t o = 0; o < roster.outcomes.size(); ++o) {
    const OutcomeData& data = dataset.outcomes[o];
    RosterOutcome& outcome = roster.outcomes[o];
    BlankTable& table = roster.tables[outcome.table];
    outcome.keeps_a_row = data.history.has_value();
    for (size_t row = 0; row < data.subject.size(); ++row)
      table.person[outcome.place[row]] = data.subject[row];
    for (size_t row = 0; row < data.time.size(); ++row)
      table.time[outcome.place[row]] = data.time[row];
    for (const Column& column : data.frame.columns) {
      if (table.frame.find(column.name)) continue;
      table.frame.columns.push_back(merged_column(column.name, outcome.table, dataset, roster));
    }
  }
}

// What the data say of how long persons would have been followed without their events.
struct Censorship {
  double longest = 0;
  std::vector<bool> ended;    // per person: by a terminal event
  std::vector<double> until;  // or else, when the terminal outcomes were censored; NaN if unknown

  Censorship(const Spec& spec, const Roster& roster, std::span<const std::vector<Spell>> spells)
      : ended(roster.persons()), until(roster.persons(), NAN) {
    for (int o = 0; o < std::ssize(spells); ++o) {
      if (spec.outcomes[o].repeated) continue;
      for (int32_t row = 0; row < std::ssize(spells[o]); ++row) {
        const Spell& spell = spells[o][row];
        const int32_t person = roster.person(o, row);
        longest = std::max(longest, spell.limit);
        if (!roster.outcomes[o].terminal) continue;
        if (spell.has_event()) ended[person] = true;
        until[person] = std::fmax(until[person], spell.exit);
      }
    }
  }

  // The end of a person's last spell in an outcome.
  double end_of(const Spell& spell, int32_t person) const {
    if (ended[person]) return longest;
    if (!spell.has_event()) return spell.exit;
    return std::isnan(until[person]) ? longest : std::max(until[person], spell.limit);
  }
};

// At the median width of the data's intervals. A row whose time was exact is seen exactly again.
void schedule_inspections(std::span<const Spell> spells, RosterOutcome& outcome) {
  constexpr int kMostInspections = 200;
  std::vector<double> widths;
  for (const Spell& spell : spells) {
    if (spell.end == Spell::End::between) widths.push_back(spell.limit - spell.exit);
  }
  outcome.inspections.resize(spells.size());
  if (widths.empty()) return;
  const double median = select_quantile(widths, 0.5);
  for (size_t row = 0; row < spells.size(); ++row) {
    if (spells[row].end == Spell::End::exact) continue;
    const double end = outcome.at_risk[row].to;
    const double step = std::max(median, end / kMostInspections);
    for (int k = 0; k * step < end; ++k) outcome.inspections[row].push_back(k * step);
    outcome.inspections[row].push_back(end);
  }
}

void put_at_risk(const Spec& spec, const Dataset& dataset, Roster& roster) {
  std::vector<std::vector<Spell>> spells(spec.outcomes.size());
  for (int o = 0; o < std::ssize(spells); ++o) {
    if (spec.outcomes[o].is_event()) spells[o] = read_spells(spec, dataset, o);
  }
  const Censorship censorship(spec, roster, spells);
  for (int o = 0; o < std::ssize(spells); ++o) {
    const std::vector<Spell>& own = spells[o];
    if (own.empty()) continue;
    const double longest = std::ranges::max(own, {}, &Spell::limit).limit;
    for (int32_t row = 0; row < std::ssize(own); ++row) {
      double end = own[row].exit;
      if (spec.outcomes[o].repeated) {
        if (own[row].has_event()) end = longest;
      } else if (row + 1 == std::ssize(own) || !own[row + 1].continues) {
        end = censorship.end_of(own[row], roster.person(o, row));
      }
      roster.outcomes[o].at_risk.push_back({row, own[row].entry, end});
    }
    if (spec.outcomes[o].response.kind == Response::Kind::interval) {
      schedule_inspections(own, roster.outcomes[o]);
    }
  }
}

}  // namespace

Roster own_roster(const BoundRows& rows) {
  refuse_multi_state(rows.structure, "Simulation");
  const Spec& spec = rows.structure.spec;
  std::vector<BlankTable> tables;
  for (const std::string& name : table_names(spec)) {
    tables.push_back(start_table(name, spec, rows.data.dataset));
  }
  Roster roster = start_roster(rows, std::move(tables), {});
  fill_tables(rows.data.dataset, roster);
  put_at_risk(spec, rows.data.dataset, roster);
  lift_censoring(spec, roster);
  return roster;
}

}  // namespace tenon
