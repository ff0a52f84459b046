#include "report/figures/population.hpp"

#include <algorithm>
#include <cmath>

#include "model/event/event_structure.hpp"
#include "model/event/spells.hpp"
#include "model/model.hpp"
#include "numeric/error.hpp"
#include "report/figures/bands.hpp"
#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

constexpr int kDraws = 128;
constexpr int kBasketTimes = 17;

// Each basket costs a pass over the subjects, and has only a small panel. Times crowd toward 0,
// where survival bends most.
void economise_on_baskets(const Structure& structure, PredictionSettings& settings) {
  const std::vector<std::string>& levels = structure.subject_grouping()->levels;
  if (levels.size() > kMostPanels)
    settings.levels.assign(levels.begin(), levels.begin() + kMostPanels);
  settings.most_subjects = 200;
  double last = 0;
  for (const OutcomeStructure& outcome : structure.outcomes) {
    if (outcome.event) last = std::max(last, outcome.event->baseline.last_time);
  }
  if (last == 0) return;
  settings.times = cells<double>(evenly_spaced(0, 1, kBasketTimes), [&](double t) {
    return std::lerp(settings.from.value_or(0), last, t * t);
  });
}

// Kaplan-Meier knows nothing of the time before anybody has entered.
double earliest_entry(const Model& model) {
  const Spec& spec = model.structure()->spec;
  double earliest = HUGE_VAL;
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    if (!spec.outcomes[o].is_event()) continue;
    for (const Spell& spell : read_spells(spec, model.data().dataset, o))
      earliest = std::min(earliest, spell.entry);
  }
  return std::isfinite(earliest) ? earliest : 0;
}

// A larger data set both needs and can afford a larger sample of its subjects.
PopulationPredictions predict_briefly(const Fit& fit, bool events) {
  PredictionSettings settings;
  settings.probabilities.assign(kBandProbabilities.begin(), kBandProbabilities.end());
  settings.events = events;
  if (const double entry = earliest_entry(*fit.model); entry > 0) settings.from = entry;
  settings.measures = false;
  settings.most_subjects = std::clamp(fit.model->data().subjects / 20, 500, 5000);
  settings.draws = kDraws;
  settings.threads = fit.options.threads;
  if (fit.structure->layout.baskets) economise_on_baskets(*fit.structure, settings);
  return predict_population(fit, settings);
}

}  // namespace

const PopulationPredictions& ShownPopulation::predictions() {
  const std::lock_guard lock(mutex_);
  if (!predictions_) predictions_ = predict_briefly(*fit_, true);
  return *predictions_;
}

std::vector<PredictedCurve> ShownPopulation::trajectories() {
  if (fit_->structure->spec.time.empty()) return {};
  try {
    return predictions().curves;
  } catch (const Error& error) {
    if (error.status() >= Status::cancelled) throw;
    return predict_briefly(*fit_, false).curves;
  }
}

}  // namespace tenon
