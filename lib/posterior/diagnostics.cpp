#include "posterior/diagnostics.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <utility>

#include "numeric/autocovariance.hpp"
#include "numeric/error.hpp"
#include "numeric/normal.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

constexpr int kSimpleEssLags = 100;

size_t chain_length(std::span<const double> draws, int chains) {
  if (chains < 1 || draws.size() % chains != 0) {
    throw Error(Status::invalid_argument, "diagnostics need one or more chains of equal length");
  }
  return draws.size() / chains;
}

double square(double x) { return x * x; }

struct Variances {
  double within;  // the chains' mean variance
  double total;   // an estimate of the posterior's, too large while the chains disagree
};

Variances variances_of(Autocovariance& chains) {
  const double n = static_cast<double>(chains.length());
  const double spread = chains.at(0);
  return {spread * n / (n - 1), spread + variance_of(chains.means(), mean_of(chains.means()))};
}

double rhat_of(Autocovariance chains) {
  const Variances variances = variances_of(chains);
  return std::sqrt(variances.total / variances.within);
}

// Geyer's initial monotone sequence: autocorrelations are summed in pairs while those are positive,
// each pair held to the one before. Adding the next even lag steadies antithetic chains.
double effective_size(Autocovariance chains) {
  const Variances variances = variances_of(chains);
  if (chains.length() < 3 || !(variances.total > 0)) return kUndefined;
  const auto correlation = [&](size_t lag) {
    return 1 - (variances.within - chains.at(lag)) / variances.total;
  };
  size_t lag = 0;
  double even = 1, pair = even + correlation(1), ceiling = pair, sum = 0;
  while (lag + 5 < chains.length() && pair > 0) {
    ceiling = std::min(ceiling, pair);
    sum += ceiling;
    lag += 2;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  // Where no pair can be summed, the posterior package counts half of the draws.
  const double time = lag == 0 ? 2 : 2 * sum - 1 + (pair >= 0 || even > 0 ? even : 0);
  const double count = static_cast<double>(chains.length() * chains.means().size());
  return count / std::max(time, 1 / std::log10(count));
}

// The distances from the median, ascending: a merge of the two halves, from the outside in.
std::vector<IndexedValue> fold(std::span<const IndexedValue> sorted) {
  const size_t n = sorted.size();
  const double median = (sorted[(n - 1) / 2].value + sorted[n / 2].value) / 2;
  std::vector<IndexedValue> folded(n);
  for (size_t low = 0, high = n - 1, k = n; k-- > 0;) {
    const size_t from_low = median - sorted[low].value > sorted[high].value - median;
    const IndexedValue& farthest = sorted[high - from_low * (high - low)];
    folded[k] = {std::abs(farthest.value - median), farthest.index};
    low += from_low;
    high -= 1 - from_low;
  }
  return folded;
}

// Blom's (rank - 3/8) / (n + 1/4) for each place in an ascending list; ties share their mean rank.
// MCMC repeats draws often and at random, so the runs are found without branching.
std::vector<double> rank_probabilities(std::span<const IndexedValue> ascending) {
  const int64_t n = std::ssize(ascending);
  std::vector<double> result(n);
  for (int64_t k = 1, first = 0; k < n; ++k) {
    first = std::max(first, k * (ascending[k].value != ascending[k - 1].value));
    result[k] = static_cast<double>(first);
  }
  const double scale = 1 / (static_cast<double>(n) + 0.25);
  for (int64_t k = n - 1, last = k; k >= 0; --k) {
    const bool starts_run = result[k] == static_cast<double>(k);
    result[k] = (0.5 * (result[k] + static_cast<double>(last)) + 0.625) * scale;
    last -= starts_run * (last - k + 1);
  }
  return result;
}

std::vector<double> autocorrelations_of_chain(std::span<const double> chain, size_t lags) {
  Autocovariance covariance({chain.begin(), chain.end()}, 1);
  const double variance = covariance.at(0);
  std::vector<double> result(lags);
  for (size_t lag = 0; lag < lags; ++lag) result[lag] = covariance.at(lag) / variance;
  return result;
}

}  // namespace

ChainDiagnostics::ChainDiagnostics(std::span<const double> draws, int chains)
    : draws_(draws),
      chains_(chains),
      length_(chain_length(draws, chains)),
      mean_(mean_of(draws)),
      sd_(std::sqrt(variance_of(draws, mean_))) {
  if (std::any_of(draws.begin(), draws.end(), [](double x) { return std::isnan(x); })) return;
  sorted_ = sort_with_indices(draws);
  defined_ = length_ >= 4 && std::isfinite(sd_) && sorted_.front().value < sorted_.back().value;
  if (defined_) scores_ = normal_scores(sorted_);
}

// Halves the chains, which leaves out the middle of an odd length.
std::vector<double> ChainDiagnostics::split(std::vector<double> values) const {
  if (length_ % 2 == 0) return values;
  size_t kept = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i % length_ != length_ / 2) values[kept++] = values[i];
  }
  values.resize(kept);
  return values;
}

std::vector<double> ChainDiagnostics::normal_scores(std::span<const IndexedValue> ascending) const {
  std::vector<IndexedValue> kept;
  if (length_ % 2 != 0) {
    std::copy_if(ascending.begin(), ascending.end(), std::back_inserter(kept),
                 [this](IndexedValue draw) { return draw.index % length_ != length_ / 2; });
    ascending = kept;
  }
  std::vector<double> by_rank = rank_probabilities(ascending);
  normal_quantiles(by_rank);
  std::vector<double> scores(draws_.size());
  for (size_t k = 0; k < ascending.size(); ++k) scores[ascending[k].index] = by_rank[k];
  return split(std::move(scores));
}

double ChainDiagnostics::quantile(double p) const {
  if (sorted_.empty() || !(p >= 0 && p <= 1)) return kUndefined;
  const double rank = 1 + static_cast<double>(sorted_.size() - 1) * p;
  const double part = rank - std::floor(rank);
  const double below = sorted_[static_cast<size_t>(rank) - 1].value;
  const double above = sorted_[static_cast<size_t>(std::ceil(rank)) - 1].value;
  return below == above ? below : (1 - part) * below + part * above;
}

double ChainDiagnostics::cdf(double x) const {
  if (sorted_.empty()) return kUndefined;
  const auto above = std::partition_point(sorted_.begin(), sorted_.end(),
                                          [x](IndexedValue draw) { return draw.value <= x; });
  return static_cast<double>(above - sorted_.begin()) / static_cast<double>(sorted_.size());
}

double ChainDiagnostics::rhat() const {
  if (!defined_) return kUndefined;
  const double bulk = rhat_of({scores_, 2 * chains_});
  const double tail = rhat_of({normal_scores(fold(sorted_)), 2 * chains_});
  return std::isnan(tail) ? tail : std::max(bulk, tail);
}

template <class Function>
double ChainDiagnostics::ess_of(Function f) const {
  if (!defined_) return kUndefined;
  std::vector<double> values(draws_.size());
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i) values[i] = f(draws_[i]);
  return effective_size({split(std::move(values)), 2 * chains_});
}

double ChainDiagnostics::ess_below(double threshold) const {
  return ess_of([threshold](double x) { return x <= threshold ? 1.0 : 0.0; });
}

double ChainDiagnostics::ess_bulk() const {
  return defined_ ? effective_size({scores_, 2 * chains_}) : kUndefined;
}

double ChainDiagnostics::ess_tail() const {
  const double lower = ess_quantile(0.05), upper = ess_quantile(0.95);
  return std::isnan(upper) ? upper : std::min(lower, upper);
}

double ChainDiagnostics::ess_mean() const {
  return ess_of([](double x) { return x; });
}

double ChainDiagnostics::ess_quantile(double p) const {
  // Every draw is at most the largest, so the one before it stands in.
  return ess_below(quantile(p == 1 ? 1 - 0.5 / static_cast<double>(draws_.size()) : p));
}

double ChainDiagnostics::mcse_mean() const { return sd_ / std::sqrt(ess_mean()); }

// The delta method, from the error of the mean squared deviation.
double ChainDiagnostics::mcse_sd() const {
  const auto squared = [mean = mean_](double x) { return square(x - mean); };
  const double variance = mean_of(draws_, squared);
  const double spread = mean_of(draws_, [&](double x) { return square(squared(x) - variance); });
  return std::sqrt(spread / ess_of(squared) / variance) / 2;
}

// Half the distance between the order statistics that are one standard error to either side.
double ChainDiagnostics::mcse_quantile(double p) const {
  const double ess = ess_quantile(p);
  if (std::isnan(ess)) return ess;
  const double n = static_cast<double>(sorted_.size());
  const auto rank = [&](double level) {
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return n * boost::math::ibeta_inv(ess * p + 1, ess * (1 - p) + 1, level, Policy());
  };
  const auto value = [&](double r) {
    return sorted_[static_cast<size_t>(std::clamp(r, 1.0, n)) - 1].value;
  };
  return (value(std::ceil(rank(0.8413447))) - value(std::floor(rank(0.1586553)))) / 2;
}

double ChainDiagnostics::mcse_probability(double threshold) const {
  const double n = static_cast<double>(draws_.size());
  const double p = cdf(threshold);
  if (p == 0 || p == 1) return kUndefined;
  return std::sqrt(p * (1 - p) * n / (n - 1) / ess_below(threshold));
}

std::vector<double> autocorrelations(std::span<const double> draws, int chains, int max_lag) {
  const size_t length = chain_length(draws, chains);
  std::vector<double> mean(std::min(length, static_cast<size_t>(std::max(max_lag, 0)) + 1));
  for (size_t start = 0; start < draws.size(); start += length) {
    const auto chain = autocorrelations_of_chain(draws.subspan(start, length), mean.size());
    for (size_t lag = 0; lag < mean.size(); ++lag) mean[lag] += chain[lag] / chains;
  }
  return mean;
}

double simple_ess(std::span<const double> draws, int chains) {
  const size_t length = chain_length(draws, chains);
  if (length < 2) return kUndefined;
  double ess = 0;
  for (size_t start = 0; start < draws.size(); start += length) {
    const auto rho = autocorrelations(draws.subspan(start, length), 1, kSimpleEssLags);
    double time = 1;
    for (size_t lag = 1; lag < rho.size(); ++lag) time += 2 * std::max(rho[lag], 0.0);
    ess += static_cast<double>(length) / time;
  }
  return ess;
}

std::vector<double> running_means(std::span<const double> chain) {
  std::vector<double> means(chain.size());
  double mean = 0;
  for (size_t t = 0; t < chain.size(); ++t) {
    means[t] = mean += (chain[t] - mean) / static_cast<double>(t + 1);
  }
  return means;
}

double energy_fraction(std::span<const double> energy) {
  if (energy.size() < 2) return kUndefined;
  double changes = 0;
  for (size_t t = 1; t < energy.size(); ++t) changes += square(energy[t] - energy[t - 1]);
  return changes / (static_cast<double>(energy.size() - 1) * variance_of(energy, mean_of(energy)));
}

}  // namespace tenon
