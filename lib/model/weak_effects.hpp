// Warnings about random effects whose spread the data leave to the priors.
#pragma once

#include <optional>
#include <string>

#include "model/structure.hpp"

namespace tenon {

// Beside an intercept, a slope whose column lies far from 0 needs a correlation so near -1 that
// any usual prior overrules the data. `mean` and `sd` are the column's.
std::optional<std::string> distant_slope_warning(const Grouping& grouping, int effect, double mean,
                                                 double sd);

// For a main predictor whose levels of `grouping` have one row each. None if the family's noise is
// known well enough for the effects to be told from it, as a Poisson's is.
std::optional<std::string> single_rows_warning(const Structure& structure, int outcome,
                                               const Grouping& grouping);

}  // namespace tenon
