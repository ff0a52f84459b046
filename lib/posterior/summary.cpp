#include "posterior/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "numeric/parallel.hpp"
#include "numeric/selection.hpp"
#include "posterior/estimate.hpp"

namespace tenon {
namespace {

// Fewer summaries than this are done before a thread has started.
constexpr int kSummariesPerThread = 16;

}  // namespace

std::string quantile_name(double probability) { return fmt::format("q{:.12g}", 100 * probability); }

int threads_for_summaries(const Fit& fit, size_t count) {
  return std::min(resolve_threads(fit.options.threads),
                  1 + static_cast<int>(count / kSummariesPerThread));
}

std::vector<Summary> summarise(const Fit& fit, std::span<const Quantity> quantities,
                               std::span<const double> probabilities) {
  const auto count = static_cast<int>(quantities.size());
  std::vector<Summary> summaries(count);
  parallel_for(count, threads_for_summaries(fit, count), [&](int k, int /*thread*/) {
    summaries[k] = Estimate(fit, quantities[k]).summary(probabilities);
  });
  return summaries;
}

Summary summarise_sample(std::span<double> draws, std::span<const double> probabilities) {
  Summary summary{.mean = mean_of(draws)};
  summary.sd = std::sqrt(variance_of(draws, summary.mean));
  std::vector<size_t> places;
  for (const double p : probabilities)
    std::ranges::copy(quantile_places(draws.size(), p), std::back_inserter(places));
  settle_places(draws, std::move(places));
  for (const double p : probabilities) summary.quantiles.push_back(quantile_of_sorted(draws, p));
  return summary;
}

}  // namespace tenon
