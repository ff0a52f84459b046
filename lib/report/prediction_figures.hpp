// The figures of predictions and scores.
#pragma once

#include <span>

#include "predict/score.hpp"
#include "report/plot/figure.hpp"

namespace tenon {

// Lines are posterior means, and bands run between the outermost of the quantiles.
Figure subjects_figure(std::span<const PredictedCurve> curves,
                       std::span<const double> probabilities);
Figure arms_figure(std::span<const PredictedCurve> curves, std::span<const double> probabilities);
Figure differences_figure(std::span<const PredictedCurve> curves,
                          std::span<const double> probabilities);
Figure measures_figure(std::span<const ArmMeasure> measures, std::span<const double> probabilities);
Figure calibration_figure(const Scores& scores);

}  // namespace tenon
