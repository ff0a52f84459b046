// The reports that there are. Each shares ownership of what its parts need.
#pragma once

#include <memory>
#include <span>

#include "compare/comparison.hpp"
#include "report/report.hpp"

namespace tenon {

Report model_report(const Model& model, const ReportOptions& options);
Report fit_report(const std::shared_ptr<const Fit>& fit, const ReportOptions& options);
Report comparison_report(const Comparison& comparison, const ReportOptions& options);
// A fit's report, with the parts on its chains shown.
Report diagnosis_report(const std::shared_ptr<const Fit>& fit, const ReportOptions& options);

// Fits by MCMC once for each seed, and tabulates the spread of the means.
Report seeds_report(const std::shared_ptr<const Model>& model, const FitOptions& fitting,
                    std::span<const uint64_t> seeds, const ReportOptions& options,
                    const Progress& progress);

// Fits again under each alternative (see with_priors), and tabulates the shifts.
Report sensitivity_report(const std::shared_ptr<const Fit>& fit,
                          std::span<const std::string> alternatives, const ReportOptions& options,
                          const Progress& progress);

// Whether a report with these options reads the draws of subjects' effects. It also refuses a bad
// quantity, before any time goes into fitting.
bool needs_effects(const Model& model, const ReportOptions& options);

}  // namespace tenon
