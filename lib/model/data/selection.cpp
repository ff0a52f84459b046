#include "model/data/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "numeric/large_vector.hpp"
#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "table/frame.hpp"

namespace tenon {
namespace {

using RowList = std::vector<int32_t>;

constexpr std::string_view kDropAdvice = "set missing = \"drop\" to leave such data out";

// Moves the rows that meet a condition out of the list.
template <class Condition>
RowList extract(RowList& rows, Condition condition) {
  RowList taken;
  std::erase_if(rows, [&](int32_t row) {
    const bool met = condition(row);
    if (met) taken.push_back(row);
    return met;
  });
  return taken;
}

class Selector {
 public:
  Selector(const Spec& spec, const std::vector<OutcomeNeeds>& needs, const Sources& sources)
      : spec_(spec),
        needs_(needs),
        sources_(sources),
        outcomes_(static_cast<int>(needs.size())),
        dropped_(sources.subjects().size()) {
    selection_.rows.resize(outcomes_);
    selection_.absent.resize(outcomes_);
  }

  Selection run() {
    for (int o = 0; o < outcomes_; ++o) {
      selection_.rows[o] = large_vector<int32_t>(sources_.table(o).cells.rows());
      std::iota(selection_.rows[o].begin(), selection_.rows[o].end(), 0);
      leave_out_missing_responses(o);
      leave_out_incomplete_rows(o);
    }
    if (spec_.subject.empty()) return std::move(selection_);
    leave_out_visits_without_events();
    for (int o = 0; o < outcomes_; ++o) find_absent_subjects(o);
    leave_out_dropped_subjects();
    return std::move(selection_);
  }

 private:
  void leave_out_missing_responses(int o) {
    const OutcomeSpec& outcome = spec_.outcomes[o];
    std::vector<const ColumnSource*> columns;
    for (const ColumnSource& source : sources_.columns(o)) {
      if (source.need->response) columns.push_back(&source);
    }
    const auto missing_in = [&](int32_t row) {
      return static_cast<size_t>(std::count_if(
          columns.begin(), columns.end(), [&](auto* source) { return source->at(row).missing(); }));
    };
    RowList& rows = selection_.rows[o];
    if (outcome.response.kind == Response::Kind::interval) {
      drop(o, extract(rows, [&](int32_t row) { return missing_in(row) == columns.size(); }),
           columns.front()->need->name, "both ends of the interval are missing", "Give one");
    } else if (!outcome.is_event() && std::ranges::any_of(columns, &ColumnSource::may_be_missing)) {
      const size_t count = extract(rows, [&](int32_t row) { return missing_in(row) > 0; }).size();
      if (count == 0) return;
      selection_.notes.push_back(fmt::format("{}: left out {} whose response is missing.",
                                             outcome.name, count_of(count, "row")));
    }
  }

  void leave_out_incomplete_rows(int o) {
    for (const ColumnSource& source : sources_.columns(o)) {
      if (!source.need->complete || !source.may_be_missing()) continue;
      const RowList rows =
          extract(selection_.rows[o], [&](int32_t row) { return source.at(row).missing(); });
      if (rows.empty()) continue;
      const std::string& name = source.need->name;
      const std::string fault = source.by_subject
                                    ? fmt::format("{} is missing in every table for {}",
                                                  in_quotes(name), subjects_of(o, rows))
                                    : fmt::format("{} is missing", in_quotes(name));
      const bool could_copy = source.need->covariate && !source.by_subject &&
                              !spec_.subject.empty() && name != spec_.subject &&
                              !spec_.outcomes[o].is_event();
      drop(o, rows, name, fault,
           could_copy ? "Fill it in, list it under `baseline` if it is stored once per subject"
                      : "Fill it in");
    }
  }

  void leave_out_visits_without_events() {
    std::vector<int> events;
    for (int o = 0; o < outcomes_; ++o) {
      if (spec_.outcomes[o].is_event()) events.push_back(o);
    }
    if (events.empty()) return;
    const std::vector<bool> followed = subjects_in(events);
    for (int o = 0; o < outcomes_; ++o) {
      const std::vector<int32_t>& subject = sources_.table(o).subject;
      const RowList rows = extract(selection_.rows[o], [&](int32_t row) {
        return !followed[subject[row]] && !dropped_[subject[row]];
      });
      if (rows.empty()) continue;
      drop(o, rows, spec_.subject,
           fmt::format("no event outcome has a row for {}", subjects_of(o, rows)),
           "Labels are compared as typed, so neither 007 nor 7.0 is 7. Add the rows");
    }
  }

  void find_absent_subjects(int o) {
    if (needs_[o].readers.empty()) return;
    const std::vector<bool> followed = subjects_in(needs_[o].readers), present = subjects_in({o});
    std::vector<AbsentSubject>& absent = selection_.absent[o];
    for (int32_t s = 0; s < static_cast<int32_t>(followed.size()); ++s) {
      if (followed[s] && !present[s] && !dropped_[s]) absent.push_back({s, {}});
    }
    for (const ColumnSource& source : sources_.columns(o)) {
      if (absent.empty() || !source.need->in_history) continue;
      const std::vector<Cell> cells = sources_.stored_once(*source.need);
      RowList lacking;
      for (AbsentSubject& one : absent) {
        if (one.cells.emplace_back(cells[one.subject]).missing()) lacking.push_back(one.subject);
      }
      if (!lacking.empty()) drop_absent(o, lacking, source.need->name);
    }
  }

  void leave_out_dropped_subjects() {
    RowList subjects;
    for (int32_t s = 0; s < static_cast<int32_t>(dropped_.size()); ++s) {
      if (dropped_[s]) subjects.push_back(s);
    }
    if (subjects.empty()) return;
    for (int o = 0; o < outcomes_; ++o) {
      const std::vector<int32_t>& subject = sources_.table(o).subject;
      std::erase_if(selection_.rows[o], [&](int32_t row) { return dropped_[subject[row]]; });
      std::erase_if(selection_.absent[o], [&](auto& one) { return dropped_[one.subject]; });
    }
    selection_.notes.push_back(fmt::format("Dropped {} from every outcome.", named(subjects)));
  }

  // Refuses the rows, or reports that they are gone; an event row takes its subject along.
  void drop(int o, const RowList& rows, const std::string& column, std::string_view fault,
            std::string_view advice) {
    if (rows.empty()) return;
    const LinkedTable& table = sources_.table(o);
    const Origin& origin = *table.cells.origin;
    if (!spec_.drop_missing) {
      throw Error(
          Status::invalid_data,
          fmt::format("{}: {}. {}, or {}.", origin.describe(rows), fault, advice, kDropAdvice),
          {.table = origin.table, .row = origin.lines[rows.front()], .column = column});
    }
    selection_.notes.push_back(fmt::format("{}: dropped {} because {} ({}).",
                                           spec_.outcomes[o].name, count_of(rows.size(), "row"),
                                           fault, origin.describe(rows)));
    if (!spec_.outcomes[o].is_event()) return;
    for (const int32_t subject : gather(table.subject, rows)) {
      if (subject >= 0) dropped_[subject] = true;
    }
  }

  void drop_absent(int o, const RowList& subjects, const std::string& column) {
    const std::string fault = fmt::format(
        "{}: there are no visits of {}, and no other row gives the {} that the association needs.",
        spec_.outcomes[o].name, named(subjects), in_quotes(column));
    if (!spec_.drop_missing) {
      throw Error(
          Status::invalid_data,
          fmt::format("{} Add that column to the table of events, or {}.", fault, kDropAdvice),
          {.table = sources_.table(o).cells.origin->table, .column = column});
    }
    selection_.notes.push_back(fault);
    for (const int32_t subject : subjects) dropped_[subject] = true;
  }

  std::vector<bool> subjects_in(const std::vector<int>& outcomes) const {
    std::vector<bool> present(dropped_.size());
    for (const int o : outcomes) {
      for (const int32_t row : selection_.rows[o]) present[sources_.table(o).subject[row]] = true;
    }
    return present;
  }

  std::string subjects_of(int o, const RowList& rows) const {
    return named(gather(sources_.table(o).subject, rows));
  }

  std::string named(RowList subjects) const {
    sort_distinct(subjects);
    std::vector<std::string> labels = gather(sources_.subjects(), subjects);
    sort_levels(labels);
    return fmt::format("subject{} {}", labels.size() == 1 ? "" : "s", quoted_list(labels));
  }

  const Spec& spec_;
  const std::vector<OutcomeNeeds>& needs_;
  const Sources& sources_;
  const int outcomes_;
  std::vector<bool> dropped_;  // per subject
  Selection selection_;
};

}  // namespace

Selection select_rows(const Spec& spec, const std::vector<OutcomeNeeds>& needs,
                      const Sources& sources) {
  return Selector(spec, needs, sources).run();
}

}  // namespace tenon
