#include <fmt/core.h>

#include <algorithm>

#include "model/data/new_rows.hpp"
#include "model/data/response_values.hpp"
#include "model/data/row_order.hpp"
#include "model/design/rows.hpp"
#include "numeric/wording.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

bool has_response(const NewRows& rows, int32_t row) {
  bool any = false, all = true;
  for (const ColumnSource& source : rows.columns) {
    if (!source.need->response) continue;
    const bool given = !source.at(row).missing();
    any = any || given;
    all = all && given;
  }
  return rows.outcome.response.kind == Response::Kind::interval ? any : all;
}

void require_complete(const NewRows& rows, const ColumnNeed& need, bool lenient,
                      std::vector<int32_t>& kept, Dataset& dataset) {
  const ColumnSource* source = rows.find(need.name);
  std::vector<int32_t> lacking;
  std::erase_if(kept, [&](int32_t row) {
    if (source && !source->at(row).missing()) return false;
    lacking.push_back(row);
    return true;
  });
  if (lacking.empty()) return;
  const std::string fault =
      fmt::format("{}: {} is missing", rows.origin.describe(lacking), in_quotes(need.name));
  if (!lenient) {
    throw Error(Status::invalid_data, fault + ". Fill it in, or remove the row.",
                {.table = rows.origin.table,
                 .row = rows.origin.lines[lacking.front()],
                 .column = need.name});
  }
  dataset.notes.push_back(
      fmt::format("{}, so {} left the response out.", fault, rows.outcome.name));
}

std::vector<double> times_of(const NewRows& rows, const Frame& frame) {
  if (rows.outcome.is_event()) return Rows(frame).evaluate(rows.outcome.response.arguments[0]);
  const Column* column = rows.needs.has_time ? frame.find(rows.spec.time) : nullptr;
  return column ? column->numbers : std::vector<double>{};
}

// Without the event rows that repeat another.
void sort_rows(const NewRows& rows, OutcomeData& data) {
  const std::vector<double> times = times_of(rows, data.frame);
  const RowOrder order = order_rows(data.frame, {{.codes = data.subject}, {times}});
  const bool merges = rows.outcome.is_event() && !rows.outcome.repeated;
  std::vector<int32_t> kept;
  for (size_t i = 0; i < order.rows.size(); ++i) {
    if (!merges || !order.repeats[i]) kept.push_back(order.rows[i]);
  }
  data.frame = data.frame.gather(kept);
  data.subject = gather(data.subject, kept);
  data.censored = gather(data.censored, kept);
  if (!rows.outcome.is_event()) data.time = gather(times, kept);
}

}  // namespace

const ColumnSource* NewRows::find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnSource& source) { return source.need->name == name; });
  return found == columns.end() ? nullptr : &*found;
}

Frame NewRows::read(std::span<const ColumnSource> sources, std::span<const int32_t> rows,
                    std::vector<int8_t>* bounds) const {
  Frame frame{{origin.table, origin.is_file, gather(origin.lines, rows)}};
  std::vector<Cell> cells(rows.size());
  for (const ColumnSource& source : sources) {
    for (size_t i = 0; i < rows.size(); ++i) cells[i] = source.at(rows[i]);
    const ColumnNeed& need = *source.need;
    frame.columns.push_back(
        interpret(need.name, cells, need.use,
                  bounds && need.name == limited_column(outcome.response) ? bounds : nullptr));
  }
  return frame;
}

OutcomeData read_new_responses(const NewRows& rows, bool lenient, Dataset& dataset) {
  const OutcomeSpec& outcome = rows.outcome;
  OutcomeData data;
  for (const ColumnNeed& need : rows.needs.columns) {
    if (!need.response || rows.find(need.name)) continue;
    if (!outcome.is_event()) {
      dataset.warnings.push_back(
          fmt::format("{} has no column {}, so no measurements of {} inform the predictions.",
                      rows.origin.table, in_quotes(need.name), outcome.name));
    }
    return data;
  }
  std::vector<int32_t> kept;
  for (int32_t row = 0; row < std::ssize(rows.subject); ++row) {
    if (rows.subject[row] >= 0 && has_response(rows, row)) kept.push_back(row);
  }
  for (const ColumnNeed& need : rows.needs.columns) {
    if (need.complete) require_complete(rows, need, lenient, kept, dataset);
  }
  if (kept.empty()) return data;

  data.frame = rows.read(rows.columns, kept, outcome.is_censored() ? &data.censored : nullptr);
  data.subject = gather(rows.subject, kept);
  if (outcome.is_censored()) apply_censoring(outcome, data.frame, data.censored);
  sort_rows(rows, data);
  evaluate_response(rows.spec, outcome, data);
  return data;
}

}  // namespace tenon
