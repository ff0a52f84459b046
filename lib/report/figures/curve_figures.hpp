// Figures of a model's predictions over its data. The fit must have its model.
#pragma once

#include "predict/prediction.hpp"
#include "report/figures/bands.hpp"

namespace tenon {

// The predictions' quantiles are those of kBandProbabilities.
Figure survival_figure(const Fit& fit, const Series& series,
                       const PopulationPredictions& population);
// Without predictions, the fitted rows alone.
Figure trajectory_figure(const Fit& fit, const Series& series,
                         std::span<const PredictedCurve> population);
// A few subjects by name, with their own responses.
Figure subject_figure(const Fit& fit, const Series& series);

Band band_of(const PredictedCurve& curve);
// The basket that a population's curve is of, or -1.
int basket_of(const Model& model, const PredictedCurve& curve);

}  // namespace tenon
