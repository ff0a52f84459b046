// What a table of parameters shows of each.
#pragma once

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
  double mode = kUndefined;  // where the fit has marginals

  // Where the fit is its draws.
  double mcse_mean = kUndefined;
  double ess_bulk = kUndefined;
  double ess_tail = kUndefined;
  double rhat = kUndefined;
  bool stuck = false;  // a free parameter whose chains are too short or too still to be judged
};

// Whether summaries come from chains of draws, and so carry diagnostics.
inline bool is_sampled(const Fit& fit) { return fit.marginals.empty(); }

std::vector<Summary> summarise(const Fit& fit, std::span<const Quantity> quantities,
                               std::span<const double> probabilities);

// The mean, sd and quantiles alone. Reorders the draws.
Summary summarise_sample(std::span<double> draws, std::span<const double> probabilities);

}  // namespace tenon
