// What a model may ask for. Past a limit it is refused, with Status::limit, before memory is spent.
#pragma once

#include <cstdint>

#include "numeric/bspline.hpp"

namespace tenon {

inline constexpr int kMaxModelFileBytes = 1'000'000;
inline constexpr int kMaxKeyLength = 300;  // bytes
inline constexpr int kMaxOutcomes = 100;
inline constexpr int kMaxExpressionLength = 50'000;  // bytes
inline constexpr int kMaxNesting = 64;               // of parentheses, calls and signs
inline constexpr int kMaxChain = 1'000;              // operators that apply one after another
inline constexpr int kMaxTerms = 2'000;              // of one formula, once expanded
inline constexpr int kMaxRandomTerms = 100;
inline constexpr int kMaxColumns = 5'000;     // of one design matrix
inline constexpr int kMaxParameters = 5'000;  // their curvature is a dense matrix
inline constexpr int64_t kMaxDesignCells = 500'000'000;
inline constexpr int kMaxFactorLevels = 2'000;  // of a fixed factor; groups have no limit
inline constexpr int kMaxBasisSize = 200;       // columns of ns() or bs()
inline constexpr int kMaxPolynomialDegree = 20;
inline constexpr int kMaxSplineDegree = BSpline::kMaxDegree;
inline constexpr int kMaxCuts = 1'000;

}  // namespace tenon
