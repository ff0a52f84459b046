#include "report/prediction_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

// The outermost quantiles of summaries.
class BandColumns {
 public:
  explicit BandColumns(std::span<const double> probabilities) : probabilities_(probabilities) {}

  std::vector<double> low(std::span<const Summary> rows) const {
    return at(rows, std::ranges::min_element(probabilities_));
  }
  std::vector<double> high(std::span<const Summary> rows) const {
    return at(rows, std::ranges::max_element(probabilities_));
  }
  std::string words() const {
    if (probabilities_.size() < 2) return "Posterior means";
    const auto ends = std::ranges::minmax(probabilities_);
    return fmt::format("Posterior means with {:.4g}% credible intervals",
                       100 * (ends.max - ends.min));
  }

 private:
  std::vector<double> at(std::span<const Summary> rows,
                         std::span<const double>::iterator which) const {
    return cells<double>(rows, [&](const Summary& row) {
      return probabilities_.empty() ? kUndefined : row.quantiles[which - probabilities_.begin()];
    });
  }

  std::span<const double> probabilities_;
};

template <class T>
int place_of(const T& item, std::vector<T>& seen) {
  const auto place = std::ranges::find(seen, item) - seen.begin();
  if (place == std::ssize(seen)) seen.push_back(item);
  return static_cast<int>(place);
}

Panel start_panel(std::string title, const PredictedCurve& curve, bool of_differences) {
  Panel panel{.title = std::move(title), .x = {"time"}, .y = {curve.quantity}};
  if (of_differences) {
    panel.y.label = "difference in " + curve.quantity;
    panel.horizontal_rule(0);
  } else if (curve.kind != CurveKind::mean) {
    panel.y = {.label = curve.quantity, .from = 0, .to = 1};
  }
  return panel;
}

void draw(const PredictedCurve& curve, const Series& series, const BandColumns& band,
          Panel& panel) {
  const std::vector<Summary> values = curve.values.summaries();
  const std::vector<double> means = cells<double>(values, &Summary::mean);
  if (curve.times.size() == 1) {
    panel.intervals(series, curve.times, means, band.low(values), band.high(values));
    return;
  }
  panel.ribbon(series, curve.times, band.low(values), band.high(values));
  panel.line(series, curve.times, means);
}

// A panel for each outcome; or for each curve, if the arms are too many to tell apart.
Figure overlay(std::span<const PredictedCurve> curves, const BandColumns& band,
               bool of_differences) {
  std::vector<std::string> labels, titles;
  for (const PredictedCurve& curve : curves) place_of(curve.label, labels);
  const bool apart = labels.size() > 4;
  Figure figure;
  for (const PredictedCurve& curve : curves) {
    if (std::isnan(curve.times.front())) continue;
    const std::string title = apart ? curve.outcome + ", " + curve.label : curve.outcome;
    const size_t place = place_of(title, titles);
    if (place == figure.panels.size())
      figure.panels.push_back(start_panel(title, curve, of_differences));
    const bool alone = apart || (labels.size() == 1 && !of_differences);
    draw(curve, alone ? Series{} : Series{curve.label, place_of(curve.label, labels)}, band,
         figure.panels[place]);
  }
  figure.caption =
      band.words() + (of_differences ? " of each arm's difference from the first." : ".");
  cap_panels(figure);
  return figure;
}

}  // namespace

Figure subjects_figure(std::span<const PredictedCurve> curves,
                       std::span<const double> probabilities) {
  const BandColumns band(probabilities);
  Figure figure{band.words() + ". A dotted line marks the landmark."};
  for (const PredictedCurve& curve : curves.first(std::min(curves.size(), kMostPanels))) {
    if (std::isnan(curve.times.front())) continue;
    Panel panel =
        start_panel(fmt::format("{}, subject {}", curve.outcome, curve.label), curve, false);
    draw(curve, {"predicted", 0}, band, panel);
    if (!curve.visit_times.empty())
      panel.points({"observed", kDataStyle}, curve.visit_times, curve.visit_values);
    panel.vertical_rule(curve.landmark);
    figure.panels.push_back(std::move(panel));
  }
  const auto each =
      std::ranges::count_if(curves, [&](auto& curve) { return curve.label == curves[0].label; });
  if (each == 2 || each == 4) figure.columns = 2;
  if (curves.size() > kMostPanels && !figure.panels.empty()) {
    figure.caption += first_of(kMostPanels, curves.size(), "curves");
  }
  return figure;
}

Figure arms_figure(std::span<const PredictedCurve> curves, std::span<const double> probabilities) {
  return overlay(curves, BandColumns(probabilities), false);
}

Figure differences_figure(std::span<const PredictedCurve> curves,
                          std::span<const double> probabilities) {
  return overlay(curves, BandColumns(probabilities), true);
}

Figure measures_figure(std::span<const ArmMeasure> measures,
                       std::span<const double> probabilities) {
  const BandColumns band(probabilities);
  Figure figure{band.words() + ". What is not a median is at the horizon, or up to it."};
  while (!measures.empty() && measures.front().ranks.size() > 1) {
    const std::span<const ArmMeasure> arms = measures.first(measures.front().ranks.size());
    measures = measures.subspan(arms.size());
    const std::vector<Summary> values = cells<Summary>(arms, &ArmMeasure::value);
    std::vector<double> places(arms.size());
    std::iota(places.begin(), places.end(), 0);
    Panel panel{.title = arms[0].outcome,
                .x = {arms[0].measure},
                .y = {.categories = cells<std::string>(arms, &ArmMeasure::arm)}};
    panel.spans({}, cells<double>(values, &Summary::mean), places, band.low(values),
                band.high(values));
    figure.panels.push_back(std::move(panel));
  }
  cap_panels(figure);
  return figure;
}

Figure calibration_figure(const Scores& scores) {
  Figure figure{
      "Observed against predicted risk, in groups of rising predicted risk, with 95% "
      "intervals. Well calibrated predictions lie on the dotted line."};
  for (const OutcomeScore& outcome : scores.outcomes) {
    const std::vector<CalibrationGroup>& groups = outcome.accuracy.calibration;
    const auto observed = cells<ScoreEstimate>(groups, &CalibrationGroup::observed);
    double top = groups.back().predicted;
    for (const ScoreEstimate& one : observed) top = std::fmax(top, one.upper);
    Panel panel{.title = outcome.outcome,
                .x = {.label = "predicted risk", .from = 0},
                .y = {.label = "observed risk", .from = 0}};
    panel.line({"", kGuideStyle}, {0, top}, {0, top});
    panel.intervals({}, cells<double>(groups, &CalibrationGroup::predicted),
                    cells<double>(observed, &ScoreEstimate::value),
                    cells<double>(observed, &ScoreEstimate::lower),
                    cells<double>(observed, &ScoreEstimate::upper));
    figure.panels.push_back(std::move(panel));
  }
  return figure;
}

}  // namespace tenon
