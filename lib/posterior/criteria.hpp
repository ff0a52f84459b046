// DIC, WAIC and leave-one-out cross-validation, unit by unit; units.hpp says what a unit is.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

// An elpd is an expected log predictive density, and its p the effective number of parameters that
// was taken off the fit to the data. The information criteria are -2 times the sums of elpds.
struct UnitCriteria {
  double elpd_loo, p_loo, pareto_k;
  double elpd_waic, p_waic;
  double elpd_dic, p_dic;
};

// From a unit's log likelihood at each draw, and at the posterior mean. Weights, if the draws
// have them, have mean 1.
UnitCriteria unit_criteria(std::span<const double> log_likelihood, double at_mean,
                           std::span<const double> weights = {});

struct Criteria {
  std::vector<UnitCriteria> units;
  size_t draws = 0;
  double threshold = 0;                              // above which a Pareto k is too high
  int unreliable = 0;                                // units whose k is
  std::vector<std::string> integrated, conditioned;  // grouping factors
  std::vector<std::string> warnings;
};

// `purpose` starts the message, as in "Comparing models".
void require_data(const Fit& fit, std::string_view purpose);

// The fit must have its data.
Criteria model_criteria(const Fit& fit, int threads, const Progress& progress);

// A sum over units, with the standard error that their spread gives it.
struct UnitSum {
  double estimate;
  double se;
};
UnitSum sum_over_units(std::span<const double> terms);

}  // namespace tenon
