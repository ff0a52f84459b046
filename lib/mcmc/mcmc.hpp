// Exact sampling with NUTS.
#pragma once

#include <memory>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

// With a goal in `options.until` it samples on, and the fit's options say how many draws it has.
Fit fit_mcmc(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress);

// The fit with `draws` more in each chain, and then as many as `until` takes. They are exactly
// those that one longer run would have made.
Fit extend_mcmc(const Fit& fit, int draws, const Precision& until, int threads,
                const Progress& progress);

}  // namespace tenon
