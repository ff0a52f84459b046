// The levels of a grouping factor, of strata or of baskets: the combinations of some columns'
// labels that occur, written "a:b". Pass a level through quote_label() to put it in a name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "table/frame.hpp"

namespace tenon {

// Those that occur in any of the frames, in the order of levels.
std::vector<std::string> group_levels(std::span<const Frame* const> frames,
                                      std::span<const std::string> columns);

// Per row, its index in `levels`, or -1 if it is not among them.
std::vector<int32_t> group_codes(const Frame& frame, std::span<const std::string> columns,
                                 std::span<const std::string> levels);
// The same for one row, without a pass over the frame.
int32_t group_code(const Frame& frame, std::span<const std::string> columns,
                   std::span<const std::string> levels, int32_t row);

}  // namespace tenon
