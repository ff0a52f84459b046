// The accuracy of predicted risks of an event by a horizon, weighted for censoring.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "posterior/sample_statistics.hpp"

namespace tenon {

// One who was at risk at the landmark.
struct ScoredSubject {
  enum class End { censored, event, competing };

  double risk;
  double time;  // of the first event, or of censoring
  End end;
};

// With a standard error and a 95% interval, from resampling the subjects.
struct ScoreEstimate {
  double value = kUndefined;
  double se = kUndefined;
  double lower = kUndefined;
  double upper = kUndefined;
};

struct CalibrationGroup {
  int subjects;
  double predicted;  // their mean risk
  ScoreEstimate observed;
};

struct Accuracy {
  // By the horizon.
  int events = 0;
  int competing = 0;
  int censored = 0;

  ScoreEstimate auc;
  ScoreEstimate brier;
  ScoreEstimate null_brier;  // of giving everybody the observed risk
  ScoreEstimate observed_over_expected;
  std::vector<CalibrationGroup> calibration;  // by rising risk
};

// `groups` is the most that the calibration has: equal risks stay together.
Accuracy measure_accuracy(std::span<const ScoredSubject> subjects, double horizon, int groups,
                          uint64_t seed, int threads = 1);

}  // namespace tenon
