// All that one fit says of one quantity, with the Monte Carlo error of each statistic.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "posterior/diagnostics.hpp"
#include "posterior/summary.hpp"

namespace tenon {

// It rests on a marginal, on chains of draws, or on a row of bare summaries. What these cannot give
// is NaN, as is every MCSE of a fit without chains. The fit and the quantity must outlive it.
class Estimate {
 public:
  Estimate(const Fit& fit, const Quantity& quantity);
  Estimate(const Estimate&) = delete;
  Estimate& operator=(const Estimate&) = delete;

  Summary summary(std::span<const double> probabilities) const;
  double quantile(double probability) const;
  double cdf(double x) const;

  // Whether it has a density, so that cdf(quantile(p)) is p.
  bool is_continuous() const;
  // Whether it takes at most two values, so that its mean says all that there is to say.
  bool is_binary() const;

  double mcse_sd() const;
  double mcse_quantile(double probability) const;
  double mcse_probability(double threshold) const;

 private:
  bool is_stuck(const Summary& summary) const;

  const Fit& fit_;
  const Quantity& quantity_;
  const GivenSummary* given_ = nullptr;
  // With chains, only where the draws are not its values: those of an indicator are probabilities.
  std::unique_ptr<Distribution> distribution_;
  std::vector<double> draws_;
  std::optional<ChainDiagnostics> chains_;
};

}  // namespace tenon
