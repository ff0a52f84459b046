// Plain statistics of equally weighted draws.
#pragma once

#include <span>

namespace tenon {

double mean_of(std::span<const double> values);
double sd_of(std::span<const double> values);

// Quantiles are of R's type 7.
double quantile_of_sorted(std::span<const double> sorted, double probability);
// Reorders the values, in linear time.
double select_quantile(std::span<double> values, double probability);

}  // namespace tenon
