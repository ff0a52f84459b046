#include "predict/subject_predictor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr int kSubjectsPerReport = 128;

}  // namespace

SubjectPredictor::SubjectPredictor(const Fit& fit, const BoundCohort& cohort,
                                   std::span<const Curve> curves,
                                   const PredictionSettings& settings, int usual_draws)
    : cohort_(cohort),
      curves_(curves),
      settings_(settings),
      sample_(fit, settings.draws > 0 ? settings.draws : usual_draws),
      sampler_(cohort.structure(), sample_.count(), settings.seed),
      unsettled_(cohort.size()) {
  if (settings.noise) sample_.draw_noise(settings.seed);
}

void SubjectPredictor::predict(int subject, const Landmark& landmark, const CurveTimes& times,
                               const CurveVisitor& visit) {
  SubjectInputs inputs(cohort_, sample_);
  Forecast forecast(cohort_, subject, curves_, times, landmark.time, settings_, HazardDigits::six,
                    inputs);
  EffectDensity density(gather_evidence(cohort_, subject, landmark), inputs);
  const SampledEffects effects = sampler_.draw(density);
  unsettled_[subject] = !effects.settled;
  forecast.run(inputs.table(effects.values), visit);
}

void SubjectPredictor::for_each(int count, const Progress& progress,
                                const std::function<void(int)>& task) const {
  const int threads = std::min(count, resolve_threads(settings_.threads));
  std::vector<PerDrawStore> stores(threads);
  for (int first = 0; first < count; first += kSubjectsPerReport) {
    progress.report("predicting", 1.0 * first / count);
    const int batch = std::min(kSubjectsPerReport, count - first);
    parallel_for(batch, threads, [&](int k, int thread) {
      const PerDrawStore::Use use(stores[thread]);
      task(first + k);
    });
  }
}

std::vector<std::string> SubjectPredictor::warnings() const {
  std::vector<std::string> warnings = cohort_.dataset().warnings, subjects;
  for (int s = 0; s < cohort_.size(); ++s) {
    if (unsettled_[s]) subjects.push_back(cohort_.dataset().subjects[s]);
  }
  if (subjects.empty()) return warnings;
  warnings.push_back(fmt::format(
      "The random effects of {} ({}) were hard to sample, so their intervals may be too narrow. "
      "Check their rows for values far from any that were fitted.",
      count_of(std::ssize(subjects), "subject"), quoted_list(subjects)));
  return warnings;
}

}  // namespace tenon
