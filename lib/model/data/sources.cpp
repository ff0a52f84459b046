#include "model/data/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "numeric/large_vector.hpp"
#include "numeric/lists.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/header.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!contains(names, name)) names.push_back(name);
}

bool same_value(Cell a, Cell b, const ColumnNeed& need) {
  return same_value(a, b, !need.use.labels && !need.use.levels && !need.use.declared);
}

Table find_table(const Spec& spec, const OutcomeSpec& outcome, std::span<const Table> given) {
  if (given.empty()) return Table::from_file(outcome.data, spec.data_path(outcome));
  std::vector<std::string> names;
  for (const Table& table : given) names.push_back(table.name());
  const auto is_named = [&](const Table& table) { return same_text(table.name(), outcome.data); };
  const auto count = std::ranges::count_if(given, is_named);
  if (count == 1) return std::ranges::find_if(given, is_named)->renamed(outcome.data);
  if (count > 1)
    throw outcome.error("data", "two tables are named " + in_quotes(outcome.data) + ".");
  throw outcome.error("data", fmt::format("no table is named {}.{}", in_quotes(outcome.data),
                                          did_you_mean(outcome.data, names)));
}

// Any table may hold a covariate that another lacks, or one that another must agree with.
ReadRequest request_for(const std::string& data, const Spec& spec,
                        const std::vector<OutcomeNeeds>& needs) {
  ReadRequest request{.encoding = spec.encoding, .na = spec.na};
  for (size_t o = 0; o < needs.size(); ++o) {
    const bool is_own = spec.outcomes[o].data == data;
    for (const ColumnNeed& need : needs[o].columns) {
      const bool shared = !spec.subject.empty() && !need.optional && (need.covariate || !need.own);
      if (is_own && need.own) {
        add_once(request.required, need.name);
      } else if (is_own || shared) {
        add_once(request.optional, need.name);
      }
    }
  }
  return request;
}

void refuse_levels_read_as_missing(const Spec& spec) {
  const MissingValues missing(spec.na);
  for (const auto& [column, levels] : spec.levels) {
    for (const std::string& level : levels) {
      if (!missing.matches(level)) continue;
      throw key_error("levels." + column,
                      fmt::format("{} is read as a missing value. To keep it as a level, list what "
                                  "does mean missing under `na`; na = [] leaves only empty cells.",
                                  in_quotes(level)));
    }
  }
}

// Headings are matched whatever their case, but a covariate `Time` that is in truth the column
// `time` would not run with time, and a group `ID` would be taken for clusters.
void require_spelling_of_keys(const Spec& spec, const ColumnNeed& need, const Cells& cells) {
  for (const auto& [key, name] : {std::pair{"subject", &spec.subject}, {"time", &spec.time}}) {
    if (!need.covariate || need.name == *name || lower_case(need.name) != lower_case(*name) ||
        positions_of(need.name, cells.header) != positions_of(*name, cells.header)) {
      continue;
    }
    throw key_error(key,
                    fmt::format("{} here and {} in a formula name one column. Spell them alike.",
                                in_quotes(*name), in_quotes(need.name)));
  }
}

// One column of one table, subject by subject.
struct SubjectValues {
  std::vector<Cell> first;  // that is not missing
  std::vector<bool> varies;
  Cell change{};  // the first cell that differs from an earlier one of its subject, if any does

  SubjectValues(const LinkedTable& table, const CellColumn& column, const ColumnNeed& need,
                size_t subjects)
      : first(subjects), varies(subjects) {
    for (int32_t row = 0; row < table.cells.rows(); ++row) {
      const Cell cell{&column, row};
      const int32_t subject = table.subject[row];
      if (subject < 0 || cell.missing()) continue;
      if (!first[subject].column) {
        first[subject] = cell;
      } else if (!varies[subject] && !same_value(first[subject], cell, need)) {
        varies[subject] = true;
        if (!change.column) change = cell;
      }
    }
  }
};

Error two_values(Cell cell, Cell other, const std::string& subject, std::string_view rule) {
  return cell.error(fmt::format("subject {} has {} here, but {} in {}. {}", in_quotes(subject),
                                in_quotes(cell.label()), in_quotes(other.label()),
                                other.column->origin->describe(other.row), rule));
}

}  // namespace

Sources::Sources(const Spec& spec, const std::vector<OutcomeNeeds>& needs,
                 std::span<const Table> given, int threads)
    : spec_(spec), columns_(needs.size()) {
  refuse_levels_read_as_missing(spec);
  read_tables(needs, given, threads);
  if (!spec.subject.empty()) link_subjects();
  for (size_t o = 0; o < needs.size(); ++o) {
    for (const ColumnNeed& need : needs[o].columns) add_source(static_cast<int>(o), need);
  }
}

void Sources::read_tables(const std::vector<OutcomeNeeds>& needs, std::span<const Table> given,
                          int threads) {
  std::map<std::string, const LinkedTable*> by_name;
  for (const OutcomeSpec& outcome : spec_.outcomes) {
    const LinkedTable*& table = by_name[outcome.data];
    if (!table) {
      ReadRequest request = request_for(outcome.data, spec_, needs);
      request.threads = threads;
      tables_.push_back({find_table(spec_, outcome, given).read(request)});
      table = &tables_.back();
      for (const std::string& sentence : table->cells.notes) note(sentence);
    }
    table_of_.push_back(table);
  }
}

void Sources::link_subjects() {
  LabelIndex index;
  for (LinkedTable& table : tables_) {
    const CellColumn* column = table.cells.find(spec_.subject);
    table.subject = large_vector<int32_t>(table.cells.rows());
    for (int32_t row = 0; row < table.cells.rows(); ++row) {
      table.subject[row] = index.code(Cell{column, row});
    }
  }
  subjects_ = std::move(index).labels();
}

void Sources::add_source(int outcome, const ColumnNeed& need) {
  const LinkedTable& table = *table_of_[outcome];
  ColumnSource source{&need, &table, table.cells.find(need.name), nullptr};
  if (!source.own && need.optional) return;
  if (source.own) require_spelling_of_keys(spec_, need, table.cells);

  const auto holders = std::count_if(tables_.begin(), tables_.end(),
                                     [&](const LinkedTable& t) { return t.cells.find(need.name); });
  const bool linked = !spec_.subject.empty() && need.name != spec_.subject;
  if (!source.own && (!linked || holders == 0)) {
    throw absent_column(need.name, table.cells.header, table.cells.origin->table);
  }
  if (linked && (!source.own || contains(spec_.baseline, need.name))) {
    source.by_subject = &shared_values(need, table);
  } else if (linked && need.covariate && holders > 1) {
    shared_values(need, table);  // for its check that the tables agree
  }
  columns_[outcome].push_back(source);
}

// From every table in which the column is constant within subjects.
const std::vector<Cell>& Sources::shared_values(const ColumnNeed& need, const LinkedTable& user) {
  const bool borrowed = !user.cells.find(need.name);
  const bool is_baseline = contains(spec_.baseline, need.name);
  std::vector<Cell> merged(subjects_.size());
  std::vector<std::string> donors;
  std::optional<Error> unusable;
  for (const LinkedTable& table : tables_) {
    const CellColumn* column = table.cells.find(need.name);
    if (!column) continue;
    const SubjectValues values(table, *column, need, subjects_.size());
    if (values.change.column) {
      const int32_t s = table.subject[values.change.row];
      unusable =
          two_values(values.change, values.first[s], subjects_[s],
                     is_baseline ? "A `baseline` column has one value per subject."
                                 : fmt::format("{} lacks this column, and can take it from "
                                               "here only if it is constant for each subject.",
                                               user.cells.origin->table));
      if (is_baseline) throw *unusable;
      continue;
    }
    donors.push_back(table.cells.origin->table);
    for (size_t s = 0; s < merged.size(); ++s) {
      const Cell cell = values.first[s];
      if (!merged[s].column) {
        merged[s] = cell;
      } else if (cell.column && !same_value(cell, merged[s], need)) {
        throw two_values(cell, merged[s], subjects_[s], "The tables must agree.");
      }
    }
  }
  if (borrowed && donors.empty()) throw *unusable;
  if (borrowed) {
    note(fmt::format("{} takes {} from {}, by subject.", user.cells.origin->table,
                     in_quotes(need.name), list_of(donors)));
  }
  return shared_[need.name] = std::move(merged);
}

std::vector<Cell> Sources::stored_once(const ColumnNeed& need) const {
  std::vector<Cell> cells(subjects_.size());
  for (const LinkedTable& table : tables_) {
    const CellColumn* column = table.cells.find(need.name);
    if (!column) continue;
    const SubjectValues values(table, *column, need, subjects_.size());
    for (size_t s = 0; s < cells.size(); ++s) {
      if (!cells[s].column && !values.varies[s]) cells[s] = values.first[s];
    }
  }
  return cells;
}

std::vector<Table> Sources::take_tables() && {
  std::vector<Table> tables;
  for (LinkedTable& table : tables_) tables.push_back(Table::from_cells(std::move(table.cells)));
  return tables;
}

void Sources::note(const std::string& sentence) { add_once(notes_, sentence); }

}  // namespace tenon
