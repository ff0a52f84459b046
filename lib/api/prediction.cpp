// Predictions and their scores.
#include "api/guard.hpp"
#include "api/handles.hpp"
#include "model/structure.hpp"
#include "report/prediction_reports.hpp"

namespace tenon::api {
namespace {

// A file goes by its path, so that messages name it, and one that is given twice is one table.
OutcomeTable outcome_table(const tenon_table* given) {
  const auto& file = given->file;
  return {given->table.name(), file ? Table::from_csv(file->path, file->text) : given->table};
}

bool is_about_population(const Fit& fit, const PredictionSettings& asked) {
  const bool baskets = fit.structure && fit.structure->subjects == Subjects::baskets;
  return !asked.at.empty() || !asked.by.empty() || !asked.levels.empty() || asked.typical ||
         !asked.thresholds.empty() || !asked.measure.empty() ||
         (baskets && asked.data.empty() && asked.subjects.empty());
}

template <typename Make>
tenon_status report_with_data(const tenon_fit* fit, const tenon_table* const* tables, int64_t count,
                              const tenon_options* options, tenon_report** report,
                              tenon_error** error, Make make) {
  return create(report, error, [&] {
    InputFiles inputs = required(fit, "fit").inputs;
    const std::span<const tenon_table* const> data = given_tables(tables, count, inputs);
    const tenon_options& given = options_for(options, inputs);
    PredictionSettings settings = given.prediction;
    for (const tenon_table* table : data) settings.data.push_back(outcome_table(table));
    return tenon_report{make(*fit->fit, settings, given), inputs};
  });
}

Report predict(const Fit& fit, const PredictionSettings& settings, const tenon_options& options) {
  const bool population = options.population.value_or(is_about_population(fit, settings));
  return (population ? population_report : prediction_report)(fit, settings, options.report,
                                                              options.progress);
}

Report score(const Fit& fit, const PredictionSettings& settings, const tenon_options& options) {
  return score_report(fit, settings, options.report, options.progress);
}

}  // namespace
}  // namespace tenon::api

using namespace tenon::api;

tenon_status tenon_fit_predict(const tenon_fit* fit, const tenon_table* const* tables,
                               int64_t count, const tenon_options* options, tenon_report** report,
                               tenon_error** error) {
  return report_with_data(fit, tables, count, options, report, error, predict);
}

tenon_status tenon_fit_score(const tenon_fit* fit, const tenon_table* const* tables, int64_t count,
                             const tenon_options* options, tenon_report** report,
                             tenon_error** error) {
  return report_with_data(fit, tables, count, options, report, error, score);
}
