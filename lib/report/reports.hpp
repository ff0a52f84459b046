// The reports that there are. Each shares ownership of what its parts need.
#pragma once

#include <memory>

#include "compare/comparison.hpp"
#include "report/report.hpp"

namespace tenon {

Report model_report(const Model& model, const ReportOptions& options);
Report fit_report(const std::shared_ptr<const Fit>& fit, const ReportOptions& options);
Report comparison_report(const Comparison& comparison, const ReportOptions& options);

// Whether a report with these options reads the draws of subjects' effects. It also refuses a bad
// quantity, before any time goes into fitting.
bool needs_effects(const Model& model, const ReportOptions& options);

}  // namespace tenon
