// An accelerated failure time family's cumulative hazard since a landmark, at all the draws. It is
// the noise's at (log t - eta) / sigma, which is a straight line in log time, so any time costs one
// pass in single precision.
#pragma once

#include "predict/drawn_sheet.hpp"
#include "predict/hazard_kernels.hpp"

namespace tenon {

// For one thread.
class AcceleratedHazard {
 public:
  // Whether the family is such, and the subject's covariates never change.
  static bool applies(const BoundCohort& cohort, int outcome, int subject);
  // Whether floats can tell the hazard at this time from that at the landmark.
  static bool resolves(double landmark, double time) { return time > landmark * (1 + 1e-4); }

  AcceleratedHazard(const BoundCohort& cohort, int outcome, int subject, double landmark,
                    SubjectInputs& inputs);

  void start(const InputTable& table);
  // It lasts until the next call.
  FloatHazard until(double time);

 private:
  // The line's value at the origin, its slope, and the hazards up to the landmark and since.
  enum Row { kLevel, kSlope, kBefore, kSince, kRows };

  float* row(Row which) { return floats_in(values_) + which * stride_; }

  bool normal_;
  double landmark_;
  double origin_;  // of log time
  int draws_;
  size_t stride_;
  std::vector<DrawnSheet> sheets_;  // eta and log sigma
  PerDraw values_;
};

}  // namespace tenon
