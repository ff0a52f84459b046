#include "report/prediction_reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "numeric/large_vector.hpp"
#include "numeric/stopwatch.hpp"
#include "report/common_parts.hpp"
#include "report/prediction_figures.hpp"

namespace tenon {
namespace {

using Text = std::vector<std::string>;

void add_remarks(const Fit& fit, Text notes, Text warnings, std::vector<Part>& parts) {
  parts.push_back(notes_part(std::move(notes)));
  parts.push_back(warnings_part(with_fit_warnings(std::move(warnings), fit)));
}

ResultTable run_fields(const Fit& fit, const PredictionSettings& settings, const Stopwatch& watch) {
  ResultTable fields;
  fields.add_text("method", {method_name(fit.options.method)});
  fields.add_numbers("seconds", Style::thousandths, {watch.seconds()});
  fields.add_numbers("seed", Style::count, {static_cast<double>(settings.seed)});
  return fields;
}

ResultTable curve_fields(const Fit& fit, const PredictionSettings& settings, int draws,
                         const Stopwatch& watch) {
  ResultTable fields = run_fields(fit, settings, watch);
  fields.add_numbers("draws", Style::count, {static_cast<double>(draws)});
  fields.add_text("scale", {settings.scale == PredictionScale::link ? "link" : "response"});
  return fields;
}

void add_values(ResultTable& table, const std::vector<Summary>& values,
                std::span<const double> probabilities) {
  add_statistics(table, values, probabilities);
  table.scale = cells<double>(values, &Summary::sd);
}

ResultTable curves_table(std::span<const PredictedCurve> curves, const std::string& key,
                         std::span<const double> probabilities) {
  size_t rows = 0;
  for (const PredictedCurve& curve : curves) rows += curve.times.size();
  Text labels, outcomes, kinds;
  std::vector<double> times, landmarks;
  for (Text* column : {&labels, &outcomes, &kinds}) reserve_large(*column, rows);
  for (std::vector<double>* column : {&times, &landmarks}) reserve_large(*column, rows);
  for (const PredictedCurve& curve : curves) {
    times.insert(times.end(), curve.times.begin(), curve.times.end());
    labels.resize(times.size(), curve.label);
    outcomes.resize(times.size(), curve.outcome);
    kinds.resize(times.size(), kind_name(curve.kind));
    landmarks.resize(times.size(), curve.landmark);
  }
  ResultTable table;
  table.add_text(key, std::move(labels));
  table.add_text("outcome", std::move(outcomes));
  table.add_text("kind", std::move(kinds));
  table.add_numbers("time", Style::thousandths, std::move(times));
  // Their columns come in the order of a curve's rows.
  const size_t first = table.columns.size();
  add_statistics(table, {}, probabilities);
  for (size_t k = first; k < table.columns.size(); ++k) {
    std::vector<double>& numbers = table.columns[k].numbers;
    reserve_large(numbers, rows);
    for (const PredictedCurve& curve : curves) {
      for (size_t place = 0; place < curve.values.size(); ++place)
        numbers.push_back(curve.values.row(place)[k - first]);
    }
  }
  table.scale = table.columns[first + 1].numbers;
  table.add_numbers("from", Style::thousandths, std::move(landmarks)).detail = true;
  return table;
}

template <class Row>
void add_measure_names(ResultTable& table, const std::vector<Row>& rows) {
  table.add_text("outcome", cells<std::string>(rows, &Row::outcome));
  table.add_text("measure", cells<std::string>(rows, &Row::measure));
}

ResultTable measures_table(const std::vector<ArmMeasure>& rows,
                           std::span<const double> probabilities) {
  ResultTable table;
  table.add_text("arm", cells<std::string>(rows, &ArmMeasure::arm));
  add_measure_names(table, rows);
  add_values(table, cells<Summary>(rows, &ArmMeasure::value), probabilities);
  return table;
}

ResultTable contrasts_table(const std::vector<ArmContrast>& rows,
                            std::span<const double> probabilities) {
  ResultTable table;
  table.add_text("arm", cells<std::string>(rows, &ArmContrast::arm));
  table.add_text("other", cells<std::string>(rows, &ArmContrast::other));
  add_measure_names(table, rows);
  add_values(table, cells<Summary>(rows, &ArmContrast::difference), probabilities);
  table.add_numbers("p_larger", Style::thousandths, cells<double>(rows, &ArmContrast::larger));
  return table;
}

ResultTable ranks_table(std::vector<ArmMeasure> rows) {
  constexpr size_t kRanksInText = 6;
  std::erase_if(rows, [](const ArmMeasure& row) { return row.ranks.size() < 2; });
  ResultTable table;
  table.add_text("arm", cells<std::string>(rows, &ArmMeasure::arm));
  add_measure_names(table, rows);
  table.add_numbers("mean_rank", Style::hundredths, cells<double>(rows, [](const ArmMeasure& row) {
                      double mean = 0, rank = 0;
                      for (const double probability : row.ranks) mean += ++rank * probability;
                      return mean;
                    }));
  for (size_t k = 0; !rows.empty() && k < rows.front().ranks.size(); ++k) {
    table
        .add_numbers(fmt::format("p_rank{}", k + 1), Style::thousandths,
                     cells<double>(rows, [k](const ArmMeasure& row) { return row.ranks[k]; }))
        .detail = k >= kRanksInText;
  }
  return table;
}

ResultTable thresholds_table(const std::vector<ArmMeasure>& measures,
                             std::span<const double> thresholds) {
  std::vector<ArmMeasure> rows;
  std::vector<double> limits, above;
  for (const ArmMeasure& measure : measures) {
    above.insert(above.end(), measure.above.begin(), measure.above.end());
    limits.insert(limits.end(), thresholds.begin(), thresholds.begin() + std::ssize(measure.above));
    rows.resize(above.size(), measure);
  }
  ResultTable table;
  table.add_text("arm", cells<std::string>(rows, &ArmMeasure::arm));
  add_measure_names(table, rows);
  table.add_numbers("threshold", Style::thousandths, std::move(limits));
  table.add_numbers("p_above", Style::thousandths, std::move(above));
  return table;
}

void add_estimates(ResultTable& table, const std::string& name,
                   const std::vector<ScoreEstimate>& rows) {
  table.add_numbers(name, Style::thousandths, cells<double>(rows, &ScoreEstimate::value));
  table.add_numbers("se", Style::thousandths, cells<double>(rows, &ScoreEstimate::se));
  table.add_numbers("lower", Style::thousandths, cells<double>(rows, &ScoreEstimate::lower));
  table.add_numbers("upper", Style::thousandths, cells<double>(rows, &ScoreEstimate::upper));
}

ResultTable scores_table(const Scores& scores) {
  Text outcomes, names;
  std::vector<ScoreEstimate> estimates;
  for (const OutcomeScore& one : scores.outcomes) {
    const Accuracy& a = one.accuracy;
    names.insert(names.end(), {"auc", "brier", "null_brier", "observed_over_expected"});
    estimates.insert(estimates.end(), {a.auc, a.brier, a.null_brier, a.observed_over_expected});
    outcomes.resize(names.size(), one.outcome);
  }
  ResultTable table;
  table.add_text("outcome", std::move(outcomes));
  table.add_text("score", std::move(names));
  add_estimates(table, "estimate", estimates);
  return table;
}

ResultTable counts_table(const Scores& scores) {
  const std::vector<Accuracy> rows = cells<Accuracy>(scores.outcomes, &OutcomeScore::accuracy);
  ResultTable table;
  table.add_text("outcome", cells<std::string>(scores.outcomes, &OutcomeScore::outcome));
  table.add_numbers("at_risk", Style::count,
                    cells<double>(scores.outcomes, [](auto& one) { return one.scored.size(); }));
  table.add_numbers("events", Style::count, cells<double>(rows, &Accuracy::events));
  table.add_numbers("competing", Style::count, cells<double>(rows, &Accuracy::competing));
  table.add_numbers("censored", Style::count, cells<double>(rows, &Accuracy::censored));
  return table;
}

ResultTable calibration_table(const Scores& scores) {
  Text outcomes;
  std::vector<CalibrationGroup> groups;
  for (const OutcomeScore& one : scores.outcomes) {
    groups.insert(groups.end(), one.accuracy.calibration.begin(), one.accuracy.calibration.end());
    outcomes.resize(groups.size(), one.outcome);
  }
  ResultTable table;
  table.add_text("outcome", std::move(outcomes));
  table.add_numbers("subjects", Style::count, cells<double>(groups, &CalibrationGroup::subjects));
  table.add_numbers("predicted", Style::thousandths,
                    cells<double>(groups, &CalibrationGroup::predicted));
  add_estimates(table, "observed", cells<ScoreEstimate>(groups, &CalibrationGroup::observed));
  return table;
}

ResultTable risks_table(const Scores& scores) {
  constexpr const char* kEnds[] = {"censored", "event", "competing"};
  Text subjects, outcomes;
  std::vector<ScoredSubject> rows;
  for (const OutcomeScore& one : scores.outcomes) {
    subjects.insert(subjects.end(), one.subjects.begin(), one.subjects.end());
    rows.insert(rows.end(), one.scored.begin(), one.scored.end());
    outcomes.resize(rows.size(), one.outcome);
  }
  ResultTable table;
  table.add_text("subject", std::move(subjects));
  table.add_text("outcome", std::move(outcomes));
  table.add_numbers("risk", Style::thousandths, cells<double>(rows, &ScoredSubject::risk));
  table.add_numbers("time", Style::thousandths, cells<double>(rows, &ScoredSubject::time));
  table.add_text("end", cells<std::string>(rows, [&](const ScoredSubject& row) {
                   return kEnds[static_cast<int>(row.end)];
                 }));
  return table;
}

// An empty table is left out of text.
Part result_part(std::string name, std::string title, ResultTable table) {
  const Part::Shown shown = table.rows() > 0 ? Part::Shown::always : Part::Shown::in_json;
  return ready_part(std::move(name), std::move(title), std::move(table), shown);
}

}  // namespace

Report prediction_report(const Fit& fit, PredictionSettings settings, const ReportOptions& options,
                         const Progress& progress) {
  const Stopwatch watch;
  const std::vector<double> probabilities = settings.probabilities = options.probabilities;
  const auto made =
      std::make_shared<const SubjectPredictions>(predict_subjects(fit, settings, progress));
  std::vector<Part> parts{
      run_part(curve_fields(fit, settings, made->draws, watch)),
      figure_part("predictions_plot", "Predicted curves",
                  [=] { return subjects_figure(made->curves, probabilities); }),
      {"predictions", "Predictions",
       [=] { return curves_table(made->curves, "subject", probabilities); }},
  };
  add_remarks(fit, made->notes, made->warnings, parts);
  return {settings.noise ? "Predictions for subjects, with the noise of new measurements"
                         : "Predictions for subjects",
          std::move(parts), options};
}

Report population_report(const Fit& fit, PredictionSettings settings, const ReportOptions& options,
                         const Progress& progress) {
  const Stopwatch watch;
  const std::vector<double> probabilities = settings.probabilities = options.probabilities;
  const auto made =
      std::make_shared<const PopulationPredictions>(predict_population(fit, settings, progress));
  ResultTable fields = curve_fields(fit, settings, made->draws, watch);
  fields.add_text("by", {made->by});
  fields.add_numbers("horizon", Style::thousandths, {made->horizon});
  fields.add_numbers("subjects", Style::count, {static_cast<double>(made->subjects)});
  const bool is_timed = std::ranges::any_of(
      made->curves, [](const PredictedCurve& curve) { return !std::isnan(curve.times.front()); });
  std::vector<Part> parts{
      run_part(std::move(fields)),
      figure_part("predictions_plot", "Predicted curves",
                  [=] { return arms_figure(made->curves, probabilities); }),
      figure_part("differences_plot", "Differences between arms",
                  [=] { return differences_figure(made->differences, probabilities); }),
      figure_part("measures_plot", "Measures by arm",
                  [=] { return measures_figure(made->measures, probabilities); }),
      result_part("predictions", "Predictions", curves_table(made->curves, "arm", probabilities)),
      ready_part("differences", "Differences from the first arm",
                 curves_table(made->differences, "contrast", probabilities), Part::Shown::in_json),
      result_part(
          "measures",
          is_timed ? fmt::format("Measures, with the horizon {:g}", made->horizon) : "Measures",
          measures_table(made->measures, probabilities)),
      result_part("contrasts", "Each arm minus another",
                  contrasts_table(made->contrasts, probabilities)),
      result_part("ranks", "Ranks, from the largest", ranks_table(made->measures)),
      result_part("thresholds", "Probabilities of exceeding thresholds",
                  thresholds_table(made->measures, settings.thresholds)),
  };
  add_remarks(fit, made->notes, made->warnings, parts);
  return {
      fmt::format("Predictions for a population{}{}", made->by.empty() ? "" : ", by " + made->by,
                  settings.typical ? ", with random effects at zero" : ""),
      std::move(parts), options};
}

Report score_report(const Fit& fit, const PredictionSettings& settings,
                    const ReportOptions& options, const Progress& progress) {
  const Stopwatch watch;
  const auto made = std::make_shared<const Scores>(score(fit, settings, progress));
  ResultTable fields = run_fields(fit, settings, watch);
  fields.add_numbers("from", Style::thousandths, {made->landmark});
  fields.add_numbers("horizon", Style::thousandths, {made->horizon});
  std::vector<Part> parts{
      run_part(std::move(fields)),
      ready_part("counts", "Subjects", counts_table(*made)),
      ready_part("scores", "Scores, with 95% intervals", scores_table(*made)),
      ready_part("calibration", "Calibration", calibration_table(*made)),
      figure_part("calibration_plot", "Observed against predicted risk",
                  [made] { return calibration_figure(*made); }),
      optional_part("risks", "Predicted risks and outcomes", [made] { return risks_table(*made); }),
  };
  add_remarks(fit, made->notes, made->warnings, parts);
  return {fmt::format("Accuracy of predictions on ({:g}, {:g}]", made->landmark, made->horizon),
          std::move(parts), options};
}

}  // namespace tenon
