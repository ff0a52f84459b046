// Signs that Markov chains should not be trusted.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "posterior/summary.hpp"

namespace tenon {

// The thresholds of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021).
inline constexpr double kLargestRhat = 1.01;
inline constexpr double kSmallestEss = 400;
// That of Betancourt (2016).
inline constexpr double kSmallestEnergyFraction = 0.3;

int divergences(const ChainRecord& chain);
int trees_at_limit(const ChainRecord& chain, int max_depth);

// "stuck", "R-hat" or "ESS"; empty if the row passes, or is not from chains.
std::string_view failed_diagnostic(const Summary& row);

// One sentence for each reason to doubt the draws; none for a fit without chains.
std::vector<std::string> chain_failures(const Fit& fit, std::span<const Summary> summaries);
// Those, and trouble that only costs time.
std::vector<std::string> chain_warnings(const Fit& fit, std::span<const Summary> summaries);

}  // namespace tenon
