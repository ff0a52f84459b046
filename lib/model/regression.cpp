#include "model/regression.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

// A column is collinear if earlier ones leave less than this share of its variance.
constexpr double kLeastShare = 1e-11;
// Differences below this share of the values themselves are rounding.
constexpr double kRounding = 1e-13;

// In four interleaved parts, which the processor can overlap.
template <class Term>
double sum_of(size_t count, Term term) {
  double a = 0, b = 0, c = 0, d = 0;
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    a += term(i);
    b += term(i + 1);
    c += term(i + 2);
    d += term(i + 3);
  }
  for (; i < count; ++i) a += term(i);
  return (a + c) + (b + d);
}

double dot(std::span<const double> a, std::span<const double> b) {
  return sum_of(a.size(), [&](size_t i) { return a[i] * b[i]; });
}

}  // namespace

Moments moments_of(std::span<const double> values) {
  if (values.empty()) return {};
  const size_t n = values.size();
  const double first = values[0];
  const double mean = first + sum_of(n, [&](size_t i) { return values[i] - first; }) / n;
  const double sd =
      std::sqrt(sum_of(n, [&](size_t i) { return (values[i] - mean) * (values[i] - mean); }) / n);
  return {mean, sd <= kRounding * std::abs(mean) ? 0 : sd};
}

LeastSquares::LeastSquares(std::vector<std::vector<double>> columns, bool intercept)
    : columns_(std::move(columns)) {
  for (const std::vector<double>& column : columns_) moments_.push_back(moments_of(column));
  for (size_t j = 0; j < columns_.size(); ++j) {
    std::vector<double>& column = columns_[j];
    const Moments& moments = moments_[j];
    const double centre = intercept ? moments.mean : 0;
    lengths_.push_back(std::hypot(moments.sd, moments.mean - centre) * std::sqrt(column.size()));
    const double inverse = lengths_[j] > 0 ? 1 / lengths_[j] : 0;
    for (double& value : column) value = (value - centre) * inverse;

    std::vector<double> row;
    for (size_t k = 0; k < j; ++k)
      row.push_back((dot(column, columns_[k]) - dot(row, factor_[k])) / factor_[k][k]);
    const double share = dot(column, column) - dot(row, row);
    if (share < kLeastShare) {
      back_substitute(row);
      for (size_t k = 0; k < j; ++k)
        if (std::abs(row[k]) > std::sqrt(kLeastShare)) collinear_.push_back(static_cast<int>(k));
      collinear_.push_back(static_cast<int>(j));
      return;
    }
    row.push_back(std::sqrt(share));
    factor_.push_back(std::move(row));
  }
}

void LeastSquares::back_substitute(std::vector<double>& x) const {
  for (size_t j = x.size(); j-- > 0;) {
    x[j] /= factor_[j][j];
    for (size_t k = 0; k < j; ++k) x[k] -= factor_[j][k] * x[j];
  }
}

std::vector<double> LeastSquares::fit(std::span<double> response) const {
  std::vector<double> slopes;
  for (size_t j = 0; j < columns_.size(); ++j)
    slopes.push_back((dot(response, columns_[j]) - dot(slopes, factor_[j])) / factor_[j][j]);
  back_substitute(slopes);
  for (size_t j = 0; j < columns_.size(); ++j) {
    const double slope = slopes[j];
    for (size_t i = 0; i < response.size(); ++i) response[i] -= slope * columns_[j][i];
    slopes[j] /= lengths_[j];
  }
  return slopes;
}

Explained fit_within_levels(std::span<const double> column, bool centred,
                            std::span<const int32_t> level, std::span<double> residuals) {
  struct Sums {
    double count = 0, z = 0, zz = 0, r = 0, zr = 0;
  };
  std::vector<Sums> sums = large_vector<Sums>(std::ranges::max(level) + 1);
  // A level's rows tend to be together, and its sums then stay in registers.
  for (size_t start = 0, i = 0; start < level.size(); start = i) {
    const int32_t l = level[start];
    Sums s = l < 0 ? Sums{} : sums[l];
    for (; i < level.size() && level[i] == l; ++i)
      s = {s.count + 1, s.z + column[i], s.zz + column[i] * column[i], s.r + residuals[i],
           s.zr + column[i] * residuals[i]};
    if (l >= 0) sums[l] = s;
  }
  struct Line {
    double centre = 0, slope = 0;
  };
  std::vector<Line> lines = large_vector<Line>(sums.size());
  Explained explained;
  for (size_t l = 0; l < sums.size(); ++l) {
    const Sums& s = sums[l];
    const double centre = centred && s.count > 0 ? s.z / s.count : 0;
    const double information = s.zz - centre * s.z;
    if (information <= kLeastShare * s.zz) continue;
    lines[l] = {centre, (s.zr - centre * s.r) / information};
    explained.squares += lines[l].slope * lines[l].slope * information;
    explained.information += information;
    ++explained.levels;
  }
  for (size_t i = 0; i < level.size(); ++i)
    if (level[i] >= 0) residuals[i] -= lines[level[i]].slope * (column[i] - lines[level[i]].centre);
  return explained;
}

}  // namespace tenon
