// One subject's curves, with its effects updated by its evidence.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "predict/effect_sampler.hpp"
#include "predict/evidence.hpp"
#include "predict/forecast.hpp"

namespace tenon {

// Its arguments must outlive it.
class SubjectPredictor {
 public:
  SubjectPredictor(const Fit& fit, const BoundCohort& cohort, std::span<const Curve> curves,
                   const PredictionSettings& settings, int usual_draws);

  int draws() const { return sample_.count(); }
  // May be called from many threads, for different subjects.
  void predict(int subject, const Landmark& landmark, const CurveTimes& times,
               const CurveVisitor& visit);
  // Runs the tasks on the settings' threads.
  void for_each(int count, const Progress& progress, const std::function<void(int)>& task) const;
  // Those of the data, and of the subjects predicted so far.
  std::vector<std::string> warnings() const;

 private:
  const BoundCohort& cohort_;
  std::span<const Curve> curves_;
  const PredictionSettings& settings_;
  ParameterSample sample_;
  EffectSampler sampler_;
  std::vector<char> unsettled_;  // per subject
};

}  // namespace tenon
