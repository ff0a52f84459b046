#include "report/difference_tables.hpp"

#include <algorithm>
#include <cmath>

#include "report/common_parts.hpp"

namespace tenon {
namespace {

using Kind = Difference::Kind;

constexpr size_t kLargestShown = 8;
constexpr double kPracticallyCertain = 0.999;
constexpr double kProbabilityScale = 0.01;  // which prints four decimals

struct Entry {
  const ComparedRow* row;
  const Difference* it;
};

template <typename Keep>
std::vector<Entry> entries_of(std::span<const ComparedRow> rows, Keep keep) {
  std::vector<Entry> entries;
  for (const ComparedRow& row : rows) {
    for (const Difference& it : row.differences) {
      if (keep(it)) entries.push_back({&row, &it});
    }
  }
  return entries;
}

// `of` gives a row's Difference.
template <typename Rows, typename Of>
void add_differences(ResultTable& table, const Rows& rows, Of of) {
  const auto add = [&](const char* name, const char* heading, Style style,
                       double Difference::*field) {
    const auto cell = [&](const auto& row) { return std::invoke(of, row).*field; };
    table.add_numbers(name, style, cells<double>(rows, cell)).heading = heading;
  };
  add("difference", "", Style::estimate, &Difference::value);
  add("mcse", "", Style::estimate, &Difference::mcse);
  add("difference_in_mcse", "in_mcse", Style::hundredths, &Difference::in_mcse);
  add("scaled_difference", "scaled", Style::thousandths, &Difference::scaled);
}

std::string mark_of(const ComparedRow& row) {
  return row.failure().empty() ? "" : "FAIL: " + std::string(row.failure());
}

void add_marks(ResultTable& table, std::vector<std::string> marks) {
  const bool none = std::all_of(marks.begin(), marks.end(), std::mem_fn(&std::string::empty));
  table.add_text("chains", std::move(marks)).detail = none;
}

ResultTable entry_table(const Comparison& comparison, const std::vector<Entry>& entries) {
  ResultTable table;
  table.add_text("name", cells<std::string>(entries, [](Entry e) { return e.row->name(); }));
  table.add_text("statistic",
                 cells<std::string>(entries, [](Entry e) { return e.it->statistic(); }));
  for (const int side : {0, 1}) {
    table.add_numbers(comparison.label(side), Style::estimate,
                      cells<double>(entries, [side](Entry e) { return e.it->sides[side]; }));
  }
  add_differences(table, entries, [](Entry e) { return *e.it; });
  add_marks(table, cells<std::string>(entries, [](Entry e) { return mark_of(*e.row); }));
  table.scale = cells<double>(entries, [](Entry e) {
    return e.it->kind == Kind::probability ? kProbabilityScale : e.row->sides[1].sd;
  });
  return table;
}

ResultTable pair_table(const Comparison& comparison, const Dependence& dependence,
                       const std::vector<Dependence::Pair>& pairs) {
  using Pair = const Dependence::Pair&;
  const std::vector<std::string>& names = dependence.names();
  ResultTable table;
  table.add_text("name", cells<std::string>(pairs, [&](Pair pair) { return names[pair.row]; }));
  table.add_text("other", cells<std::string>(pairs, [&](Pair pair) { return names[pair.column]; }));
  for (const int side : {0, 1}) {
    table.add_numbers(comparison.label(side), Style::thousandths,
                      cells<double>(pairs, [side](Pair pair) { return pair.sides[side]; }));
  }
  table.add_numbers("difference", Style::thousandths,
                    cells<double>(pairs, &Dependence::Pair::difference));
  return table;
}

}  // namespace

ResultTable side_by_side(const Comparison& comparison, std::span<const ComparedRow> rows,
                         std::span<const double> probabilities) {
  using Row = const ComparedRow&;
  ResultTable table = named_rows(side_of(rows, 1));
  for (const int side : {0, 1}) {
    add_summaries(table, *comparison.fit(side), side_of(rows, side), probabilities,
                  comparison.label(side));
  }
  add_differences(table, rows, &ComparedRow::mean);
  table.add_numbers("cdf_gap", Style::thousandths,
                    cells<double>(rows, [](Row row) { return row.gap.size; }));
  table
      .add_numbers("cdf_gap_mcse", Style::thousandths,
                   cells<double>(rows, [](Row row) { return row.gap.mcse; }))
      .detail = true;
  add_marks(table, cells<std::string>(rows, mark_of));
  return table;
}

ResultTable all_differences(const Comparison& comparison, std::span<const ComparedRow> rows) {
  return entry_table(comparison, entries_of(rows, [](const Difference&) { return true; }));
}

ResultTable largest_differences(const Comparison& comparison, std::span<const ComparedRow> rows) {
  auto entries = entries_of(rows, [](const Difference& it) { return it.scaled > 0; });
  std::stable_sort(entries.begin(), entries.end(),
                   [](Entry a, Entry b) { return a.it->scaled > b.it->scaled; });
  entries.resize(std::min(entries.size(), kLargestShown));
  return entry_table(comparison, entries);
}

ResultTable tail_differences(const Comparison& comparison, std::span<const ComparedRow> rows) {
  const auto is_open = [](const Difference& it) {
    const auto [low, high] = std::minmax(it.sides[0], it.sides[1]);
    return it.kind == Kind::probability && low < kPracticallyCertain &&
           high > 1 - kPracticallyCertain;
  };
  ResultTable table = entry_table(comparison, entries_of(rows, is_open));
  std::erase_if(table.columns,
                [](const ResultTable::Column& column) { return column.heading == "scaled"; });
  return table;
}

ResultTable dependence_table(const Comparison& comparison, const Dependence& dependence) {
  const std::vector<Dependence::Pair>& pairs = dependence.largest();
  ResultTable table = pair_table(comparison, dependence, pairs);
  table.add_numbers("mcse", Style::thousandths, cells<double>(pairs, &Dependence::Pair::mcse));
  const auto in_mcse = [](const Dependence::Pair& pair) { return pair.difference / pair.mcse; };
  table.add_numbers("difference_in_mcse", Style::hundredths, cells<double>(pairs, in_mcse))
      .heading = "in_mcse";
  return table;
}

ResultTable correlation_table(const Comparison& comparison, const Dependence& dependence) {
  std::vector<Dependence::Pair> pairs;
  for (size_t i = 0; i < dependence.names().size(); ++i) {
    for (size_t j = 0; j < dependence.names().size(); ++j) pairs.push_back(dependence.pair(i, j));
  }
  return pair_table(comparison, dependence, pairs);
}

ResultTable stability_table(std::span<const Persistence> fates) {
  using Row = const Persistence&;
  ResultTable table;
  table.add_text("name", cells<std::string>(fates, &Persistence::name));
  table.add_text("statistic",
                 cells<std::string>(fates, [](Row row) { return row.first.statistic(); }));
  table.add_text("fate", cells<std::string>(fates, &Persistence::fate_name));
  const auto add_run = [&](const char* group, Difference Persistence::*run) {
    const auto start = std::ssize(table.columns);
    add_differences(table, fates, run);
    std::for_each(table.columns.begin() + start, table.columns.end(),
                  [&](ResultTable::Column& column) { column.group = group; });
  };
  add_run("first", &Persistence::first);
  add_run("rerun", &Persistence::again);
  table.scale = cells<double>(fates, [](Row row) { return 10 * row.first.mcse; });
  return table;
}

}  // namespace tenon
