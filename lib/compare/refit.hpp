// Fitting a fit's model again: with more effort, or under other priors.
#pragma once

#include <memory>
#include <string_view>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

// By the options' method, and timed.
std::shared_ptr<const Fit> run_fit(const std::shared_ptr<const Model>& model,
                                   const FitOptions& options, const Progress& progress);

// INLA at a third of the tolerance; or new chains, four times as long after twice the warm-up. A
// fit from elsewhere is returned as it is.
std::shared_ptr<const Fit> with_more_effort(const std::shared_ptr<const Fit>& fit,
                                            const Progress& progress);

// The fit's model under `KEY = PRIOR` pairs, or `default_priors = PRESET`. A key displaces all of
// the model file's that it covers, on either scale. The likelihood and the parameters stay as they
// are. Refuses priors that change nothing.
std::shared_ptr<const Model> with_priors(const Fit& fit, std::string_view priors);

}  // namespace tenon
