// Gaussian rows reduced to what their likelihood depends on.
//
// Rotating a subject's rows by the Q of its effects' design Z = QR leaves the likelihood unchanged.
// Only the first rotated rows, one per effect, then involve the subject's effects; all subjects'
// other rows add up to one quadratic form in the coefficients.
#pragma once

#include <span>

#include "family/sheet.hpp"
#include "laplace/blocks.hpp"

namespace tenon {

bool can_compress(const GaussianSheet& sheet);

// Returns the rows that stay with their subjects, and fills `pooled` with the rest.
GaussianSheet compress(const GaussianSheet& sheet, int subjects,
                       std::span<const double> coefficients, int threads, PooledRows& pooled);

// The pooled sum of squares. Adds `scale` times its gradient to `gradient`.
double pooled_squares(const PooledRows& pooled, std::span<const double> coefficients, double scale,
                      std::span<double> gradient);

}  // namespace tenon
