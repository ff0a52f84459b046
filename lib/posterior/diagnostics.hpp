// How far Markov chains can be trusted, as defined by Vehtari, Gelman, Simpson, Carpenter and
// Buerkner (2021) and computed by R's posterior package.
//
// Draws are those of one variable, chain after chain, in chains of equal length. A result that is
// undefined is NaN: for draws that are constant, not all finite, or too few.
#pragma once

#include <span>
#include <vector>

#include "numeric/sort.hpp"

namespace tenon {

// Sorts the draws once and computes the rest on request. The draws must outlive it.
class ChainDiagnostics {
 public:
  ChainDiagnostics(std::span<const double> draws, int chains);

  double mean() const { return mean_; }
  double sd() const { return sd_; }
  double quantile(double p) const;  // R's type 7
  double cdf(double x) const;

  // The larger of the rank-normalised split R-hats of the draws and of their distances from the
  // median.
  double rhat() const;
  double ess_bulk() const;
  double ess_tail() const;  // the smaller of those of the 5% and 95% quantiles
  double ess_mean() const;
  double ess_quantile(double p) const;

  double mcse_mean() const;
  double mcse_sd() const;
  double mcse_quantile(double p) const;
  double mcse_probability(double threshold) const;  // of P(x <= threshold), or of its complement

 private:
  template <class Function>
  double ess_of(Function f) const;
  double ess_below(double threshold) const;
  std::vector<double> split(std::vector<double> values) const;
  std::vector<double> normal_scores(std::span<const IndexedValue> ascending) const;

  std::span<const double> draws_;
  size_t chains_;
  size_t length_;  // of one chain
  double mean_;
  double sd_;
  bool defined_ = false;              // the draws are finite, vary, and are enough to split
  std::vector<IndexedValue> sorted_;  // empty if a draw is NaN
  std::vector<double> scores_;        // the normal scores of the ranks, in split chains
};

// Each chain's autocorrelations at lags 0 to max_lag (or its length less one), averaged over
// chains.
std::vector<double> autocorrelations(std::span<const double> draws, int chains, int max_lag);

// n / (1 + 2 * the sum of the positive autocorrelations up to lag 100), summed over chains.
double simple_ess(std::span<const double> draws, int chains);

// The mean of one chain's first draw, of its first two, and so on.
std::vector<double> running_means(std::span<const double> chain);

// Betancourt's energy fraction of missing information: one chain's squared changes of energy over
// its squared deviations.
double energy_fraction(std::span<const double> energy);

}  // namespace tenon
