#include "posterior/fitted.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "family/design.hpp"
#include "model/longitudinal.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"

namespace tenon {
namespace {

constexpr size_t kRowsPerChunk = 128;  // whose values at every draw are held at once

// An outcome's rows, with a column for each kind of fitted value.
struct FittedSheet {
  Sheet sheet;
  std::vector<std::pair<const char*, ColumnId>> kinds;
  ColumnId mean = -1;
};

FittedSheet make_sheet(const Model& model, size_t outcome, std::span<const int32_t> rows) {
  const Structure& structure = *model.structure();
  const OutcomeStructure& layout = structure.outcomes[outcome];
  const Frame frame = model.data().dataset.outcomes[outcome].frame.gather(rows);
  Predictors predictors = make_predictors(structure, static_cast<int>(outcome), frame);

  FittedSheet made;
  made.sheet.owner = take_rows(model.data().owners[outcome], rows);
  const PredictorColumns columns = add_predictors(std::move(predictors), made.sheet);
  made.kinds.emplace_back("predictor", columns.eta);
  if (columns.zero >= 0) made.kinds.emplace_back("zero_predictor", columns.zero);
  if (columns.log_sigma >= 0) made.kinds.emplace_back("sigma_predictor", columns.log_sigma);
  made.mean = add_mean(layout.response, columns, made.sheet);
  made.kinds.emplace_back("mean", made.mean);
  if (columns.zero >= 0) {
    made.kinds.emplace_back("conditional_mean",
                            add_conditional_mean(layout.response, columns, made.sheet));
  }
  return made;
}

// By kind, then row.
std::vector<std::vector<Summary>> summarise_sheet(const FittedSheet& made,
                                                  std::span<const DrawnValues> unknowns,
                                                  std::span<const double> probabilities) {
  const int rows = made.sheet.rows();
  const size_t kinds = made.kinds.size();
  std::vector<Draws> draws(kinds, Draws(rows, 1, static_cast<int>(unknowns.size())));
  for (size_t d = 0; d < unknowns.size(); ++d) {
    const auto columns = evaluate_columns(made.sheet, unknowns[d].unknowns());
    for (size_t k = 0; k < kinds; ++k) draws[k].set(d, columns[made.kinds[k].second]);
  }
  std::vector<std::vector<Summary>> summaries(kinds);
  for (size_t k = 0; k < kinds; ++k) {
    for (int row = 0; row < rows; ++row) {
      summaries[k].push_back(summarise_sample(draws[k].of(row), probabilities));
      summaries[k].back().name = made.kinds[k].first;
    }
  }
  return summaries;
}

std::vector<int32_t> in_order_of_lines(const std::vector<int32_t>& lines) {
  std::vector<int32_t> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return lines[a] < lines[b]; });
  return order;
}

void add_outcome(const Fit& fit, size_t outcome, std::span<const DrawnValues> unknowns,
                 std::span<const double> probabilities, std::vector<Fitted>& fitted) {
  const std::vector<int32_t>& lines =
      fit.model->data().dataset.outcomes[outcome].frame.origin.lines;
  const std::vector<int32_t> order = in_order_of_lines(lines);
  const size_t count = (order.size() + kRowsPerChunk - 1) / kRowsPerChunk;
  std::vector<std::vector<std::vector<Summary>>> chunks(count);
  parallel_for(static_cast<int>(count), resolve_threads(fit.options.threads), [&](int c, int) {
    const size_t first = c * kRowsPerChunk;
    const auto rows =
        std::span(order).subspan(first, std::min(kRowsPerChunk, order.size() - first));
    chunks[c] = summarise_sheet(make_sheet(*fit.model, outcome, rows), unknowns, probabilities);
  });

  const std::string& name = fit.structure->spec.outcomes[outcome].name;
  for (size_t kind = 0; kind < chunks.front().size(); ++kind) {
    for (size_t i = 0; i < order.size(); ++i) {
      Summary& summary = chunks[i / kRowsPerChunk][kind][i % kRowsPerChunk];
      fitted.push_back({name, lines[order[i]], std::move(summary)});
    }
  }
}

}  // namespace

std::vector<Fitted> fitted_values(const Fit& fit, std::span<const double> probabilities) {
  const std::vector<DrawnValues> unknowns =
      drawn_values_with_effects(fit, fit.draws().points.count());
  const std::vector<OutcomeSpec>& outcomes = fit.structure->spec.outcomes;
  std::vector<Fitted> fitted;
  for (size_t k = 0; k < outcomes.size(); ++k) {
    if (!outcomes[k].is_event()) add_outcome(fit, k, unknowns, probabilities, fitted);
  }
  return fitted;
}

std::vector<double> fitted_means(const Model& model, size_t outcome, std::span<const int32_t> rows,
                                 std::span<const DrawnValues> draws) {
  const FittedSheet made = make_sheet(model, outcome, rows);
  std::vector<double> means(rows.size());
  for (const DrawnValues& draw : draws) {
    const std::vector<double> values = evaluate_column(made.sheet, made.mean, draw.unknowns());
    for (size_t i = 0; i < means.size(); ++i)
      means[i] += values[i] / static_cast<double>(draws.size());
  }
  return means;
}

}  // namespace tenon
