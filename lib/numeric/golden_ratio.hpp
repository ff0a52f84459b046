// 2^64 over the golden ratio. Its multiples spread evenly over 64 bits, as a hash should.
#pragma once

#include <cstdint>

namespace tenon {

inline constexpr uint64_t kGoldenRatioBits = 0x9e3779b97f4a7c15;

}  // namespace tenon
