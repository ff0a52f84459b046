// The Cholesky factor of a symmetric matrix whose pattern stays while its values change.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "numeric/dense_cholesky.hpp"

namespace tenon {

// The most numbers that a factor may hold: a full matrix of about 23,000 rows.
inline constexpr double kMaxFactorEntries = 1 << 28;

// CHOLMOD's simplicial factor in AMD order, or a dense one where fill makes that faster. Const
// members may be called from several threads at once, after a factorize() that returned true.
class SparseCholesky {
 public:
  // Column j of the lower triangle has entries in rows row[column_start[j]], ...,
  // row[column_start[j + 1] - 1], in any order and each once.
  SparseCholesky(int size, std::vector<int> column_start, std::vector<int> row);
  SparseCholesky(SparseCholesky&&) noexcept;
  SparseCholesky& operator=(SparseCholesky&&) noexcept;
  ~SparseCholesky();

  bool is_dense() const { return dense_.has_value(); }

  // Takes one value per entry of the pattern. False unless the matrix is finite and positive
  // definite. Threads change no digit.
  bool factorize(std::span<const double> values, int threads = 1);

  double log_determinant() const { return log_determinant_; }
  // Multiplies x by the matrix's inverse.
  void solve(std::span<double> x) const;
  // Turns each lane of standard normals into a draw whose covariance is the matrix's inverse.
  void solve_root(std::span<Pack> z) const;

 private:
  class Simplicial;

  int size_;
  std::vector<int> column_start_;
  std::vector<int> row_;
  double log_determinant_ = 0;
  std::unique_ptr<Simplicial> simplicial_;  // this or dense_
  std::optional<DenseCholesky> dense_;
};

}  // namespace tenon
