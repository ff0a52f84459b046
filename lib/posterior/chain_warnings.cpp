#include "posterior/chain_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/wording.hpp"
#include "posterior/diagnostics.hpp"

namespace tenon {
namespace {

constexpr size_t kNamesShown = 4;

// Names with a figure each, the worst first.
class Offenders {
 public:
  void add(double badness, std::string text) { entries_.emplace_back(-badness, std::move(text)); }
  bool empty() const { return entries_.empty(); }

  std::string text() {
    std::sort(entries_.begin(), entries_.end());
    std::vector<std::string> texts;
    texts.reserve(entries_.size());
    for (const auto& entry : entries_) texts.push_back(entry.second);
    return list_of(texts, kNamesShown);
  }

 private:
  std::vector<std::pair<double, std::string>> entries_;
};

void warn_of_mixing(std::span<const Summary> summaries, std::vector<std::string>& warnings) {
  std::vector<std::string> stuck;
  Offenders unmixed;
  Offenders imprecise;
  for (const Summary& row : summaries) {
    if (row.stuck) stuck.push_back(row.name);
    if (row.rhat > kLargestRhat) {
      unmixed.add(row.rhat, fmt::format("{} ({:.3f})", row.name, row.rhat));
    }
    const double ess = row.least_ess();
    if (ess < kSmallestEss) imprecise.add(-ess, fmt::format("{} ({})", row.name, std::floor(ess)));
  }
  if (!stuck.empty()) {
    warnings.push_back(
        fmt::format("One or more chains are stuck, or too short to be judged, for {}. Run more "
                    "warm-up and more draws.",
                    list_of(stuck, kNamesShown)));
  }
  if (!unmixed.empty()) {
    warnings.push_back(fmt::format(
        "R-hat is above {} for {}: the chains disagree. Run more warm-up and more draws.",
        kLargestRhat, unmixed.text()));
  }
  if (!imprecise.empty()) {
    warnings.push_back(fmt::format(
        "The effective sample size is below {} for {}: summaries are imprecise. Run more draws.",
        kSmallestEss, imprecise.text()));
  }
}

void warn_of_divergences(const Fit& fit, std::vector<std::string>& warnings) {
  int64_t divergent = 0;
  size_t recorded = 0;
  for (const ChainRecord& chain : fit.chains) {
    divergent += divergences(chain);
    recorded += chain.divergent.size();
  }
  if (divergent == 0) return;
  warnings.push_back(fmt::format(
      "{} of {} transitions diverged, so the chains may miss part of the posterior. Raise the "
      "target acceptance rate to {}, or tighten vague priors.",
      divergent, recorded, fit.options.target_accept < 0.95 ? "0.95" : "nearly 1"));
}

void warn_of_energy(const Fit& fit, std::vector<std::string>& warnings) {
  Offenders slow;
  for (size_t k = 0; k < fit.chains.size(); ++k) {
    const double fraction = energy_fraction(fit.chains[k].energy);
    if (fraction < kSmallestEnergyFraction) {
      slow.add(-fraction, fmt::format("chain {} ({:.2f})", k + 1, fraction));
    }
  }
  if (slow.empty()) return;
  warnings.push_back(fmt::format(
      "E-BFMI is below {} in {}: the sampler may not reach the tails. Run more warm-up and more "
      "draws, or tighten heavy-tailed priors.",
      kSmallestEnergyFraction, slow.text()));
}

void warn_of_depth(const Fit& fit, std::vector<std::string>& warnings) {
  int64_t cut_short = 0;
  size_t recorded = 0;
  for (const ChainRecord& chain : fit.chains) {
    cut_short += trees_at_limit(chain, fit.options.max_depth);
    recorded += chain.tree_depth.size();
  }
  if (cut_short == 0) return;
  warnings.push_back(fmt::format(
      "{} of {} transitions reached the maximum tree depth of {}, which slows mixing. Raise it, "
      "or run more warm-up.",
      cut_short, recorded, fit.options.max_depth));
}

}  // namespace

int divergences(const ChainRecord& chain) {
  return static_cast<int>(std::count(chain.divergent.begin(), chain.divergent.end(), true));
}

int trees_at_limit(const ChainRecord& chain, int max_depth) {
  return static_cast<int>(std::count_if(chain.tree_depth.begin(), chain.tree_depth.end(),
                                        [&](int depth) { return depth >= max_depth; }));
}

std::string_view failed_diagnostic(const Summary& row) {
  if (row.stuck) return "stuck";
  if (row.rhat > kLargestRhat) return "R-hat";
  return row.least_ess() < kSmallestEss ? "ESS" : "";
}

std::vector<std::string> chain_failures(const Fit& fit, std::span<const Summary> summaries) {
  std::vector<std::string> warnings;
  warn_of_mixing(summaries, warnings);
  warn_of_divergences(fit, warnings);
  warn_of_energy(fit, warnings);
  return warnings;
}

std::vector<std::string> chain_warnings(const Fit& fit, std::span<const Summary> summaries) {
  std::vector<std::string> warnings = chain_failures(fit, summaries);
  warn_of_depth(fit, warnings);
  return warnings;
}

}  // namespace tenon
