// The sampler's metric, as a linear change of the leading coordinates.
#pragma once

#include <span>
#include <vector>

#include "numeric/pack.hpp"

namespace tenon {

// The target's position is A y, where y has the unit metric. A is lower triangular on the leading
// coordinates and the identity on the rest, so A A' should be near the target's covariance.
class Metric {
 public:
  Metric() = default;  // the identity
  // `factor` is A's leading block: `size` diagonal entries, or size x size by columns.
  Metric(int size, std::vector<double> factor);

  int size() const { return size_; }
  const std::vector<double>& factor() const { return factor_; }
  int packs() const { return packs_for(size_); }  // the leading packs, which are all that change
  double at(int row, int column) const;           // of A, anywhere

  // Both write packs() packs, which must not overlap the input.
  void multiply(const Pack* in, Pack* out) const;
  void multiply_transposed(const Pack* in, Pack* out) const;

  void solve(Pack* x) const;
  void solve_transposed(Pack* x) const;

 private:
  bool is_diagonal() const { return factor_.size() == static_cast<size_t>(size_); }

  int size_ = 0;
  std::vector<double> factor_;
  std::vector<Pack> columns_;  // of A, or only its diagonal
  std::vector<Pack> rows_;
};

}  // namespace tenon
