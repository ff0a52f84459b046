// The slope of the outer vector's exact log density is the mean of the joint density's slope over
// the field's conditional posterior. That posterior is approximated by moving, stretching and
// skewing each coordinate of the Laplace approximation,
//
//     z = centre + scale * x + skew * (x^2 - 1),    x from the Gaussian,
//
// to raise the evidence lower bound; what is left of the log ratio of the two densities enters to
// first order. The draws are fixed and come with their mirror images.
#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>

#include "laplace/approximation.hpp"
#include "numeric/parallel.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

using Array = Eigen::ArrayXd;

class SkewedField {
 public:
  // The evaluator is at the field's mode.
  SkewedField(const Approximation& fit, const Evaluator& evaluator, int threads)
      : fit_(fit),
        size_(fit.map.field_size()),
        mode_(evaluator.position.tail(size_)),
        mode_score_(evaluator.gradient.tail(size_)),
        centre_(mode_),
        scale_(Array::Ones(size_)),
        skew_(Array::Zero(size_)) {
    for (int thread = 0; thread < threads; ++thread) {
      evaluators_.emplace_back(fit, 1).position = evaluator.position;
    }
  }

  // One Newton step on the bound, with the curvature that it has at a standard normal.
  void improve(int batches) {
    constexpr double kDifference = 1e-4;
    enum : uint8_t { kCentre, kScale, kSkew, kVariance, kSums };
    std::vector<Eigen::ArrayXXd> sums(batches, Eigen::ArrayXXd::Zero(size_, kSums));
    for_pairs(batches, [&](int pair, const Array& x, double, Evaluator& evaluator) {
      Eigen::ArrayXXd& sum = sums[pair / kLanes];
      const auto score = evaluator.gradient.tail(size_).array();
      // The Gaussian's share of the score has a known mean, and is taken out to spare its noise.
      evaluate(mode_ + kDifference * x, evaluator);
      const Array linear = scale_ * (score - mode_score_) / kDifference;
      for (const double side : {1.0, -1.0}) {
        evaluate(position(side * x), evaluator);
        sum.col(kCentre) += score;
        sum.col(kScale) += (side * score - linear) * x;
        sum.col(kSkew) += score * (x.square() - 1);
        sum.col(kVariance) += x.square();
      }
    });
    Eigen::ArrayXXd mean = Eigen::ArrayXXd::Zero(size_, kSums);
    for (const Eigen::ArrayXXd& sum : sums) mean += sum / (2 * kLanes * batches);
    Vector centre_step = mean.col(kCentre);
    fit_.map.solve_field(centre_step);
    centre_ += centre_step.array();
    const Array variance = mean.col(kVariance);
    const Array skew_step =
        (mean.col(kSkew) - 4 * skew_ * variance) / (6 * variance.max(1).square());
    skew_ = (skew_ + skew_step).max(-kMostSkew).min(kMostSkew);
    scale_ = (scale_ + 0.5 * (mean.col(kScale) - scale_ + 1 / scale_)).max(0.7).min(1.5);
  }

  // Per pair of draws: the mean slope in the outer vector, and its product with the log ratio.
  Matrix slopes(int batches) {
    const Eigen::Index outer = fit_.peak.x.size();
    const int pairs = batches * kLanes;
    Matrix gradients(outer, 2 * pairs);
    Array ratios(2 * pairs);
    for_pairs(batches, [&](int pair, const Array& x, double log_density, Evaluator& evaluator) {
      for (const int k : {2 * pair, 2 * pair + 1}) {
        const double side = k % 2 == 0 ? 1 : -1;
        const Array jacobian = (scale_ + 2 * side * skew_ * x).max(0.2);
        ratios[k] = evaluate(position(side * x), evaluator) - log_density + jacobian.log().sum();
        gradients.col(k) = evaluator.gradient.head(outer);
      }
    });
    const Vector mean = gradients.rowwise().mean();
    ratios -= ratios.mean();
    Matrix result(outer, pairs);
    for (int pair = 0; pair < pairs; ++pair) {
      result.col(pair) = mean;
      for (const int k : {2 * pair, 2 * pair + 1}) {
        result.col(pair) += 0.5 * (1 + ratios[k]) * (gradients.col(k) - mean);
      }
    }
    return result;
  }

 private:
  static constexpr double kMostSkew = 0.15;

  // Visits kLanes fresh draws of x per batch, each with its number and log density.
  void for_pairs(int batches,
                 const std::function<void(int, const Array&, double, Evaluator&)>& visit) {
    parallel_for(batches, static_cast<int>(evaluators_.size()), [&](int batch, int thread) {
      Random random(rounds_, batch);
      const SharedMap::FieldDraws draws = fit_.map.draw_fields(random);
      for (int k = 0; k < kLanes; ++k) {
        visit(batch * kLanes + k, draws.z.col(k), draws.log_density[k], evaluators_[thread]);
      }
    });
    ++rounds_;
  }
  Array position(const Array& x) const { return centre_ + scale_ * x + skew_ * (x.square() - 1); }
  double evaluate(const Array& z, Evaluator& evaluator) const {
    evaluator.position.tail(size_) = z;
    return evaluator.integrated();
  }

  const Approximation& fit_;
  const int size_;
  const Array mode_;
  const Array mode_score_;
  Array centre_;
  Array scale_;
  Array skew_;
  std::deque<Evaluator> evaluators_;  // per thread
  int rounds_ = 0;
};

}  // namespace

void measure_tilt(Approximation& fit, Evaluator& evaluator, int threads, const Progress& progress) {
  constexpr int kImprovements = 2;
  constexpr int kLeastPairs = 128;
  constexpr double kWantedError = 0.01;  // in posterior standard deviations
  constexpr double kBudget = 4e8;        // nanoseconds
  FieldCorrection& correction = fit.correction;
  Vector laplace;
  evaluator.at_outer(correction.centre, laplace);
  const int most_pairs = static_cast<int>(std::min(kBudget / fit.cost(Care::quick), 2048.0));
  SkewedField field(fit, evaluator, std::min(threads, packs_for(kLeastPairs)));
  for (int step = 0; step < kImprovements; ++step) {
    progress.report("measuring the field", 0.2 * step);
    field.improve(packs_for(std::clamp(most_pairs / 8, 48, 128)));
  }
  const auto spread_of = [&](const Matrix& slopes) {  // of one pair, in posterior sds
    const Matrix shifts = fit.peak.covariance * Matrix(slopes.colwise() - slopes.rowwise().mean());
    const Array variances =
        shifts.rowwise().squaredNorm().array() / fit.peak.covariance.diagonal().array();
    return std::sqrt(variances.maxCoeff() / static_cast<double>(slopes.cols()));
  };
  Matrix slopes = field.slopes(packs_for(kLeastPairs));
  const double wanted = std::pow(spread_of(slopes) / kWantedError, 2);
  if (wanted > kLeastPairs && most_pairs > kLeastPairs) {
    slopes = field.slopes(packs_for(static_cast<int>(std::min<double>(wanted, most_pairs))));
  }
  const auto pairs = static_cast<double>(slopes.cols());
  correction.error = spread_of(slopes) / std::sqrt(pairs);
  if (!std::isfinite(correction.error)) {
    correction.error = 1;
    return;
  }
  // Where Laplace's method is as good as the draws can tell, their noise is kept out.
  const Vector mean = slopes.rowwise().mean();
  const Vector gap = mean - laplace;
  const Matrix deviations = slopes.colwise() - mean;
  const double noise =
      deviations.cwiseProduct(Matrix(fit.peak.covariance * deviations)).sum() / (pairs * pairs);
  correction.tilt = gap * std::max(0.0, 1 - noise / gap.dot(fit.peak.covariance * gap));
}

}  // namespace tenon
