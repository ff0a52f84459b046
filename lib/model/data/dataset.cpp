#include "model/data/dataset.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/data/history.hpp"
#include "model/data/response_values.hpp"
#include "model/data/review.hpp"
#include "model/data/row_order.hpp"
#include "model/data/selection.hpp"
#include "model/design/rows.hpp"
#include "numeric/wording.hpp"
#include "spec/response.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

class Loader {
 public:
  Loader(const Spec& spec, std::span<const Table> tables, DataPurpose purpose)
      : spec_(spec),
        purpose_(purpose),
        needs_(find_needs(spec)),
        sources_(spec, needs_, tables),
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
    std::vector<bool> kept(labels.size());
    for (int o = 0; o < static_cast<int>(needs_.size()); ++o) {
      for (const int32_t s : gather(sources_.table(o).subject, selection_.rows[o])) kept[s] = true;
    }
    for (size_t s = 0; s < labels.size(); ++s) {
      if (kept[s]) dataset_.subjects.push_back(labels[s]);
    }
    sort_levels(dataset_.subjects);
    subject_number_ = places_among(labels, dataset_.subjects);
  }

  OutcomeData load(int o) {
    const OutcomeSpec& outcome = spec_.outcomes[o];
    std::vector<int32_t>& rows = selection_.rows[o];
    if (rows.empty() && purpose_ == DataPurpose::fit) throw no_rows(o);

    OutcomeData data;
    read_frame(o, data);
    data.subject = gather(subject_number_, gather(sources_.table(o).subject, rows));
    if (outcome.is_censored()) apply_censoring(outcome, data.frame, data.censored);

    const std::vector<int32_t> order = canonical_rows(o, data);
    if (order.size() < rows.size() || !std::is_sorted(order.begin(), order.end())) {
      rows = gather(rows, order);
      data.frame = data.frame.gather(order);
      data.subject = gather(data.subject, order);
      data.censored = gather(data.censored, order);
    }
    data.time = visit_times(o, data.frame);

    evaluate_response(spec_, outcome, data);
    if (!needs_[o].readers.empty()) data.history = history_of(o, data);
    return data;
  }

  void read_frame(int o, OutcomeData& data) {
    const std::vector<int32_t>& rows = selection_.rows[o];
    const Origin& origin = *sources_.table(o).cells.origin;
    data.frame.origin = {origin.table, origin.is_file, gather(origin.lines, rows)};
    std::vector<Cell> cells(rows.size());
    for (const ColumnSource& source : sources_.columns(o)) {
      for (size_t i = 0; i < rows.size(); ++i) cells[i] = source.at(rows[i]);
      const bool bounded = spec_.outcomes[o].is_censored() &&
                           source.need->name == limited_column(spec_.outcomes[o].response);
      data.frame.columns.push_back(interpret(source.need->name, cells, source.need->use,
                                             bounded ? &data.censored : nullptr));
      if (source.own && source.by_subject) note_copies(o, source);
    }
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

  std::vector<double> visit_times(int o, const Frame& frame) const {
    const Column* column = needs_[o].has_time ? frame.find(spec_.time) : nullptr;
    return column ? column->numbers : std::vector<double>{};
  }

  // Sorted, and without the event rows that repeat another.
  std::vector<int32_t> canonical_rows(int o, const OutcomeData& data) {
    const OutcomeSpec& outcome = spec_.outcomes[o];
    const std::vector<double> times = outcome.is_event()
                                          ? Rows(data.frame).evaluate(outcome.response.arguments[0])
                                          : visit_times(o, data.frame);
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
  const std::vector<OutcomeNeeds> needs_;
  Sources sources_;
  Selection selection_;
  std::vector<int32_t> subject_number_;  // from that in the sources to that in the data set
  Dataset dataset_;
};

}  // namespace

Dataset load_dataset(const Spec& spec, std::span<const Table> tables, DataPurpose purpose) {
  return Loader(spec, tables, purpose).run();
}

}  // namespace tenon
