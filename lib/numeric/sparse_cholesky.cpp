// The only file that knows CHOLMOD.
#include "numeric/sparse_cholesky.hpp"

#include <cholmod.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <string>
#include <utility>

#include "numeric/error.hpp"

namespace tenon {
namespace {

// How many operations the dense kernel does in the time of one simplicial operation.
constexpr double kDenseAdvantage = 25;

bool dense_is_better(double size, double simplicial_operations) {
  return size * size / 2 <= kMaxFactorEntries &&
         size * size * size / 3 <= kDenseAdvantage * simplicial_operations;
}

bool is_lower_triangle(int size, const std::vector<int>& start, const std::vector<int>& row) {
  if (size < 0 || std::ssize(start) != size + 1 || start.front() != 0 ||
      start.back() != std::ssize(row) || !std::is_sorted(start.begin(), start.end())) {
    return false;
  }
  std::vector<int> last_column(size, -1);
  for (int j = 0; j < size; ++j) {
    for (int e = start[j]; e < start[j + 1]; ++e) {
      if (row[e] < j || row[e] >= size || std::exchange(last_column[row[e]], j) == j) return false;
    }
  }
  return true;
}

// CHOLMOD reads the arrays in place and does not write to them. Without values it is a pattern.
cholmod_sparse view(const std::vector<int>& start, const std::vector<int>& row,
                    const double* values) {
  cholmod_sparse matrix{};
  matrix.nrow = matrix.ncol = start.size() - 1;
  matrix.nzmax = row.size();
  matrix.p = const_cast<int*>(start.data());
  matrix.i = const_cast<int*>(row.data());
  matrix.x = const_cast<double*>(values);
  matrix.stype = -1;
  matrix.itype = CHOLMOD_INT;
  matrix.xtype = values ? CHOLMOD_REAL : CHOLMOD_PATTERN;
  matrix.dtype = CHOLMOD_DOUBLE;
  matrix.packed = 1;
  return matrix;
}

[[noreturn]] void refuse_size() {
  throw Error(Status::limit,
              "the shared effects are too entangled: their Cholesky factor would hold more than " +
                  std::to_string(static_cast<int>(kMaxFactorEntries)) +
                  " numbers; use crossed grouping factors with fewer levels");
}

}  // namespace

// P A P' = L L'. The solves read L directly, because CHOLMOD's own write to its workspace.
class SparseCholesky::Simplicial {
 public:
  Simplicial() {
    cholmod_start(&common_);
    common_.print = 0;
    common_.supernodal = CHOLMOD_SIMPLICIAL;  // calls no BLAS and starts no threads
    common_.final_ll = 1;                     // L D L' would accept an indefinite matrix
    common_.nmethods = 1;                     // METIS would reseed the host's rand()
    common_.method[0].ordering = CHOLMOD_AMD;
    common_.grow2 = 0;  // no spare room for updates
  }
  Simplicial(const Simplicial&) = delete;
  Simplicial& operator=(const Simplicial&) = delete;
  ~Simplicial() {
    cholmod_free_factor(&factor_, &common_);
    cholmod_finish(&common_);
  }

  // Returns the operations that a factorisation will take.
  double analyse(cholmod_sparse pattern) {
    factor_ = cholmod_analyze(&pattern, &common_);
    check_status();
    if (common_.lnz > kMaxFactorEntries) refuse_size();
    return common_.fl;
  }

  // Returns the log determinant, which is not finite on failure.
  double factorize(cholmod_sparse matrix) {
    cholmod_factorize(&matrix, factor_, &common_);
    check_status();
    if (common_.status == CHOLMOD_NOT_POSDEF || factor_->minor < factor_->n) return NAN;
    double sum = 0;
    for (size_t j = 0; j < factor_->n; ++j) sum += 2 * std::log(column(j).values[0]);
    return sum;
  }

  void solve(std::span<double> x) const {
    std::vector<double> y(factor_->n);
    for (size_t j = 0; j < y.size(); ++j) y[j] = x[permutation()[j]];
    for (size_t j = 0; j < y.size(); ++j) {
      const Column c = column(j);
      const double solved = y[j] /= c.values[0];
      for (int e = 1; e < c.count; ++e) y[c.rows[e]] -= c.values[e] * solved;
    }
    solve_upper<1>(y.data(), x.data());
  }

  void solve_root(std::span<Pack> z) const {
    std::vector<Pack> y(z.begin(), z.end());
    solve_upper<kLanes>(reinterpret_cast<double*>(y.data()), reinterpret_cast<double*>(z.data()));
  }

 private:
  // The diagonal comes first.
  struct Column {
    int count;
    const int* rows;
    const double* values;
  };

  Column column(size_t j) const {
    const int start = static_cast<const int*>(factor_->p)[j];
    return {static_cast<const int*>(factor_->nz)[j], static_cast<const int*>(factor_->i) + start,
            static_cast<const double*>(factor_->x) + start};
  }
  const int* permutation() const { return static_cast<const int*>(factor_->Perm); }

  // x = P' L'^-1 y, using up y, for `kCount` interleaved vectors.
  template <size_t kCount>
  void solve_upper(double* y, double* x) const {
    for (size_t j = factor_->n; j-- > 0;) {
      const Column c = column(j);
      double sum[kCount];
      std::copy_n(y + j * kCount, kCount, sum);
      for (int e = c.count - 1; e > 0; --e) {
#pragma GCC unroll 8
        for (size_t k = 0; k < kCount; ++k) sum[k] -= c.values[e] * y[c.rows[e] * kCount + k];
      }
      for (size_t k = 0; k < kCount; ++k) {
        x[permutation()[j] * kCount + k] = y[j * kCount + k] = sum[k] / c.values[0];
      }
    }
  }

  void check_status() const {
    if (common_.status == CHOLMOD_OUT_OF_MEMORY) throw std::bad_alloc();
    if (common_.status == CHOLMOD_TOO_LARGE) refuse_size();
    if (common_.status < CHOLMOD_OK) {
      throw Error(Status::internal, "CHOLMOD failed with status " + std::to_string(common_.status));
    }
  }

  cholmod_common common_{};
  cholmod_factor* factor_ = nullptr;
};

SparseCholesky::SparseCholesky(int size, std::vector<int> column_start, std::vector<int> row)
    : size_(size), column_start_(std::move(column_start)), row_(std::move(row)) {
  if (!is_lower_triangle(size_, column_start_, row_)) {
    throw Error(Status::internal, "a sparse matrix's pattern is not a lower triangle");
  }
  // No ordering takes fewer operations than equal columns without fill, which may settle it.
  const double entries = static_cast<double>(row_.size());
  if (!dense_is_better(size_, entries * entries / std::max(size_, 1))) {
    simplicial_ = std::make_unique<Simplicial>();
    if (!dense_is_better(size_, simplicial_->analyse(view(column_start_, row_, nullptr)))) return;
    simplicial_.reset();
  }
  dense_.emplace(size_);
}

SparseCholesky::SparseCholesky(SparseCholesky&&) noexcept = default;
SparseCholesky& SparseCholesky::operator=(SparseCholesky&&) noexcept = default;
SparseCholesky::~SparseCholesky() = default;

bool SparseCholesky::factorize(std::span<const double> values, int threads) {
  if (values.size() != row_.size()) {
    throw Error(Status::internal, "a sparse matrix's values do not match its pattern");
  }
  if (dense_) {
    dense_->clear();
    for (int j = 0; j < size_; ++j) {
      for (int e = column_start_[j]; e < column_start_[j + 1]; ++e) {
        dense_->at(row_[e], j) = values[e];
      }
    }
    log_determinant_ = dense_->factorize(threads) ? dense_->log_determinant() : NAN;
  } else {
    log_determinant_ = simplicial_->factorize(view(column_start_, row_, values.data()));
  }
  return std::isfinite(log_determinant_);
}

void SparseCholesky::solve(std::span<double> x) const {
  dense_ ? dense_->solve(x) : simplicial_->solve(x);
}

void SparseCholesky::solve_root(std::span<Pack> z) const {
  dense_ ? dense_->solve_root(z) : simplicial_->solve_root(z);
}

}  // namespace tenon
