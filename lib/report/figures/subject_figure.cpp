// Single subjects, which a page shows only on request.
#include "report/figures/curve_figures.hpp"

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

constexpr size_t kSubjects = 12;
constexpr int kSubjectDraws = 400;

// From the first visit of anybody to the last.
std::vector<double> visit_grid(const Dataset& dataset) {
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  for (const OutcomeData& outcome : dataset.outcomes) {
    for (const double time : outcome.time) {
      first = std::fmin(first, time);
      last = std::fmax(last, time);
    }
  }
  return first < last ? evenly_spaced(first, last, kDefaultTimes) : std::vector<double>();
}

}  // namespace

Figure subject_figure(const Fit& fit, const Series& series) {
  const std::vector<std::string>& labels = fit.model->data().dataset.subjects;
  const std::vector<OutcomeSpec>& outcomes = fit.structure->spec.outcomes;
  const size_t markers = std::count_if(outcomes.begin(), outcomes.end(),
                                       [](const OutcomeSpec& one) { return !one.is_event(); });
  PredictionSettings settings{
      .events = false, .draws = kSubjectDraws, .threads = fit.options.threads};
  const size_t count =
      std::min({kSubjects, labels.size(), std::max<size_t>(kMostPanels / markers, 1)});
  for (size_t i = 0; i < count; ++i) settings.subjects.push_back(labels[i * labels.size() / count]);

  settings.times = visit_grid(fit.model->data().dataset);

  Figure figure{
      "The responses of some subjects, evenly spaced in the order of labels, with the posterior "
      "median and pointwise 95% interval of each one's own mean, which past its last visit is a "
      "forecast."};
  for (const PredictedCurve& curve : predict_subjects(fit, settings).curves) {
    if (curve.kind != CurveKind::mean) continue;
    Panel panel{curve.outcome + ", subject " + curve.label, {fit.structure->spec.time}};
    band_of(curve).draw(series, curve.times, panel);
    panel.points({"observed", kDataStyle}, curve.visit_times, curve.visit_values);
    figure.panels.push_back(std::move(panel));
  }
  return figure;
}

}  // namespace tenon
