#include "model/data/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

// The covariates at every visit, and then a row for each absent subject.
Frame covariates_of(const OutcomeData& data, std::span<const int32_t> rows,
                    std::span<const ColumnSource> columns, std::span<const AbsentSubject> absent,
                    std::span<const std::string> subjects) {
  Frame frame{data.frame.origin};
  for (const AbsentSubject& one : absent) {
    frame.origin.unwritten.push_back(fmt::format(
        "Subject {}, who has no row in {}", in_quotes(subjects[one.subject]), frame.origin.table));
    frame.origin.lines.push_back(-static_cast<int32_t>(frame.origin.unwritten.size()));
  }
  for (const ColumnSource& source : columns) {
    if (!source.need->in_history) continue;
    if (absent.empty()) {
      frame.columns.push_back(data.frame.column(source.need->name));
      continue;
    }
    std::vector<Cell> cells;
    for (const int32_t row : rows) cells.push_back(source.at(row));
    for (const AbsentSubject& one : absent) cells.push_back(one.cells[frame.columns.size()]);
    frame.columns.push_back(interpret(source.need->name, cells, source.need->use));
  }
  return frame;
}

bool rows_differ(const Frame& frame, int32_t a, int32_t b) {
  return std::any_of(frame.columns.begin(), frame.columns.end(), [&](const Column& column) {
    return column.codes.empty() ? column.numbers[a] != column.numbers[b]
                                : column.codes[a] != column.codes[b];
  });
}

}  // namespace

int32_t CovariateHistory::row_at(int32_t subject, double time) const {
  const auto later =
      std::upper_bound(from.begin() + first[subject] + 1, from.begin() + first[subject + 1], time);
  return static_cast<int32_t>(later - from.begin()) - 1;
}

CovariateHistory build_history(const OutcomeData& data, std::span<const int32_t> rows,
                               std::span<const ColumnSource> columns,
                               std::span<const AbsentSubject> absent,
                               std::span<const std::string> subjects) {
  const Frame all = covariates_of(data, rows, columns, absent, subjects);
  const int32_t visits = data.frame.rows();
  CovariateHistory history;
  std::vector<int32_t> kept;
  const auto keep = [&](int32_t row, double from) {
    kept.push_back(row);
    history.from.push_back(from);
  };
  int32_t visit = 0, next_absent = 0;
  for (int32_t s = 0; s < static_cast<int32_t>(subjects.size()); ++s) {
    history.first.push_back(static_cast<int32_t>(kept.size()));
    if (next_absent < std::ssize(absent) && absent[next_absent].subject == s) {
      keep(visits + next_absent++, -HUGE_VAL);
    }
    for (const int32_t start = visit; visit < visits && data.subject[visit] == s; ++visit) {
      const bool timed = !data.time.empty() && !std::isnan(data.time[visit]);
      if (visit == start) {
        keep(visit, -HUGE_VAL);
      } else if (timed && rows_differ(all, kept.back(), visit)) {
        keep(visit, data.time[visit]);
      }
    }
  }
  history.first.push_back(static_cast<int32_t>(kept.size()));
  history.frame = all.gather(kept);
  return history;
}

}  // namespace tenon
