#include "posterior/chain_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/wording.hpp"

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
    const double ess = std::fmin(row.ess_bulk, row.ess_tail);
    if (ess < kSmallestEss) imprecise.add(-ess, fmt::format("{} ({})", row.name, std::floor(ess)));
  }
  if (!stuck.empty()) {
    warnings.push_back(fmt::format(
        "The chains are stuck, or too short to be judged, for {}. Run more warm-up and more draws.",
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

void warn_of_trajectories(const Fit& fit, std::vector<std::string>& warnings) {
  int64_t draws = 0;
  int64_t divergent = 0;
  int64_t cut_short = 0;
  for (const ChainRecord& chain : fit.chains) {
    draws += std::ssize(chain.divergent);
    divergent += divergences(chain);
    cut_short += trees_at_limit(chain, fit.options.max_depth);
  }
  if (divergent > 0) {
    warnings.push_back(fmt::format(
        "{} of {} transitions diverged, so the chains may miss part of the posterior. Raise the "
        "target acceptance rate above {}, or tighten vague priors.",
        divergent, draws, fit.options.target_accept));
  }
  if (cut_short > 0) {
    warnings.push_back(fmt::format(
        "{} of {} transitions reached the maximum tree depth of {}, which slows mixing. Raise it, "
        "or run more warm-up.",
        cut_short, draws, fit.options.max_depth));
  }
}

}  // namespace

int divergences(const ChainRecord& chain) {
  return static_cast<int>(std::count(chain.divergent.begin(), chain.divergent.end(), true));
}

int trees_at_limit(const ChainRecord& chain, int max_depth) {
  return static_cast<int>(std::count_if(chain.tree_depth.begin(), chain.tree_depth.end(),
                                        [&](int depth) { return depth >= max_depth; }));
}

std::vector<std::string> chain_warnings(const Fit& fit, std::span<const Summary> summaries) {
  std::vector<std::string> warnings;
  warn_of_mixing(summaries, warnings);
  warn_of_trajectories(fit, warnings);
  return warnings;
}

}  // namespace tenon
