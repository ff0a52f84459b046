#include "predict/moment_summariser.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "numeric/normal.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {
namespace {

// Within these limits the expansion errs by about 0.02 sd at most.
constexpr double kMostSkewness = 0.6, kLeastKurtosis = -0.35, kMostKurtosis = 0.7;
constexpr double kLeastTail = 0.02;
constexpr int kMostBasisRows = 5;

// Each row is the sum of shares(row, k) * the row basis[k], offsets aside.
struct RowSpan {
  std::vector<int> basis;
  Matrix shares;
};

// Gaussian elimination on columns, which pivots on the largest entry and so keeps the shares small.
std::optional<RowSpan> span_rows(const LinearRows& rows, int inputs) {
  constexpr double kRounding = 1e-12;
  Matrix weights = Matrix::Zero(rows.size(), inputs);
  for (int row = 0; row < rows.size(); ++row) {
    for (const WeightedInput& term : rows.terms(row)) weights(row, term.input) += term.weight;
  }
  RowSpan found{{}, Matrix(rows.size(), kMostBasisRows)};
  for (auto column : weights.colwise()) {
    const double size = column.lpNorm<Eigen::Infinity>();
    if (size == 0) continue;
    const int rank = static_cast<int>(found.basis.size());
    for (int k = 0; k < rank; ++k) column -= double{column[found.basis[k]]} * found.shares.col(k);
    int pivot = 0;
    if (column.cwiseAbs().maxCoeff(&pivot) <= kRounding * size) continue;
    if (rank == kMostBasisRows) return std::nullopt;
    found.shares.col(rank) = column / column[pivot];
    for (int k = 0; k < rank; ++k)
      found.shares.col(k) -= double{found.shares(pivot, k)} * found.shares.col(rank);
    found.basis.push_back(pivot);
  }
  return found;
}

// Per row; all but the first are about the mean.
struct RowMoments {
  Eigen::ArrayXd mean, second, third, fourth;
};

// A row's square is a combination of the products of pairs of basis rows.
RowMoments moments_along(const RowSpan& span, std::vector<PerDraw> basis) {
  const Eigen::ArrayXd zero = Eigen::ArrayXd::Zero(span.shares.rows());
  RowMoments moments{zero, zero, zero, zero};
  const int rank = static_cast<int>(basis.size());
  const auto share = [&](int k) { return span.shares.col(k).array(); };
  for (int k = 0; k < rank; ++k) {
    const double mean = basis[k].mean();
    add_constant(-mean, basis[k]);
    moments.mean += mean * share(k);
  }
  std::vector<PerDraw> pairs;
  Eigen::ArrayXXd pair_shares(zero.size(), rank * (rank + 1) / 2);
  for (int i = 0; i < rank; ++i) {
    for (int j = 0; j <= i; ++j) {
      const int own = static_cast<int>(pairs.size());
      multiply(basis[j], pairs.emplace_back(basis[i]));
      pair_shares.col(own) = (i == j ? 1 : 2) * share(i) * share(j);
      const auto weight = pair_shares.col(own);
      moments.second += pairs[own].mean() * weight;
      for (int k = 0; k < rank; ++k)
        moments.third += mean_product(pairs[own], basis[k]) * weight * share(k);
      for (int k = 0; k <= own; ++k) {
        moments.fourth +=
            (k == own ? 1 : 2) * mean_product(pairs[own], pairs[k]) * weight * pair_shares.col(k);
      }
    }
  }
  return moments;
}

class NearNormal {
 public:
  // From central moments.
  NearNormal(double second, double third, double fourth)
      : sd_(std::sqrt(second)),
        skewness_(third / (second * sd_)),
        kurtosis_(fourth / (second * second) - 3) {}

  bool holds() const {
    return std::abs(skewness_) <= kMostSkewness && kurtosis_ >= kLeastKurtosis &&
           kurtosis_ <= kMostKurtosis;
  }
  double sd() const { return sd_; }
  // From the mean to the quantile whose normal score is z.
  double distance(double z) const {
    const double square = z * z;
    return sd_ *
           (z + skewness_ * (square - 1) * (1 / 6.0) + kurtosis_ * z * (square - 3) * (1 / 24.0) -
            skewness_ * skewness_ * z * (2 * square - 5) * (1 / 36.0));
  }

 private:
  double sd_, skewness_, kurtosis_;
};

}  // namespace

// A basket's posterior is a mixture, whose moments may hide its shape.
MomentSummariser::MomentSummariser(const Structure& structure,
                                   std::span<const double> probabilities, int draws)
    : draws_(draws),
      suits_(!structure.layout.baskets && std::ranges::all_of(probabilities, [](double p) {
        return p >= kLeastTail && p <= 1 - kLeastTail;
      })) {
  for (const double probability : probabilities) scores_.push_back(normal_quantile(probability));
}

bool MomentSummariser::summarise(const LinearRows& rows, const InputTable& table,
                                 CurveValues& values) const {
  if (!suits_) return false;
  const std::optional<RowSpan> span = span_rows(rows, static_cast<int>(table.size()));
  if (!span) return false;
  std::vector<PerDraw> basis;
  for (const int row : span->basis)
    basis.push_back(combine(0, rows.terms(row), table.data(), draws_));
  const RowMoments moments = moments_along(*span, std::move(basis));
  for (int row = 0; row < rows.size(); ++row) {
    const NearNormal shape(moments.second[row], moments.third[row], moments.fourth[row]);
    if (!shape.holds()) return false;
    const std::span<double> out = values.row(row);
    out[0] = rows.offset(row) + moments.mean[row];
    out[1] = shape.sd() * std::sqrt(draws_ / (draws_ - 1.0));
    for (size_t k = 0; k < scores_.size(); ++k) out[2 + k] = out[0] + shape.distance(scores_[k]);
  }
  return true;
}

bool MomentSummariser::summarise(FloatHazard hazard, std::span<double> row) const {
  constexpr double kLeastSd = 0.005;  // that the logarithms resolve
  if (!suits_ || draws_ % kFloatLanes != 0) return false;
  const HazardMoments moments = moments_of(hazard);
  const auto [m1, m2, m3, m4] = moments.powers;
  const NearNormal shape(m2 - m1 * m1, m3 - m1 * (3 * m2 - 2 * m1 * m1),
                         m4 - m1 * (4 * m3 - m1 * (6 * m2 - 3 * m1 * m1)));
  if (!shape.holds() || shape.sd() < kLeastSd) return false;
  row[0] = moments.survival.mean;
  row[1] = moments.survival.sd;
  for (size_t k = 0; k < scores_.size(); ++k)
    row[2 + k] = std::exp(-std::exp2(moments.origin + m1 + shape.distance(-scores_[k])));
  return true;
}

}  // namespace tenon
