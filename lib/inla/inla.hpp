// Integrated nested Laplace approximation.
#pragma once

#include <memory>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

Fit fit_inla(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress);

}  // namespace tenon
