// Mathematical constants that <numbers> lacks.
#pragma once

namespace tenon {

inline constexpr double kLogSqrtTwoPi = 0.91893853320467274178;

}  // namespace tenon
