#include "posterior/summary.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/parallel.hpp"
#include "posterior/diagnostics.hpp"

namespace tenon {
namespace {

// Fewer summaries than this are done before a thread has started.
constexpr int kSummariesPerThread = 16;

Summary describe(const Distribution& distribution, std::span<const double> probabilities) {
  Summary summary{.mean = distribution.mean(), .sd = distribution.sd()};
  for (const double p : probabilities) summary.quantiles.push_back(distribution.quantile(p));
  return summary;
}

Summary summarise_marginal(const Fit& fit, const Quantity& quantity,
                           std::span<const double> probabilities) {
  const std::unique_ptr<Distribution> distribution = quantity.distribution(fit);
  Summary summary = describe(*distribution, probabilities);
  summary.mode = distribution->mode();
  return summary;
}

Summary summarise_draws(const Fit& fit, const Quantity& quantity,
                        std::span<const double> probabilities) {
  if (quantity.is_fixed(fit)) return describe(*quantity.distribution(fit), probabilities);
  ChainSummary chains =
      summarise_chains(quantity.draws(fit), fit.draws().values.chains(), probabilities);
  Summary summary =
      quantity.is_indicator(fit)
          ? describe(*quantity.distribution(fit), probabilities)
          : Summary{.mean = chains.mean, .sd = chains.sd, .quantiles = std::move(chains.quantiles)};
  summary.mcse_mean = chains.mcse_mean;
  summary.ess_bulk = chains.ess_bulk;
  summary.ess_tail = chains.ess_tail;
  summary.rhat = chains.rhat;
  // An indicator's probability, or an expression such as x > 0, may rightly never change.
  summary.stuck = quantity.is_plain() && !quantity.is_indicator(fit) &&
                  std::isnan(chains.rhat + chains.ess_bulk);
  return summary;
}

}  // namespace

std::vector<Summary> summarise(const Fit& fit, std::span<const Quantity> quantities,
                               std::span<const double> probabilities) {
  const auto count = static_cast<int>(quantities.size());
  const auto summarise_one = is_sampled(fit) ? summarise_draws : summarise_marginal;
  const int threads =
      std::min(resolve_threads(fit.options.threads), 1 + count / kSummariesPerThread);
  std::vector<Summary> summaries(count);
  parallel_for(count, threads, [&](int k, int /*thread*/) {
    summaries[k] = summarise_one(fit, quantities[k], probabilities);
    summaries[k].name = quantities[k].name();
  });
  return summaries;
}

Summary summarise_sample(std::span<double> draws, std::span<const double> probabilities) {
  Summary summary{.mean = mean_of(draws), .sd = sd_of(draws)};
  for (const double p : probabilities) summary.quantiles.push_back(select_quantile(draws, p));
  return summary;
}

}  // namespace tenon
