// A band of a's rows is gathered in the first cache, and meets b a few columns at a time.
#include "numeric/matrix_product.hpp"

#include <algorithm>
#include <vector>

#include "numeric/pack.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/matrix_product.cpp"
#include <hwy/foreach_target.h>

#include "numeric/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

using Eigen::Index;

// A tile's sums fit in the registers.
constexpr int kVectors = kWidth == kLanes ? 4 : 2;
constexpr int kRows = kVectors * kWidth;
constexpr int kColumns = 6;

struct alignas(Pack) BandColumn {
  double row[kRows];
};
using Band = std::vector<BandColumn>;

HWY_INLINE Vec load(const BandColumn& column, int vector) {
  return hn::Load(Tag(), column.row + ptrdiff_t{vector} * kWidth);
}

// Past b's last column, that one is repeated.
HWY_INLINE void multiply_tile(const Band& band, const Matrix& b, Index first, BandColumn* tile) {
  const double* column[kColumns];
  for (int c = 0; c < kColumns; ++c) column[c] = b.col(std::min(first + c, b.cols() - 1)).data();
  Vec sum[kVectors * kColumns];
#pragma GCC unroll 24
  for (Vec& one : sum) one = splat(0);
  for (size_t k = 0; k < band.size(); ++k) {
#pragma GCC unroll 24
    for (int s = 0; s < kVectors * kColumns; ++s)
      sum[s] = hn::MulAdd(load(band[k], s % kVectors), splat(column[s / kVectors][k]), sum[s]);
  }
#pragma GCC unroll 24
  for (int s = 0; s < kVectors * kColumns; ++s)
    hn::Store(sum[s], Tag(), tile[s / kVectors].row + ptrdiff_t{s % kVectors} * kWidth);
}

HWY_INLINE void copy_rows(const double* from, Index count, double* to) {
  if (count < kRows) return void(std::copy_n(from, count, to));
#pragma GCC unroll 4
  for (int i = 0; i < kRows; i += kWidth) hn::StoreU(hn::LoadU(Tag(), from + i), Tag(), to + i);
}

HWY_INLINE void write_terms(const Band& x, Band& terms) {
  auto term = terms.begin();
  std::ranges::fill(term++->row, 1.0);
  for (size_t j = 0; j < x.size(); ++j) {
    *term++ = x[j];
    for (size_t k = 0; k <= j; ++k, ++term) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        hn::Store(load(x[j], v) * load(x[k], v), Tag(), term->row + ptrdiff_t{v} * kWidth);
    }
  }
}

void multiply_bands(const Matrix& a, bool quadratic, const Matrix& b, Matrix& product) {
  Band band(a.cols());
  Band terms(quadratic ? b.rows() : 0);
  BandColumn tile[kColumns];
  for (Index top = 0; top < a.rows(); top += kRows) {
    const Index rows = std::min<Index>(kRows, a.rows() - top);
    for (Index k = 0; k < a.cols(); ++k) copy_rows(a.col(k).data() + top, rows, band[k].row);
    if (quadratic) write_terms(band, terms);
    for (Index first = 0; first < b.cols(); first += kColumns) {
      multiply_tile(quadratic ? terms : band, b, first, tile);
      for (Index c = 0; c < std::min<Index>(kColumns, b.cols() - first); ++c)
        copy_rows(tile[c].row, rows, &product(top, first + c));
    }
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(multiply_bands);

void multiply(const Matrix& a, const Matrix& b, Matrix& product) {
  product.resize(a.rows(), b.cols());
  HWY_DYNAMIC_DISPATCH(multiply_bands)(a, false, b, product);
}

void multiply_quadratic_terms(const Matrix& points, const Matrix& b, Matrix& product) {
  product.resize(points.rows(), b.cols());
  HWY_DYNAMIC_DISPATCH(multiply_bands)(points, true, b, product);
}

}  // namespace tenon
#endif
