// An order of rows that depends only on what they hold.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "table/frame.hpp"

namespace tenon {

// Per row, a number or a code; if neither is given, it orders nothing.
struct SortKey {
  std::span<const double> numbers{};
  std::span<const int32_t> codes{};
};

struct RowOrder {
  std::vector<int32_t> rows;
  std::vector<bool> repeats;  // per place: whether its row equals the one before in every key
};

// By the leading keys, and then by every column. NaN comes first.
RowOrder order_rows(const Frame& frame, std::vector<SortKey> leading);

}  // namespace tenon
