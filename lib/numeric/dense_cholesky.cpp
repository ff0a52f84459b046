// Left-looking: a tile of one band by eight columns takes the products of all earlier columns in
// registers, and is then finished column by column.
#include "numeric/dense_cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/dense_cholesky.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kLanes>;
using Vector = hn::Vec<Doubles>;

constexpr int kWidth = hn::MaxLanes(Doubles());
constexpr int kBand = DenseCholesky::kBand;
constexpr int kTileColumns = 8;
// Three vectors by this many columns of sums fit in the registers.
constexpr int kRegisterColumns = kWidth == kLanes ? 8 : 4;
// Narrow vectors go over a tile's operands several times, so those are cut to fit the first cache.
constexpr int kDepth = kWidth == kLanes ? 1024 : 96;

// sums[i, c] -= the sum over k < depth of rows[i, k] * columns[c, k], for three vectors of rows i.
HWY_INLINE void subtract_products(const double* rows, const double* columns, int depth,
                                  double* sums) {
  const Doubles d;
  Vector sum[3 * kRegisterColumns];
  const auto place = [sums](int s) { return sums + s / 3 * kBand + s % 3 * kWidth; };
#pragma GCC unroll 24
  for (int s = 0; s < 3 * kRegisterColumns; ++s) sum[s] = hn::Load(d, place(s));
  for (int k = 0; k < depth; ++k, rows += kBand, columns += kBand) {
    const Vector row[3] = {hn::Load(d, rows), hn::Load(d, rows + kWidth),
                           hn::Load(d, rows + 2 * kWidth)};
#pragma GCC unroll 24
    for (int s = 0; s < 3 * kRegisterColumns; ++s) {
      sum[s] = hn::NegMulAdd(row[s % 3], hn::Set(d, columns[s / 3]), sum[s]);
    }
  }
#pragma GCC unroll 24
  for (int s = 0; s < 3 * kRegisterColumns; ++s) hn::Store(sum[s], d, place(s));
}

// `band` holds the tile's rows, and `across` the rows numbered like its columns.
HWY_INLINE void subtract_earlier_columns(double* band, const double* across, int first_column) {
  for (int k = 0; k < first_column; k += kDepth) {
    for (int i = 0; i < kBand; i += 3 * kWidth) {
      for (int c = 0; c < kTileColumns; c += kRegisterColumns) {
        subtract_products(band + k * kBand + i, across + k * kBand + c,
                          std::min(kDepth, first_column - k),
                          band + (first_column + c) * kBand + i);
      }
    }
  }
}

// A pivot that is not positive and finite leaves an inverse that is not either.
void factorize_tile(double* matrix, double* inverse_diagonal, int first_row, int first_column) {
  const Doubles d;
  double* band = matrix + DenseCholesky::index(first_row, 0);
  const double* across = matrix + DenseCholesky::index(first_column, 0);
  subtract_earlier_columns(band, across, first_column);
  for (int j = first_column; j < first_column + kTileColumns; ++j) {
    double* column = band + j * kBand;
    for (int i = 0; i < kBand; i += kWidth) {
      Vector sum = hn::Load(d, column + i);
      for (int k = first_column; k < j; ++k) {
        sum = hn::NegMulAdd(hn::Load(d, band + k * kBand + i),
                            hn::Set(d, across[k * kBand + j - first_column]), sum);
      }
      hn::Store(sum, d, column + i);
    }
    if (j >= first_row) {
      inverse_diagonal[j] = 1 / std::sqrt(column[j - first_row]);
      std::fill(column, column + j - first_row + 1, 0.0);
    }
    const Vector scale = hn::Set(d, inverse_diagonal[j]);
    for (int i = 0; i < kBand; i += kWidth)
      hn::Store(hn::Load(d, column + i) * scale, d, column + i);
  }
}

void solve_lower(const double* matrix, const double* inverse_diagonal, int size, double* x) {
  const Doubles d;
  constexpr int kVectors = kBand / kWidth;
  for (int first = 0; first < size; first += kBand) {
    const double* column = matrix + DenseCholesky::index(first, 0);
    Vector sum[kVectors];
#pragma GCC unroll 24
    for (int v = 0; v < kVectors; ++v) sum[v] = hn::LoadU(d, x + first + v * kWidth);
    for (int k = 0; k < first; ++k, column += kBand) {
#pragma GCC unroll 24
      for (int v = 0; v < kVectors; ++v) {
        sum[v] = hn::NegMulAdd(hn::Load(d, column + v * kWidth), hn::Set(d, x[k]), sum[v]);
      }
    }
#pragma GCC unroll 24
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sum[v], d, x + first + v * kWidth);
    for (int k = 0; k < kBand; ++k, column += kBand) {
      const double solved = x[first + k] *= inverse_diagonal[first + k];
      for (int i = k + 1; i < kBand; ++i) x[first + i] -= column[i] * solved;
    }
  }
}

// x[j] -= the sum of L[i, j] x[i] over the bands from `first_row` on, for a tile's columns j.
HWY_INLINE void subtract_later_rows(const double* matrix, int size, int first_row, int first_column,
                                    double* x) {
  const Doubles d;
  Vector sum[kTileColumns];
#pragma GCC unroll 8
  for (int c = 0; c < kTileColumns; ++c) sum[c] = hn::Zero(d);
  for (int first = first_row; first < size; first += kBand) {
    const double* tile = matrix + DenseCholesky::index(first, first_column);
    const double* next =
        matrix + DenseCholesky::index(std::min(first + kBand, size - kBand), first_column);
    for (int i = 0; i < kBand; i += kWidth) {
      const Vector solved = hn::LoadU(d, x + first + i);
#pragma GCC unroll 8
      for (int c = 0; c < kTileColumns; ++c) {
        hwy::Prefetch(next + c * kBand + i);
        sum[c] = hn::MulAdd(hn::Load(d, tile + c * kBand + i), solved, sum[c]);
      }
    }
  }
#pragma GCC unroll 8
  for (int c = 0; c < kTileColumns; ++c)
    x[first_column + c] -= hn::GetLane(hn::SumOfLanes(d, sum[c]));
}

void solve_upper(const double* matrix, const double* inverse_diagonal, int size, double* x) {
  for (int first = size - kBand; first >= 0; first -= kBand) {
    for (int j = first; j < first + kBand; j += kTileColumns) {
      subtract_later_rows(matrix, size, first + kBand, j, x);
    }
    const double* block = matrix + DenseCholesky::index(first, first);
    for (int i = kBand - 1; i >= 0; --i) {
      const double solved = x[first + i] *= inverse_diagonal[first + i];
      for (int k = 0; k < i; ++k) x[first + k] -= block[k * kBand + i] * solved;
    }
  }
}

// x[j] -= the sum over a band's rows i of L[i, j] solved[i], for a tile's columns j. Entries of x
// and `solved` are a pack apart.
HWY_INLINE void subtract_band(const double* tile, const double* solved, double* x) {
  const Doubles d;
  Vector sum[kTileColumns];
#pragma GCC unroll 8
  for (int c = 0; c < kTileColumns; ++c) sum[c] = hn::Load(d, x + c * kLanes);
  for (int i = 0; i < kBand; ++i) {
    const Vector row = hn::Load(d, solved + i * kLanes);
#pragma GCC unroll 8
    for (int c = 0; c < kTileColumns; ++c) {
      sum[c] = hn::NegMulAdd(hn::Set(d, tile[c * kBand + i]), row, sum[c]);
    }
  }
#pragma GCC unroll 8
  for (int c = 0; c < kTileColumns; ++c) hn::Store(sum[c], d, x + c * kLanes);
}

// One solve is bound by memory, so eight take little longer.
void solve_upper_lanes(const double* matrix, const double* inverse_diagonal, int size, Pack* x) {
  const Doubles d;
  for (int first = size - kBand; first >= 0; first -= kBand) {
    const double* band = matrix + DenseCholesky::index(first, 0);
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      for (int j = first + kBand - 1; j >= first; --j) {
        Vector sum = hn::Load(d, &x[j][lane]);
        for (int i = kBand - 1; first + i > j; --i) {
          sum =
              hn::NegMulAdd(hn::Set(d, band[j * kBand + i]), hn::Load(d, &x[first + i][lane]), sum);
        }
        hn::Store(sum * hn::Set(d, inverse_diagonal[j]), d, &x[j][lane]);
      }
      for (int j = 0; j < first; j += kTileColumns) {
        subtract_band(band + j * kBand, &x[first][lane], &x[j][lane]);
      }
    }
  }
}

void factorize_band(double* matrix, double* inverse_diagonal, int band, int first_band,
                    int end_band) {
  for (int j = first_band * kBand; j < end_band * kBand; j += kTileColumns) {
    factorize_tile(matrix, inverse_diagonal, band * kBand, j);
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

HWY_EXPORT(factorize_band);
HWY_EXPORT(solve_lower);
HWY_EXPORT(solve_upper);
HWY_EXPORT(solve_upper_lanes);

// Columns are finished this many bands at a time: few enough to stay in cache, and enough to be
// worth a round of threads.
constexpr int kSweep = 3;
constexpr int kFewestBandsForThreads = 12;

}  // namespace

DenseCholesky::DenseCholesky(int size)
    : size_(size),
      bands_((size + kBand - 1) / kBand),
      packs_(index(static_cast<size_t>(bands_) * kBand, 0) / kLanes),
      inverse_diagonal_(static_cast<size_t>(bands_) * kBand) {}

void DenseCholesky::clear() { std::fill(packs_.begin(), packs_.end(), Pack{}); }

bool DenseCholesky::factorize(int threads) {
  for (int i = size_; i < bands_ * kBand; ++i) at(i, i) = 1;
  if (bands_ < kFewestBandsForThreads) threads = 1;
  double* inverse = inverse_diagonal_.data();
  const auto finish = [&](int band, int first, int end) {
    HWY_DYNAMIC_DISPATCH(factorize_band)(data(), inverse, band, first, end);
  };
  // While the later bands take one sweep's columns, the first task goes on to the next diagonal.
  for (int first = 0, end = 0; end < bands_; first = std::exchange(end, end + kSweep)) {
    const int next_end = std::min(end + kSweep, bands_);
    parallel_for(end == 0 ? 1 : 1 + bands_ - next_end, threads, [&](int task, int) {
      if (task > 0) return finish(next_end + task - 1, first, end);
      for (int band = end; band < next_end; ++band) finish(band, first, band + 1);
    });
    if (!std::all_of(inverse + end * kBand, inverse + next_end * kBand,
                     [](double x) { return x > 0 && std::isfinite(x); })) {
      return false;
    }
  }
  return true;
}

double DenseCholesky::log_determinant() const {
  double sum = 0;
  for (int i = 0; i < size_; ++i) sum -= 2 * std::log(inverse_diagonal_[i]);
  return sum;
}

void DenseCholesky::solve(std::span<double> x) const {
  std::vector<double> y(inverse_diagonal_.size());
  std::copy_n(x.begin(), size_, y.begin());
  HWY_DYNAMIC_DISPATCH(solve_lower)(data(), inverse_diagonal_.data(), bands_ * kBand, y.data());
  HWY_DYNAMIC_DISPATCH(solve_upper)(data(), inverse_diagonal_.data(), bands_ * kBand, y.data());
  std::copy_n(y.begin(), size_, x.begin());
}

void DenseCholesky::solve_root(std::span<Pack> z) const {
  std::vector<Pack> y(inverse_diagonal_.size());
  std::copy_n(z.begin(), size_, y.begin());
  HWY_DYNAMIC_DISPATCH(solve_upper_lanes)
  (data(), inverse_diagonal_.data(), bands_ * kBand, y.data());
  std::copy_n(y.begin(), size_, z.begin());
}

}  // namespace tenon
#endif
