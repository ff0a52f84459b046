// Summarises what is close to normal by its first four moments. The Cornish-Fisher expansion turns
// those into quantiles, sooner and with less error than sorting the draws does.
#pragma once

#include <span>
#include <vector>

#include "predict/curve_values.hpp"
#include "predict/drawn_sheet.hpp"
#include "predict/hazard_kernels.hpp"

namespace tenon {

// Each method returns false, with its results unfinished, where sorting would be the better.
class MomentSummariser {
 public:
  MomentSummariser(const Structure& structure, std::span<const double> probabilities, int draws);

  // A linear curve's rows are combinations of a few of them: two, for a straight line. The joint
  // moments of those give every row's.
  bool summarise(const LinearRows& rows, const InputTable& table, CurveValues& values) const;
  // Survival, whose quantiles are from the moments of the log cumulative hazard.
  bool summarise(FloatHazard hazard, std::span<double> row) const;

 private:
  int draws_;
  bool suits_;
  std::vector<double> scores_;  // the normal quantiles of the probabilities
};

}  // namespace tenon
