// What the checks of a saved fit's contents share.
#pragma once

#include <cstdint>
#include <string>

#include "model/structure.hpp"
#include "numeric/error.hpp"

namespace tenon::saved {

inline void require(bool holds, const char* things) {
  if (holds) return;
  throw Error(Status::file, "its " + std::string(things) + " do not agree with the rest of it.");
}

inline bool run_within(int64_t first, int64_t count, int64_t size) {
  return first >= 0 && first + count <= size;
}
inline bool within(int64_t index, int64_t size) { return run_within(index, 1, size); }
inline bool within_or_none(int64_t index, int64_t size) {
  return index == -1 || within(index, size);
}

// The layout and the groupings. Returns the size of a point.
int64_t check_layout(const Structure& structure);

}  // namespace tenon::saved
