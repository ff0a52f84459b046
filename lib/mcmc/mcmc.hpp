// Exact sampling with NUTS.
#pragma once

#include <memory>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

Fit fit_mcmc(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress);

}  // namespace tenon
