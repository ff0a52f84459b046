// Signs that Markov chains should not be trusted.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "posterior/summary.hpp"

namespace tenon {

// The thresholds of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021).
inline constexpr double kLargestRhat = 1.01;
inline constexpr double kSmallestEss = 400;

int divergences(const ChainRecord& chain);
int trees_at_limit(const ChainRecord& chain, int max_depth);

// One sentence for each kind of trouble; none for a fit without chains.
std::vector<std::string> chain_warnings(const Fit& fit, std::span<const Summary> summaries);

}  // namespace tenon
