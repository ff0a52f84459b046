// How Markov chains behaved.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/sort.hpp"
#include "posterior/diagnostics.hpp"
#include "report/figures/shown.hpp"

namespace tenon {
namespace {

constexpr int kMostChains = 2 * kDistinctStyles;
constexpr size_t kBuckets = 120;  // of a series: about one for each pixel and a half
constexpr int kRankBins = 16;
constexpr int kMostLag = 20;
constexpr int kEnergyBins = 32;
constexpr size_t kMostDivergences = 200;  // marked in one panel

// One quantity's draws.
struct ChainDraws {
  std::vector<double> values;
  int chains;
  size_t length;

  int shown() const { return std::min(chains, kMostChains); }
  std::span<const double> of(int chain) const {
    return std::span(values).subspan(chain * length, length);
  }
};

Series chain_series(int chain) { return {fmt::format("chain {}", chain + 1), chain}; }

template <class Draw>
Figure chain_figure(const ShownFit& shown, RowList rows, std::string caption, Draw draw) {
  const Draws& shape = shown.fit->draws().values;
  if (shape.chains() > kMostChains) {
    caption += fmt::format(" At most {} of the {} chains are drawn.", kMostChains, shape.chains());
  }
  Figure figure{std::move(caption)};
  for (const int row : rows) {
    const ChainDraws draws{shown.quantities[row].draws(*shown.fit), shape.chains(),
                           static_cast<size_t>(shape.length())};
    if (!std::isfinite(mean_of(draws.values))) continue;
    draw(draws, figure.panels.emplace_back(Panel{shown.quantities[row].name()}));
  }
  return figure;
}

// The lowest and the highest of each bucket, in their order, so that no excursion is thinned away.
void add_trace(std::span<const double> chain, const Series& series, Panel& panel) {
  std::vector<double> x;
  std::vector<double> y;
  const size_t step = (chain.size() + kBuckets - 1) / kBuckets;
  for (size_t first = 0; first < chain.size(); first += step) {
    const auto bucket = chain.subspan(first, std::min(step, chain.size() - first));
    const auto [lowest, highest] = std::minmax_element(bucket.begin(), bucket.end());
    for (const auto draw : {std::min(lowest, highest), std::max(lowest, highest)}) {
      x.push_back(static_cast<double>(first + 1 + (draw - bucket.begin())));
      y.push_back(*draw);
    }
  }
  panel.trace(series, std::move(x), std::move(y));
}

void mark_divergences(const Fit& fit, const ChainDraws& draws, Panel& panel) {
  std::vector<double> x;
  std::vector<double> y;
  for (const size_t draw : divergent_draws(fit, kMostDivergences)) {
    x.push_back(static_cast<double>(draw % draws.length + 1));
    y.push_back(draws.values[draw]);
  }
  if (!x.empty()) panel.points({"divergence", kAlarmStyle}, std::move(x), std::move(y));
}

void draw_running_means(const ChainDraws& draws, Panel& panel) {
  const size_t step = (draws.length + kBuckets - 1) / kBuckets;
  for (int chain = 0; chain < draws.shown(); ++chain) {
    std::vector<double> sums(draws.length);
    std::partial_sum(draws.of(chain).begin(), draws.of(chain).end(), sums.begin());
    std::vector<double> x;
    std::vector<double> y;
    for (size_t i = (sums.size() - 1) % step; i < sums.size(); i += step) {
      x.push_back(static_cast<double>(i + 1));
      y.push_back(sums[i] / x.back());
    }
    panel.line(chain_series(chain), std::move(x), std::move(y));
  }
  const double mean = mean_of(draws.values);
  const double sd = sd_of(draws.values);
  panel.horizontal_rule(mean, {"mean of all", kGuideStyle});
  panel.x = {.from = 0, .whole_numbers = true};
  // The first few means are far off in any run, so only the later ones widen the axis.
  double reach = sd / 2;
  for (const Marks& marks : panel.marks) {
    for (size_t i = marks.y.size() / 4; i < marks.y.size(); ++i) {
      reach = std::max(reach, 1.1 * std::abs(marks.y[i] - mean));
    }
  }
  panel.y = {.from = mean - reach, .to = mean + reach};
}

// Counts as steps, with the last repeated to give it its width.
void add_counts(Series series, double from, double to, std::vector<double> counts, Panel& panel) {
  counts.push_back(counts.back());
  std::vector<double> edges = evenly_spaced(from, to, static_cast<int>(counts.size()));
  panel.steps(std::move(series), std::move(edges), std::move(counts));
}

void draw_ranks(const ChainDraws& draws, Panel& panel) {
  const std::vector<IndexedValue> sorted = sort_with_indices(draws.values);
  const size_t count = sorted.size();
  std::vector counts(draws.chains, std::vector<double>(kRankBins));
  const double weight = kRankBins / static_cast<double>(draws.length);
  // Tied draws share equally the bins that their ranks span.
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && sorted[end].value == sorted[first].value) ++end;
    const double from = static_cast<double>(first * kRankBins) / static_cast<double>(count);
    const double to = static_cast<double>(end * kRankBins) / static_cast<double>(count);
    for (int bin = static_cast<int>(from); bin < to; ++bin) {
      const double share = (std::min(to, bin + 1.0) - std::max<double>(from, bin)) / (to - from);
      for (size_t i = first; i < end; ++i) {
        counts[sorted[i].index / draws.length][bin] += weight * share;
      }
    }
  }
  // A count is hypergeometric, if the draws are independent.
  const double sd = std::sqrt(weight * (1 - 1.0 / kRankBins) * (1 - 1.0 / draws.chains));
  panel.ribbon({"95% range of independent draws", kGuideStyle}, {0, 1},
               std::vector(2, 1 - 1.96 * sd), std::vector(2, 1 + 1.96 * sd));
  double tallest = 2;
  for (int chain = 0; chain < draws.shown(); ++chain) {
    tallest = std::max(tallest, *std::max_element(counts[chain].begin(), counts[chain].end()));
    add_counts(chain_series(chain), 0, 1, std::move(counts[chain]), panel);
  }
  panel.x = {.from = 0, .to = 1};
  panel.y = {.from = 0, .to = tallest};
}

void draw_autocorrelations(const ChainDraws& draws, Panel& panel) {
  std::vector<double> values = autocorrelations(draws.values, draws.chains, kMostLag);
  const int lags = static_cast<int>(values.size());
  panel.y = {.from = std::fmin(-0.5, *std::min_element(values.begin(), values.end())), .to = 1};
  panel.bars({}, evenly_spaced(0, lags - 1, lags), std::move(values));
  panel.horizontal_rule(0);
  panel.x = {.whole_numbers = true};
}

// A density on (-reach, reach).
std::vector<double> histogram(std::span<const double> values, double centre, double reach) {
  std::vector<double> heights(kEnergyBins);
  const double width = 2 * reach / kEnergyBins;
  for (const double value : values) {
    const double bin = (value - centre + reach) / width;
    if (!(bin >= 0 && bin < kEnergyBins)) continue;
    heights[static_cast<int>(bin)] += 1 / (width * static_cast<double>(values.size()));
  }
  return heights;
}

}  // namespace

std::vector<size_t> divergent_draws(const Fit& fit, size_t at_most) {
  std::vector<size_t> all;
  for (size_t chain = 0; chain < fit.chains.size(); ++chain) {
    const std::vector<bool>& divergent = fit.chains[chain].divergent;
    for (size_t draw = 0; draw < divergent.size(); ++draw) {
      if (divergent[draw]) all.push_back(chain * divergent.size() + draw);
    }
  }
  std::vector<size_t> some(std::min(all.size(), at_most));
  for (size_t i = 0; i < some.size(); ++i) some[i] = all[i * all.size() / some.size()];
  return some;
}

Figure trace_figure(const ShownFit& shown, RowList rows) {
  return chain_figure(shown, rows,
                      "Draws after warm-up, in order. Chains that mix well make one level band. "
                      "Long chains are thinned to the lowest and highest of each short run.",
                      [&](const ChainDraws& draws, Panel& panel) {
                        for (int chain = 0; chain < draws.shown(); ++chain) {
                          add_trace(draws.of(chain), chain_series(chain), panel);
                        }
                        mark_divergences(*shown.fit, draws, panel);
                        panel.x = {.from = 0, .whole_numbers = true};
                      });
}

Figure running_mean_figure(const ShownFit& shown, RowList rows) {
  return chain_figure(shown, rows,
                      "Each chain's mean up to each draw. They should settle together. The upright "
                      "axis spans one posterior sd, or more if the chains stay apart.",
                      draw_running_means);
}

Figure rank_figure(const ShownFit& shown, RowList rows) {
  if (shown.fit->draws().values.chains() < 2) return {};
  return chain_figure(shown, rows,
                      "Where each chain's draws rank among those of all chains, from lowest (0) to "
                      "highest (1). Chains that explore the same posterior are level at 1; a slope "
                      "or a bow shows one with another location or spread.",
                      draw_ranks);
}

Figure autocorrelation_figure(const ShownFit& shown, RowList rows) {
  return chain_figure(shown, rows,
                      "Autocorrelation by lag, averaged over chains. The sooner it reaches zero, "
                      "the more each draw is worth. Negative values are usual under NUTS.",
                      draw_autocorrelations);
}

Figure energy_figure(const Fit& fit) {
  Figure figure{
      "The energy of the draws about its mean, and its change from one draw to the next. Changes "
      "much narrower than the energy itself mean that a chain is slow to reach the tails."};
  for (size_t chain = 0; chain < std::min<size_t>(fit.chains.size(), kMostChains); ++chain) {
    const std::vector<double>& energy = fit.chains[chain].energy;
    if (energy.size() < 3) continue;
    std::vector<double> changes(energy.size() - 1);
    for (size_t i = 0; i < changes.size(); ++i) changes[i] = energy[i + 1] - energy[i];
    const double reach = 3.5 * std::max(sd_of(energy), sd_of(changes));
    Panel panel{chain_series(static_cast<int>(chain)).label, {}, {.from = 0, .ticks = false}};
    const double last_centre = reach - reach / kEnergyBins;
    panel.bars({"energy", 1}, evenly_spaced(-last_centre, last_centre, kEnergyBins),
               histogram(energy, mean_of(energy), reach));
    add_counts({"change in energy", 0}, -reach, reach, histogram(changes, 0, reach), panel);
    figure.panels.push_back(std::move(panel));
  }
  figure.columns = 4;
  return figure;
}

}  // namespace tenon
