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

#include "laplace/approximation.hpp"
#include "numeric/random.hpp"

namespace tenon {
namespace {

using Array = Eigen::ArrayXd;

class SkewedField {
 public:
  // The evaluator is at the field's mode.
  SkewedField(const Approximation& fit, Evaluator& evaluator)
      : fit_(fit),
        evaluator_(evaluator),
        size_(fit.map.field_size()),
        mode_(evaluator.position.tail(size_)),
        mode_score_(evaluator.gradient.tail(size_)),
        centre_(mode_),
        scale_(Array::Ones(size_)),
        skew_(Array::Zero(size_)) {}

  // One Newton step on the bound, with the curvature that it has at a standard normal.
  void improve(int pairs) {
    constexpr double kDifference = 1e-4;
    Vector in_centre = Vector::Zero(size_);
    Array in_scale = Array::Zero(size_);
    Array in_skew = Array::Zero(size_);
    Array variance = Array::Zero(size_);
    for (int pair = 0; pair < pairs; ++pair) {
      draw();
      // The Gaussian's share of the score has a known mean, and is taken out to spare its noise.
      evaluate(mode_ + kDifference * x_);
      const Array linear = scale_ * (score() - mode_score_) / kDifference;
      for (const double side : {1.0, -1.0}) {
        evaluate(position(side));
        in_centre += score().matrix() / (2 * pairs);
        in_scale += (side * score() - linear) * x_ / (2 * pairs);
        in_skew += score() * (x_.square() - 1) / (2 * pairs);
      }
      variance += x_.square() / pairs;
    }
    fit_.map.solve_field(in_centre);
    centre_ += in_centre.array();
    const Array skew_step = (in_skew - 4 * skew_ * variance) / (6 * variance.max(1).square());
    skew_ = (skew_ + skew_step).max(-kMostSkew).min(kMostSkew);
    scale_ = (scale_ + 0.5 * (in_scale - scale_ + 1 / scale_)).max(0.7).min(1.5);
  }

  // Per pair of draws: the mean slope in the outer vector, and its product with the log ratio.
  Matrix slopes(int pairs) {
    const Eigen::Index outer = fit_.peak.x.size();
    Matrix gradients(outer, 2 * pairs);
    Array ratios(2 * pairs);
    for (int k = 0; k < 2 * pairs; ++k) {
      if (k % 2 == 0) draw();
      const double side = k % 2 == 0 ? 1 : -1;
      const Array jacobian = (scale_ + 2 * side * skew_ * x_).max(0.2);
      ratios[k] = evaluate(position(side)) + half_square_ + jacobian.log().sum();
      gradients.col(k) = evaluator_.gradient.head(outer);
    }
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

  void draw() {
    Vector normals(size_);
    random_.fill_normal(span_of(normals));
    half_square_ = 0.5 * normals.squaredNorm();
    fit_.map.draw_field(normals);
    x_ = normals;
  }
  Array position(double side) const {
    return centre_ + side * scale_ * x_ + skew_ * (x_.square() - 1);
  }
  Array score() const { return evaluator_.gradient.tail(size_); }
  double evaluate(const Array& z) {
    evaluator_.position.tail(size_) = z;
    return evaluator_.integrated();
  }

  const Approximation& fit_;
  Evaluator& evaluator_;
  const int size_;
  const Array mode_;
  const Array mode_score_;
  Array centre_;
  Array scale_;
  Array skew_;
  Random random_{0, 0};
  Array x_;
  double half_square_ = 0;
};

}  // namespace

void measure_tilt(Approximation& fit, Evaluator& evaluator, const Progress& progress) {
  constexpr int kImprovements = 2;
  constexpr int kLeastPairs = 128;
  constexpr double kWantedError = 0.01;  // in posterior standard deviations
  constexpr double kBudget = 4e8;        // nanoseconds
  FieldCorrection& correction = fit.correction;
  Vector laplace;
  evaluator.at_outer(correction.centre, laplace);
  const int most_pairs = static_cast<int>(std::min(kBudget / fit.cost(Care::quick), 2048.0));
  SkewedField field(fit, evaluator);
  for (int step = 0; step < kImprovements; ++step) {
    progress.report("measuring the field", 0.2 * step);
    field.improve(std::clamp(most_pairs / 8, 48, 128));
  }
  const auto spread_of = [&](const Matrix& slopes) {  // of one pair, in posterior sds
    const Matrix shifts = fit.peak.covariance * Matrix(slopes.colwise() - slopes.rowwise().mean());
    const Array variances =
        shifts.rowwise().squaredNorm().array() / fit.peak.covariance.diagonal().array();
    return std::sqrt(variances.maxCoeff() / static_cast<double>(slopes.cols()));
  };
  Matrix slopes = field.slopes(kLeastPairs);
  const double wanted = std::pow(spread_of(slopes) / kWantedError, 2);
  if (wanted > kLeastPairs && most_pairs > kLeastPairs) {
    slopes = field.slopes(static_cast<int>(std::min<double>(wanted, most_pairs)));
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
