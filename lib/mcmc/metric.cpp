#include "mcmc/metric.hpp"

#include <utility>

#include "mcmc/kernels.hpp"

namespace tenon {

Metric::Metric(int size, std::vector<double> factor) : size_(size), factor_(std::move(factor)) {
  if (is_diagonal()) {
    columns_.resize(packs());
    for (int i = 0; i < size_; ++i) entry(columns_.data(), i) = factor_[i];
    return;
  }
  columns_.resize(static_cast<size_t>(size_) * packs());
  rows_.resize(columns_.size());
  for (int j = 0; j < size_; ++j) {
    for (int i = j; i < size_; ++i) {
      entry(&columns_[j * packs()], i) = entry(&rows_[i * packs()], j) = at(i, j);
    }
  }
}

double Metric::at(int row, int column) const {
  if (row >= size_ || column >= size_) return row == column ? 1 : 0;
  if (is_diagonal()) return row == column ? factor_[row] : 0;
  return factor_[column * size_ + row];
}

void Metric::multiply(const Pack* in, Pack* out) const {
  if (is_diagonal()) return multiply_entries(columns_.data(), in, out, packs());
  multiply_matrix(columns_.data(), size_, in, out, packs());
}

void Metric::multiply_transposed(const Pack* in, Pack* out) const {
  if (is_diagonal()) return multiply(in, out);
  multiply_matrix(rows_.data(), size_, in, out, packs());
}

void Metric::solve(Pack* x) const {
  for (int j = 0; j < size_; ++j) {
    const double solved = entry(x, j) /= at(j, j);
    if (is_diagonal()) continue;
    for (int i = j + 1; i < size_; ++i) entry(x, i) -= factor_[j * size_ + i] * solved;
  }
}

void Metric::solve_transposed(Pack* x) const {
  if (is_diagonal()) return solve(x);
  for (int j = size_ - 1; j >= 0; --j) {
    double sum = entry(x, j);
    for (int i = j + 1; i < size_; ++i) sum -= factor_[j * size_ + i] * entry(x, i);
    entry(x, j) = sum / at(j, j);
  }
}

}  // namespace tenon
