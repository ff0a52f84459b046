// How well predictions made at a landmark foretell the events in (landmark, horizon].
#pragma once

#include <string>
#include <vector>

#include "predict/accuracy.hpp"
#include "predict/prediction.hpp"

namespace tenon {

struct OutcomeScore {
  std::string outcome;
  Accuracy accuracy;
  std::vector<std::string> subjects;  // those at risk at the landmark
  std::vector<ScoredSubject> scored;  // in the same order
};

struct Scores {
  double landmark = 0;
  double horizon = 0;
  std::vector<OutcomeScore> outcomes;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

// The settings must have `from` and `horizon`.
Scores score(const Fit& fit, const PredictionSettings& settings, const Progress& progress = {});

}  // namespace tenon
