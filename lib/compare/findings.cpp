#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "compare/comparison.hpp"
#include "posterior/chain_warnings.hpp"

namespace tenon {
namespace {

// The row with the largest finite measure, if there is one.
template <typename Measure>
std::optional<size_t> largest(size_t rows, Measure measure) {
  std::optional<size_t> best;
  for (size_t k = 0; k < rows; ++k) {
    if (std::isfinite(measure(k)) && (!best || measure(k) > measure(*best))) best = k;
  }
  return best;
}

}  // namespace

std::vector<std::string> findings(const Comparison& comparison, std::span<const Summary> first,
                                  std::span<const Summary> second) {
  std::vector<std::string> sentences;
  for (const int side : {0, 1}) {
    if (chain_warnings(*comparison.fit(side), side == 0 ? first : second).empty()) continue;
    sentences.push_back(fmt::format(
        "The chains of '{}' fail their diagnostics, so a difference may be their fault; see the "
        "warnings.",
        comparison.label(side)));
  }

  const size_t rows = first.size();
  const auto gap = [&](size_t k) { return difference(first[k], second[k]); };
  if (const auto k = largest(rows, [&](size_t i) { return gap(i).scaled; })) {
    sentences.push_back(fmt::format("The largest scaled difference of means is {:.3f}, for {}.",
                                    gap(*k).scaled, first[*k].name));
  }
  if (const auto k = largest(rows, [&](size_t i) { return std::abs(gap(i).in_mcse); })) {
    sentences.push_back(
        fmt::format("The largest difference in Monte Carlo standard errors is {:.2f}, for {}.",
                    std::abs(gap(*k).in_mcse), first[*k].name));
  }
  const auto sd_ratio = [&](size_t k) { return first[k].sd / second[k].sd; };
  if (const auto k = largest(rows, [&](size_t i) { return std::abs(std::log(sd_ratio(i))); })) {
    sentences.push_back(
        fmt::format("The ratio of standard deviations ({} / {}) furthest from 1 is {:.3f}, for {}.",
                    comparison.label(0), comparison.label(1), sd_ratio(*k), first[*k].name));
  }
  return sentences;
}

}  // namespace tenon
