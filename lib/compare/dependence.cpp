#include "compare/dependence.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/symmetric.hpp"

namespace tenon {
namespace {

constexpr size_t kPairsShown = 5;

using Variables = std::vector<std::span<const double>>;

bool is_free_parameter(const Fit& fit, const Quantity& quantity) {
  if (quantity.is_fixed(fit) || quantity.is_indicator(fit) || !quantity.is_plain()) return false;
  const Stored stored = quantity.inputs().front();
  if (stored.kind != Stored::Kind::parameter) return false;
  return sd_of(stored_draws(fit, stored)) > 0;
}

// A column per variable, with mean 0 and mean square 1.
Matrix standardised(const Variables& variables) {
  const auto count = static_cast<Eigen::Index>(variables.front().size());
  Matrix z(count, variables.size());
  for (Eigen::Index k = 0; k < z.cols(); ++k) {
    z.col(k) = Eigen::Map<const Vector>(variables[k].data(), count).array() - mean_of(variables[k]);
    z.col(k) *= std::sqrt(static_cast<double>(count)) / z.col(k).norm();
  }
  return z;
}

std::vector<double> correlations(const Matrix& z) {
  const Eigen::Index size = z.cols();
  std::vector<double> matrix(size * size, 1);
  for (Eigen::Index i = 0; i < size; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      matrix[i * size + j] = matrix[j * size + i] =
          z.col(i).dot(z.col(j)) / static_cast<double>(z.rows());
    }
  }
  return matrix;
}

// To first order, a sample correlation errs by the mean of x y - r (x^2 + y^2) / 2.
double mcse_of_correlation(const Fit& fit, const Variables& both, double r) {
  if (!is_sampled(fit)) return kUndefined;
  const Matrix z = standardised(both);
  const Vector influence = z.col(0).cwiseProduct(z.col(1)) - r / 2 * z.rowwise().squaredNorm();
  return ChainDiagnostics(span_of(influence), fit.draws().values.chains()).mcse_mean();
}

}  // namespace

Dependence::Pair Dependence::pair(size_t row, size_t column) const {
  const size_t cell = row * names_.size() + column;
  const std::array sides = {matrices_[0][cell], matrices_[1][cell]};
  return {row, column, sides, sides[0] - sides[1], kUndefined};
}

Dependence::Pair Dependence::measured_pair(size_t row, size_t column) const {
  Pair measured = pair(row, column);
  const auto mcse = [&](int side) {
    return mcse_of_correlation(*fits_[side], {draws_[side][row], draws_[side][column]},
                               measured.sides[side]);
  };
  measured.mcse = combined_mcse(mcse(0), mcse(1));
  return measured;
}

Dependence::Dependence(const Comparison& comparison, const Pairing& pairing)
    : fits_{comparison.fit(0), comparison.fit(1)} {
  if (!fits_[0]->has_draws() || !fits_[1]->has_draws()) return;
  std::vector<bool> seen(fits_[1]->parameters.size());  // a quantity may only rename a parameter
  for (const auto& pair : pairing.pairs) {
    if (!is_free_parameter(*fits_[0], pair[0]) || !is_free_parameter(*fits_[1], pair[1])) continue;
    const int index = pair[1].inputs().front().index;
    if (seen[index]) continue;
    seen[index] = true;
    if (names_.size() == kMaxCorrelated) {
      ++left_out_;
      continue;
    }
    names_.push_back(pair[0].name());
    for (const int side : {0, 1}) {
      draws_[side].push_back(stored_draws(*fits_[side], pair[side].inputs().front()));
    }
  }
  if (names_.empty()) return;

  for (const int side : {0, 1}) matrices_[side] = correlations(standardised(draws_[side]));
  for (size_t i = 0; i < names_.size(); ++i) {
    for (size_t j = i + 1; j < names_.size(); ++j) largest_.push_back(pair(i, j));
  }
  std::stable_sort(largest_.begin(), largest_.end(), [](const Pair& a, const Pair& b) {
    return std::abs(a.difference) > std::abs(b.difference);
  });
  largest_.resize(std::min(largest_.size(), kPairsShown));
  for (Pair& pair : largest_) pair = measured_pair(pair.row, pair.column);
}

}  // namespace tenon
