// Fitted survival and incidence beside what the event times say alone.
#include <algorithm>

#include "model/event/spells.hpp"
#include "model/model.hpp"
#include "report/figures/bands.hpp"
#include "report/figures/curve_figures.hpp"
#include "report/figures/kaplan_meier.hpp"
#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

constexpr int kObservedTimes = 400;  // finer than the page can show

// The outcomes whose events end the spells behind a curve.
std::vector<int> causes_of(const Spec& spec, const PredictedCurve& curve) {
  const int own = spec.outcome_index(curve.outcome);
  if (own >= 0 && (curve.kind == CurveKind::survival || !spec.competing)) return {own};
  std::vector<int> causes = cells<int>(
      *spec.competing, [&](const std::string& name) { return spec.outcome_index(name); });
  if (own < 0) return causes;
  if (std::erase(causes, own) == 0) return {own};
  causes.insert(causes.begin(), own);
  return causes;
}

// The first outcome's spells up to each subject's first event, which is cause 0; an event of one
// of the others is cause 1. They are those of one basket, if `basket` is not negative.
std::vector<AtRisk> spells_at_risk(const Model& model, std::span<const int> outcomes, int basket) {
  const Dataset& dataset = model.data().dataset;
  const Spec& spec = model.structure()->spec;
  std::vector<double> rival_time(dataset.subjects.size(), kUndefined);
  for (const int rival : outcomes.subspan(1)) {
    const std::vector<Spell> spells = read_spells(spec, dataset, rival);
    const std::vector<int32_t>& subject = dataset.outcomes[rival].subject;
    for (size_t row = 0; row < subject.size(); ++row) {
      if (spells[row].has_event()) rival_time[subject[row]] = spells[row].exit;
    }
  }
  const int own = outcomes.front();
  const std::vector<Spell> spells = read_spells(spec, dataset, own);
  const std::vector<int32_t>& subject = dataset.outcomes[own].subject;
  std::vector<AtRisk> at_risk;
  bool is_over = false;
  for (size_t row = 0; row < spells.size(); ++row) {
    const Spell& spell = spells[row];
    is_over =
        spell.continues && !spec.outcomes[own].repeated && (is_over || spells[row - 1].has_event());
    if (is_over || (basket >= 0 && model.data().owners[own][row] != basket)) continue;
    const bool meets_rival = !subject.empty() && rival_time[subject[row]] == spell.exit;
    at_risk.push_back({spell.entry, spell.rough_time(),
                       spell.has_event() ? 0
                       : meets_rival     ? 1
                                         : -1});
  }
  return at_risk;
}

Panel survival_panel(const Model& model, const PredictedCurve& curve, const Series& series) {
  const int basket = basket_of(model, curve);
  const std::vector<double> times =
      evenly_spaced(curve.landmark, curve.times.back(), kObservedTimes);
  const ObservedCurves observed = observed_curves(
      spells_at_risk(model, causes_of(model.structure()->spec, curve), basket), 2, times);
  Panel panel{basket < 0 ? curve.outcome : curve.outcome + ", basket " + curve.label,
              {"time", curve.landmark}};
  if (curve.kind == CurveKind::survival) {
    panel.y = {"survival", 0, 1};
    panel.steps({"Kaplan-Meier", kDataStyle}, times, observed.survival);
    panel.line({"Kaplan-Meier's 95% interval", kGuideStyle}, times, observed.low);
    panel.line({"Kaplan-Meier's 95% interval", kGuideStyle}, times, observed.high);
  } else {
    panel.y = {"cumulative incidence", 0};
    panel.steps({"Aalen-Johansen", kDataStyle}, times, observed.incidence.front());
  }
  band_of(curve).draw(series, curve.times, panel);
  return panel;
}

}  // namespace

Figure survival_figure(const Fit& fit, const Series& series,
                       const PopulationPredictions& population) {
  Figure figure{
      "The model's curve, averaged over the covariates of the subjects and over random effects "
      "(posterior median and pointwise 95% interval), beside the estimate from the event times "
      "alone. That estimate takes an interval-censored event at its interval's middle, and assumes "
      "that censoring says nothing of risk."};
  size_t count = 0;
  for (const PredictedCurve& curve : population.curves) {
    if (curve.kind == CurveKind::mean || ++count > kMostPanels) continue;
    figure.panels.push_back(survival_panel(*fit.model, curve, series));
  }
  figure.caption += first_of(figure.panels.size(), count, "curves");
  if (const auto& prior = fit.structure->layout.baskets;
      prior && prior->baskets.size() > kMostPanels) {
    figure.caption += " Later baskets are left out.";
  }
  return figure;
}

}  // namespace tenon
