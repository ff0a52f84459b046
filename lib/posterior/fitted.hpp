// The posterior of each longitudinal row's linear predictors and mean, given its own random
// effects.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "posterior/drawn_values.hpp"
#include "posterior/summary.hpp"

namespace tenon {

struct Fitted {
  std::string outcome;
  int32_t row;  // a file's line, or a table's row, from 1
  // Named "predictor", "zero_predictor", "sigma_predictor", "mean" (zeros included; of one trial)
  // or, where zeros have a predictor, "conditional_mean".
  Summary summary;
};

// By outcome, kind and row. The fit must have its model.
std::vector<Fitted> fitted_values(const Fit& fit, std::span<const double> probabilities);

// The "mean" of some of an outcome's rows, averaged over draws that have the subjects' effects.
std::vector<double> fitted_means(const Model& model, size_t outcome, std::span<const int32_t> rows,
                                 std::span<const DrawnValues> draws);

}  // namespace tenon
