// What a comparison shows, as sentences with numbers and without a verdict.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/dependence.hpp"
#include "compare/stability.hpp"

namespace tenon {

// A sentence for each side whose chains fail their diagnostics.
std::vector<std::string> failed_chains(const Comparison& comparison,
                                       std::span<const ComparedRow> rows);

// Those first, then what cannot be verified, and the largest difference of each kind.
std::vector<std::string> findings(const Comparison& comparison, std::span<const ComparedRow> rows,
                                  const Dependence& dependence);

std::vector<std::string> stability_findings(const Comparison& rerun,
                                            std::span<const ComparedRow> rerun_rows,
                                            std::span<const Persistence> fates);

// To the third digit of a scale.
std::string to_scale(double value, double scale);

}  // namespace tenon
