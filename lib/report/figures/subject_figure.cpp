// Single subjects, which a page shows only on request.
#include "report/figures/curve_figures.hpp"

#include <algorithm>

#include "model/model.hpp"

namespace tenon {
namespace {

constexpr size_t kSubjects = 12;
constexpr int kSubjectDraws = 400;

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

  Figure figure{
      "The responses of some subjects, evenly spaced in the order of labels, with the posterior "
      "median and pointwise 95% interval of each one's own mean."};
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
