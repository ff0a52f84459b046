// A smooth function of a row's values, evaluated with its first derivatives on packs of rows.
#pragma once

#include <array>

#include "numeric/pack.hpp"

namespace tenon {

inline constexpr int kMaxRowInputs = 10;

struct RowBatch {
  int rows = 0;  // in packs
  // Row r reads input[k][r * stride[k]]; a stride is 1, or 0 for a value that all rows share.
  std::array<const Pack*, kMaxRowInputs> input{};
  std::array<int, kMaxRowInputs> stride{};
  // Row r writes its value to output[r] and its derivative in variable k to
  // output[(k + 1) * rows + r].
  Pack* output = nullptr;
  // If set, the values need only have the right sum over each lane's rows where this is not zero,
  // which must be its first ones.
  const Pack* summed = nullptr;
  int summed_stride = 0;
};

// The first `variables` inputs are differentiated; the `constants` after them are data.
// Lanes do not affect each other. With valid data and finite variables the results are never
// silently wrong: they are accurate, or infinite or NaN where a double cannot hold them.
struct RowFunction {
  int variables;
  int constants;
  void (*run)(const RowBatch&);
};

}  // namespace tenon
