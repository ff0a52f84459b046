// How many panels a figure holds, and how its caption owns up to the rest.
#pragma once

#include <string>
#include <string_view>

#include "report/plot/figure.hpp"

namespace tenon {

inline constexpr size_t kMostPanels = 24;

// A sentence to add to a caption if some things were left out.
std::string first_of(size_t shown, size_t all, std::string_view things);

// Drops the panels past the limit, and says so. Each panel is one of the `things`.
void cap_panels(Figure& figure, std::string_view things = "panels");

}  // namespace tenon
