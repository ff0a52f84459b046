// The reports of predictions and scores.
#pragma once

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"
#include "predict/settings.hpp"
#include "report/report.hpp"

namespace tenon {

// Each computes what it reports, at the quantiles of `options`.
Report prediction_report(const Fit& fit, PredictionSettings settings, const ReportOptions& options,
                         const Progress& progress = {});
Report population_report(const Fit& fit, PredictionSettings settings, const ReportOptions& options,
                         const Progress& progress = {});
Report score_report(const Fit& fit, const PredictionSettings& settings,
                    const ReportOptions& options, const Progress& progress = {});

}  // namespace tenon
