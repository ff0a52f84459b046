// The Cholesky factor A = L L' of a large dense matrix, without BLAS.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numeric/pack.hpp"

namespace tenon {

// The lower triangle is stored in bands of kBand rows. A band is column-major and ends with its
// diagonal block, so the factorisation and the solves all read contiguous memory. The last band is
// padded with the identity.
class DenseCholesky {
 public:
  static constexpr int kBand = 3 * kLanes;

  explicit DenseCholesky(int size);

  // The matrix and its factor share storage: clear(), set the entries, then factorize().
  void clear();
  double& at(int row, int column) { return data()[index(row, column)]; }  // row >= column
  // False unless the matrix is finite and positive definite. Threads change no digit.
  bool factorize(int threads = 1);

  double log_determinant() const;
  void solve(std::span<double> x) const;     // x becomes A^-1 x
  void solve_root(std::span<Pack> z) const;  // each lane becomes L'^-1 z

  static size_t index(size_t row, size_t column) {
    const size_t band = row / kBand;
    return (band * (band + 1) / 2 * kBand + column) * kBand + row % kBand;
  }

 private:
  double* data() { return reinterpret_cast<double*>(packs_.data()); }
  const double* data() const { return reinterpret_cast<const double*>(packs_.data()); }

  int size_;
  int bands_;
  std::vector<Pack> packs_;  // once factorised, L below its diagonal and zero elsewhere
  std::vector<double> inverse_diagonal_;
};

}  // namespace tenon
