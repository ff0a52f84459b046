#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/data/new_rows.hpp"
#include "model/design/rows.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();

// When each row's covariates start to hold: at a visit, or at the start of a spell.
std::vector<double> start_times(const NewRows& rows, std::span<const int32_t> which) {
  const Response& response = rows.outcome.response;
  const bool spells = response.kind == Response::Kind::counting;
  std::vector<double> unknown(which.size(), kNoTime);
  if (!spells && !rows.needs.has_time) return unknown;
  std::vector<ColumnSource> sources;
  for (const std::string& name :
       spells ? response.arguments[0].variables() : std::vector{rows.spec.time}) {
    const ColumnSource* source = rows.find(name);
    if (!source) return unknown;
    sources.push_back(*source);
  }
  const Frame frame = rows.read(sources, which);
  return spells ? Rows(frame).evaluate(response.arguments[0]) : frame.columns[0].numbers;
}

class HistoryWriter {
 public:
  HistoryWriter(const NewRows& rows, std::span<const NewCovariate> covariates, double until)
      : rows_(rows), covariates_(covariates), until_(until), cells_(covariates.size()) {
    made_.coverage.timed = rows.outcome.is_event() || rows.needs.has_time;
    made_.history.frame.origin = {rows.origin.table, rows.origin.is_file};
  }

  NewHistory write() && {
    const std::vector<Entry> entries = sorted_entries();
    size_t end = 0;
    for (int32_t s = 0; s < std::ssize(rows_.labels); ++s) {
      const size_t first = end;
      while (end < entries.size() && entries[end].subject == s) ++end;
      made_.history.first.push_back(made_.history.frame.rows());
      made_.coverage.complete.push_back(true);
      made_.coverage.start.push_back(0);
      if (first == end) {
        add_absent(s);
      } else {
        add_subject(std::span(entries).subspan(first, end - first));
      }
    }
    made_.history.first.push_back(made_.history.frame.rows());
    for (size_t c = 0; c < covariates_.size(); ++c) {
      const ColumnNeed& need = *covariates_[c].need;
      made_.history.frame.columns.push_back(interpret(need.name, cells_[c], need.use));
    }
    return std::move(made_);
  }

 private:
  struct Entry {
    int32_t subject;
    int32_t row;
    double time;  // -infinity if it has none
  };

  // The rows that have all their covariates. Separate spells stay in the table's order.
  std::vector<Entry> sorted_entries() const {
    std::vector<int32_t> usable;
    for (int32_t row = 0; row < std::ssize(rows_.subject); ++row) {
      const int32_t s = rows_.subject[row];
      const auto lacks = [&](const NewCovariate& c) { return c.at(row, s).missing(); };
      if (s >= 0 && std::ranges::none_of(covariates_, lacks)) usable.push_back(row);
    }
    const std::vector<double> times = start_times(rows_, usable);
    std::vector<Entry> entries;
    for (size_t i = 0; i < usable.size(); ++i) {
      entries.push_back({rows_.subject[usable[i]], usable[i], std::fmax(times[i], -HUGE_VAL)});
    }
    std::ranges::stable_sort(entries, [&](const Entry& a, const Entry& b) {
      return a.subject != b.subject ? a.subject < b.subject
                                    : !rows_.outcome.repeated && a.time < b.time;
    });
    return entries;
  }

  bool differs_from_last(const Entry& entry) const {
    for (size_t c = 0; c < covariates_.size(); ++c) {
      const ColumnUse& use = covariates_[c].need->use;
      const bool as_numbers = !use.labels && !use.levels && !use.declared;
      if (!same_value(covariates_[c].at(entry.row, entry.subject), cells_[c].back(), as_numbers)) {
        return true;
      }
    }
    return false;
  }

  void keep(const Entry& entry, double from) {
    for (size_t c = 0; c < covariates_.size(); ++c) {
      cells_[c].push_back(covariates_[c].at(entry.row, entry.subject));
    }
    made_.history.frame.origin.lines.push_back(rows_.origin.lines[entry.row]);
    made_.history.from.push_back(from);
  }

  void add_subject(std::span<const Entry> entries) {
    if (rows_.outcome.repeated) entries = entries.last(1);
    if (std::isfinite(entries[0].time)) made_.coverage.start.back() = entries[0].time;
    keep(entries[0], -HUGE_VAL);
    for (const Entry& entry : entries.subspan(1)) {
      if (made_.coverage.timed && (entry.time > until_ || !differs_from_last(entry))) continue;
      if (rows_.outcome.is_event() && !std::isfinite(entry.time)) throw undated_change(entry);
      keep(entry, entry.time);
    }
  }

  Error undated_change(const Entry& entry) const {
    return rows_.origin.error(
        entry.row, "",
        fmt::format("subject {} has other covariates of {} here than in an earlier row, and no "
                    "start time says when they changed. Give that outcome a table of its own.",
                    in_quotes(rows_.labels[entry.subject]), rows_.outcome.name));
  }

  // A subject that lacks only what no hazard reads of a marker, such as its offset, still gets a
  // row. Another's cell fills the gap, and is never used.
  void add_absent(int32_t subject) {
    std::vector<Cell> cells;
    for (const NewCovariate& covariate : covariates_) {
      if (!cells.emplace_back(covariate.at(-1, subject)).missing()) continue;
      made_.coverage.complete.back() = false;
      made_.lacking = covariate.need->name;
      if (rows_.outcome.is_event() || covariate.need->in_history) return;
      cells.back() = any_cell(covariate);
      if (cells.back().missing()) return;
    }
    for (size_t c = 0; c < cells.size(); ++c) cells_[c].push_back(cells[c]);
    Origin& origin = made_.history.frame.origin;
    origin.unwritten.push_back("Subject " + in_quotes(rows_.labels[subject]));
    origin.lines.push_back(-static_cast<int32_t>(origin.unwritten.size()));
    made_.history.from.push_back(-HUGE_VAL);
  }

  Cell any_cell(const NewCovariate& covariate) const {
    for (int32_t row = 0; row < std::ssize(rows_.subject); ++row) {
      if (const Cell cell = covariate.source->at(row); !cell.missing()) return cell;
    }
    return {};
  }

  const NewRows& rows_;
  std::span<const NewCovariate> covariates_;
  double until_;
  std::vector<std::vector<Cell>> cells_;  // per covariate and row of the history
  NewHistory made_;
};

}  // namespace

NewHistory read_new_history(const NewRows& rows, std::span<const NewCovariate> covariates,
                            double until) {
  return HistoryWriter(rows, covariates, until).write();
}

}  // namespace tenon
