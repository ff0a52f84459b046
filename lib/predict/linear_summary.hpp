// Summarises a curve that is linear in its inputs, without visiting every draw at every time.
//
// Its rows are combinations of a few of them: two, for a straight line. The joint moments of those,
// to the fourth, give every row's mean, sd, skewness and kurtosis. Where all rows are close to
// normal, the Cornish-Fisher expansion turns these into quantiles, with less error than sorting the
// draws leaves.
#pragma once

#include <span>

#include "predict/curve_values.hpp"
#include "predict/drawn_sheet.hpp"

namespace tenon {

class LinearSummariser {
 public:
  LinearSummariser(std::span<const double> probabilities, int draws);

  // False, with the values left unfinished, where it would be slower or less accurate than sorting.
  bool summarise(const LinearRows& rows, const InputTable& table, CurveValues& values) const;

 private:
  int draws_;
  bool suits_;
  std::vector<double> scores_;  // the normal quantiles of the probabilities
};

}  // namespace tenon
