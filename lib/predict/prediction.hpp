// Trajectories, survival and incidence: of single subjects, and averaged over populations.
#pragma once

#include <string>
#include <vector>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"
#include "posterior/summary.hpp"
#include "predict/curve_values.hpp"
#include "predict/settings.hpp"

namespace tenon {

enum class CurveKind { mean, survival, incidence };

inline const char* kind_name(CurveKind kind) {
  return kind == CurveKind::mean ? "mean" : kind == CurveKind::survival ? "survival" : "incidence";
}

struct PredictedCurve {
  std::string label;    // the subject, the arm ("all" if there are none), or "ARM - REFERENCE"
  std::string outcome;  // "death+transplant" for being free of all the competing events
  CurveKind kind;
  std::vector<double> times;  // NaN for an outcome without visit times
  CurveValues values{};
  double landmark = 0;
  // The responses that informed a subject's trajectory, if they are on its scale.
  std::vector<double> visit_times{};
  std::vector<double> visit_values{};
  std::string quantity{};  // what the values are of, as in "log(bili)" or "survival"
};

struct SubjectPredictions {
  std::vector<PredictedCurve> curves;  // by subject, then outcome
  int draws = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

SubjectPredictions predict_subjects(const Fit& fit, const PredictionSettings& settings,
                                    const Progress& progress = {});

// One number that sums up an arm's curve.
struct ArmMeasure {
  std::string arm;
  std::string outcome;
  std::string measure;  // "median", "rmst", or a curve's kind for its value at the horizon
  Summary value;
  std::vector<double> ranks{};  // the probability of being largest, second largest, ...
  std::vector<double> above{};  // that of exceeding each threshold, if they apply to this measure
};

struct ArmContrast {
  std::string arm;
  std::string other;
  std::string outcome;
  std::string measure;
  Summary difference;  // arm - other
  double larger;       // the probability that the arm's measure is
};

struct PopulationPredictions {
  std::string by;
  double horizon = 0;
  std::vector<PredictedCurve> curves;       // by arm, then outcome
  std::vector<PredictedCurve> differences;  // from the first arm
  std::vector<ArmMeasure> measures;
  std::vector<ArmContrast> contrasts;
  int subjects = 0;
  int draws = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

PopulationPredictions predict_population(const Fit& fit, const PredictionSettings& settings,
                                         const Progress& progress = {});

}  // namespace tenon
