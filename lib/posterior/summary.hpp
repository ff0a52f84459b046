// What a table of parameters shows of each.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "posterior/quantity.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {

struct Summary {
  std::string name{};
  double mean = kUndefined;
  double sd = kUndefined;
  std::vector<double> quantiles{};
  double mode = kUndefined;        // where the fit has marginals
  double inla_error = kUndefined;  // INLA's own estimate, in posterior sds; of a parameter only

  // Where the fit is its draws.
  double mcse_mean = kUndefined;
  double ess_bulk = kUndefined;
  double ess_tail = kUndefined;
  double rhat = kUndefined;
  bool stuck = false;  // a free parameter with a chain that is too short or too still to be judged

  double least_ess() const { return std::fmin(ess_bulk, ess_tail); }
};

// "q2.5" for 0.025.
std::string quantile_name(double probability);

// Whether summaries come from chains of draws, and so carry diagnostics.
inline bool is_sampled(const Fit& fit) { return fit.marginals.empty(); }

std::vector<Summary> summarise(const Fit& fit, std::span<const Quantity> quantities,
                               std::span<const double> probabilities);

// How many of the fit's threads are worth starting for so many summaries.
int threads_for_summaries(const Fit& fit, size_t count);

// The mean, sd and quantiles alone. Reorders the draws.
Summary summarise_sample(std::span<double> draws, std::span<const double> probabilities);

}  // namespace tenon
