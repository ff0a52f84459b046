// Reports that help to choose a model. The fits must have their data.
#pragma once

#include <span>

#include "compare/model_choice.hpp"
#include "report/report.hpp"
#include "simulate/predictive_check.hpp"

namespace tenon {

// The criteria of one fit or more, and their differences. `threads` is as in FitOptions.
Report choice_report(std::span<const NamedFit> fits, int threads, const ReportOptions& options,
                     const Progress& progress);

// The data beside data sets drawn from the posterior.
Report predictive_check_report(const Fit& fit, const ReplicationOptions& replication,
                               const ReportOptions& options, const Progress& progress);

}  // namespace tenon
