#include "model/data/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/data/history.hpp"
#include "model/data/response_values.hpp"
#include "model/data/review.hpp"
#include "model/data/row_order.hpp"
#include "model/data/selection.hpp"
#include "model/design/rows.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"
#include "spec/response.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

class Loader {
 public:
  Loader(const Spec& spec, std::span<const Table> tables, DataPurpose purpose, int threads)
      : spec_(spec),
        purpose_(purpose),
        threads_(threads),
        needs_(find_needs(spec)),
        sources_(spec, needs_, tables, threads),
        selection_(select_rows(spec, needs_, sources_)) {}

  Dataset run() {
    dataset_.notes = sources_.notes();
    dataset_.notes.insert(dataset_.notes.end(), selection_.notes.begin(), selection_.notes.end());
    order_subjects();
    for (int o = 0; o < static_cast<int>(needs_.size()); ++o) dataset_.outcomes.push_back(load(o));
    if (purpose_ == DataPurpose::fit) review(spec_, needs_, dataset_);
    dataset_.tables = std::move(sources_).take_tables();
    return std::move(dataset_);
  }

 private:
  void order_subjects() {
    const std::vector<std::string>& labels = sources_.subjects();
    if (labels.empty()) return;
    std::vector<char> kept(labels.size());
    for (int o = 0; o < static_cast<int>(needs_.size()); ++o) {
      const std::vector<int32_t>& subject = sources_.table(o).subject;
      for (const int32_t row : selection_.rows[o]) kept[subject[row]] = true;
    }
    std::vector<int32_t> known;  // each kept subject's number in the sources
    for (int32_t s = 0; s < std::ssize(labels); ++s) {
      if (kept[s]) known.push_back(s);
    }
    dataset_.subjects = gather(labels, known);
    if (!are_sorted_levels(dataset_.subjects)) {
      known = gather(known, level_order(dataset_.subjects));
      dataset_.subjects = gather(labels, known);
    }
    subject_number_.assign(labels.size(), -1);
    for (int32_t s = 0; s < std::ssize(known); ++s) subject_number_[known[s]] = s;
  }

  OutcomeData load(int o) {
    const OutcomeSpec& outcome = spec_.outcomes[o];
    std::vector<int32_t>& rows = selection_.rows[o];
    if (rows.empty() && purpose_ == DataPurpose::fit) throw no_rows(o);

    OutcomeData data;
    data.subject = gather(sources_.table(o).subject, rows);
    for (int32_t& subject : data.subject) subject = subject_number_[subject];
    read_frame(o, data);
    if (outcome.is_censored()) apply_censoring(outcome, data.frame, data.censored);

    const std::vector<int32_t> order = canonical_rows(o, data);
    if (order.size() < rows.size() || !std::is_sorted(order.begin(), order.end())) {
      rows = gather(rows, order);
      data.frame = data.frame.gather(order);
      data.subject = gather(data.subject, order);
      data.censored = gather(data.censored, order);
    }
    data.time = large_copy(visit_times(o, data.frame));

    evaluate_response(spec_, outcome, data);
    if (!needs_[o].readers.empty()) data.history = history_of(o, data);
    return data;
  }

  void read_frame(int o, OutcomeData& data) {
    const std::vector<int32_t>& rows = selection_.rows[o];
    const Origin& origin = *sources_.table(o).cells.origin;
    data.frame.origin = {origin.table, origin.is_file, gather(origin.lines, rows)};
    const std::vector<ColumnSource>& sources = sources_.columns(o);
    data.frame.columns.resize(sources.size());
    const int threads = rows.size() < kLeastRowsForThreads ? 1 : threads_;
    std::vector<std::vector<Cell>> workspaces(threads);
    parallel_for(static_cast<int>(sources.size()), threads, [&](int k, int thread) {
      const ColumnSource& source = sources[k];
      if (is_every_subject(*source.need, data.subject)) {
        data.frame.columns[k] = {
            spec_.subject, true, {}, large_copy(data.subject), large_copy(dataset_.subjects)};
        return;
      }
      std::vector<Cell>& cells = workspaces[thread];
      if (cells.empty()) cells = large_vector<Cell>(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) cells[i] = source.at(rows[i]);
      const bool bounded = spec_.outcomes[o].is_censored() &&
                           source.need->name == limited_column(spec_.outcomes[o].response);
      data.frame.columns[k] =
          interpret(source.need->name, cells, source.need->use, bounded ? &data.censored : nullptr);
    });
    for (const ColumnSource& source : sources) {
      if (source.own && source.by_subject) note_copies(o, source);
    }
  }

  // Whether a column holds no more than the subjects' labels, all of which have been read already.
  bool is_every_subject(const ColumnNeed& need, std::span<const int32_t> subjects) const {
    const ColumnUse& use = need.use;
    if (need.name != spec_.subject || use.alone || use.number || use.levels || use.declared) {
      return false;
    }
    std::vector<char> occurs(dataset_.subjects.size());
    for (const int32_t subject : subjects) occurs[subject] = true;
    return std::ranges::count(occurs, false) == 0;
  }

  void note_copies(int o, const ColumnSource& source) {
    const std::vector<int32_t>& rows = selection_.rows[o];
    const auto copies = std::count_if(rows.begin(), rows.end(), [&](int32_t row) {
      return Cell{source.own, row}.missing() && !source.at(row).missing();
    });
    if (copies == 0) return;
    dataset_.notes.push_back(fmt::format("{}: copied each subject's {} to {}.",
                                         spec_.outcomes[o].name, in_quotes(source.need->name),
                                         count_of(copies, "blank row")));
  }

  std::span<const double> visit_times(int o, const Frame& frame) const {
    const Column* column = needs_[o].has_time ? frame.find(spec_.time) : nullptr;
    return column ? column->numbers : std::span<const double>();
  }

  // Sorted, and without the event rows that repeat another.
  std::vector<int32_t> canonical_rows(int o, const OutcomeData& data) {
    const OutcomeSpec& outcome = spec_.outcomes[o];
    std::vector<double> starts;
    if (outcome.is_event()) starts = Rows(data.frame).evaluate(outcome.response.arguments[0]);
    const std::span<const double> times = outcome.is_event() ? starts : visit_times(o, data.frame);
    const std::vector<int32_t> sides(data.censored.begin(), data.censored.end());
    RowOrder order = order_rows(data.frame, {{.codes = data.subject}, {times}, {.codes = sides}});
    if (!outcome.is_event() || spec_.subject.empty()) return std::move(order.rows);

    std::vector<int32_t> distinct;
    for (size_t i = 0; i < order.rows.size(); ++i) {
      if (!order.repeats[i]) distinct.push_back(order.rows[i]);
    }
    if (distinct.size() == order.rows.size()) return distinct;
    const std::string repeats = count_of(order.rows.size() - distinct.size(), "row");
    if (outcome.repeated) {
      dataset_.warnings.push_back(fmt::format(
          "{}: with repeated = true, {} equal to another of the same subject counted as further "
          "spells.",
          outcome.name, repeats));
      return std::move(order.rows);
    }
    dataset_.notes.push_back(
        fmt::format("{}: equal rows of a subject count once, which merged away {} and left {}.",
                    outcome.name, repeats, distinct.size()));
    return distinct;
  }

  CovariateHistory history_of(int o, const OutcomeData& data) {
    std::vector<AbsentSubject>& absent = selection_.absent[o];
    for (AbsentSubject& one : absent) one.subject = subject_number_[one.subject];
    std::sort(absent.begin(), absent.end(), [](auto& a, auto& b) { return a.subject < b.subject; });
    return build_history(data, selection_.rows[o], sources_.columns(o), absent, dataset_.subjects);
  }

  Error no_rows(int o) const {
    const Cells& cells = sources_.table(o).cells;
    return Error(
        Status::invalid_data,
        fmt::format("{}: {} has no rows{}.", spec_.outcomes[o].name, cells.origin->table,
                    cells.rows() > 0 ? " left, once those with missing values are out" : ""),
        {.table = cells.origin->table});
  }

  const Spec& spec_;
  const DataPurpose purpose_;
  const int threads_;
  const std::vector<OutcomeNeeds> needs_;
  Sources sources_;
  Selection selection_;
  std::vector<int32_t> subject_number_;  // from that in the sources to that in the data set
  Dataset dataset_;
};

}  // namespace

Dataset load_dataset(const Spec& spec, std::span<const Table> tables, DataPurpose purpose,
                     int threads) {
  return Loader(spec, tables, purpose, threads).run();
}

}  // namespace tenon
