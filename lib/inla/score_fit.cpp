#include "inla/score_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "numeric/error.hpp"
#include "numeric/normal.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {
namespace {

// Knots are at the quantiles of normal scores this far apart, so that a gap between two, over this
// number, is a local standard deviation.
constexpr double kKnotSpacing = 0.6;
constexpr int kKnots = 12;

using PerPiece = Eigen::Array<double, kKnots + 1, 1>;

// A quadratic spline that goes straight on past both ends. Piece k ends at knot k.
struct Spline {
  std::vector<double> knots;
  Matrix pieces;  // each column a polynomial in the distance from the piece's origin

  int piece(double x) const {
    int count = 0;
    for (const double knot : knots) count += knot <= x ? 1 : 0;
    return count;
  }
  double origin(int piece) const { return knots[std::max(piece - 1, 0)]; }
  double width(int piece) const { return knots[piece] - knots[piece - 1]; }
  double local_sd(int piece) const { return width(piece) / kKnotSpacing; }
  double at(int k, double x) const {
    const double t = x - origin(k);
    return pieces(0, k) + t * (pieces(1, k) + t * pieces(2, k));
  }
};

double knot_probability(int k) { return normal_cdf(kKnotSpacing * (k - 0.5 * (kKnots - 1))); }

// From a histogram of t / (1 + |t|), where t is the standardised value.
std::vector<double> knot_quantiles(const ScoredValues& points, double mean, double sd) {
  constexpr int kHalf = 256;
  std::array<double, 2 * kHalf + 1> masses{};
  for (size_t i = 0; i < points.value.size(); ++i) {
    const double distance = points.value[i] - mean;
    masses[static_cast<int>(kHalf * (1 + distance / (sd + std::abs(distance))))] +=
        points.weight[i];
  }
  std::vector<double> quantiles(kKnots);
  int bin = 0;
  double below = 0;
  for (int k = 0; k < kKnots; ++k) {
    const double probability = knot_probability(k);
    while (below + masses[bin] < probability) below += masses[bin++];
    const double squashed = (bin + (probability - below) / masses[bin]) / kHalf - 1;
    quantiles[k] = mean + sd * squashed / (1 - std::abs(squashed));
  }
  return quantiles;
}

// At quantiles, as far out as the points can place them, and evenly beyond.
std::vector<double> place_knots(const ScoredValues& points, double mean, double sd,
                                double effective_size) {
  constexpr double kPointsBeyond = 4;
  const std::vector<double> quantiles = knot_quantiles(points, mean, sd);
  constexpr int kMiddle = kKnots / 2;
  const double core_gap =
      std::max((quantiles[kMiddle + 1] - quantiles[kMiddle - 2]) / 3, 1e-3 * sd);
  const double centre = 0.5 * (quantiles[kMiddle - 1] + quantiles[kMiddle]);
  std::vector<double> knots(kKnots);
  for (const int side : {-1, 1}) {
    double gap = core_gap;
    double knot = centre + 0.5 * side * gap;
    for (int outer = kMiddle - 1; outer >= 0; --outer) {
      const int k = side < 0 ? outer : kKnots - 1 - outer;
      if (outer < kMiddle - 1) {
        if (knot_probability(outer) * effective_size > kPointsBeyond) {
          gap = std::max(side * (quantiles[k] - knot), 0.8 * gap);
        }
        knot += side * gap;
      }
      knots[k] = knot;
    }
  }
  return knots;
}

// The unknowns are the spline's height at the first knot and its slope at each.
class Regression {
 public:
  Regression(const ScoredValues& points, std::vector<double> knots)
      : points_(points),
        spline_{std::move(knots), Matrix(3, kKnots + 1)},
        pieces_(points.value.size()) {
    Eigen::Matrix<double, 5, kKnots + 1> powers = decltype(powers)::Zero();
    Eigen::Matrix<double, 3, kKnots + 1> products = decltype(products)::Zero();
    Eigen::Matrix<double, 3, kKnots + 1> slopes = products;
    for (size_t i = 0; i < points.value.size(); ++i) {
      const double weight = points.weight[i];
      if (weight == 0) continue;
      int k = pieces_[i] = spline_.piece(points.value[i]);
      double t = points.value[i] - spline_.origin(k);
      double term = weight;
      for (int power = 0; power < 5; ++power, term *= t) powers(power, k) += term;
      slopes.col(k) += weight * Eigen::Vector3d(0, 1, 2 * t);

      k = spline_.piece(points.linear[i]);
      t = points.linear[i] - spline_.origin(k);
      const double score = points.score[i];
      products.col(k) += weight * Eigen::Vector3d(score, score * t + 1, (score * t + 2) * t);
    }
    make_bases();
    for (int k = 0; k <= kKnots; ++k) {
      Eigen::Matrix3d local;
      for (int i = 0; i < 3; ++i) local.col(i) = powers.col(k).segment<3>(i);
      gram_ += bases_[k].lazyProduct(Basis(bases_[k].lazyProduct(local)).transpose());
      matching_ -= bases_[k].lazyProduct(slopes.col(k));
      identity_ += bases_[k].lazyProduct(products.col(k));
    }
  }

  // A Gaussian's score is a straight line, so each change of slope has a normal prior around zero.
  // `noise` is, per piece, the sampling variance that the mean score would have if all were like
  // it.
  const Spline& solve(const PerPiece& noise, double trust) {
    constexpr double kBendSd = 0.5;
    Matrix system = gram_;
    for (int k = 1; k < kKnots; ++k) {
      const double unit = spline_.local_sd(k) * spline_.local_sd(kKnots / 2);
      const double penalty = noise[k] * std::pow(unit / kBendSd, 2);
      system.block<2, 2>(k, k) += penalty * Eigen::Matrix2d{{1, -1}, {-1, 1}};
    }
    const Vector unknowns = system.llt().solve(matching_ + trust * identity_);
    for (int k = 0; k <= kKnots; ++k) {
      spline_.pieces.col(k) = bases_[k].transpose().lazyProduct(unknowns);
    }
    return spline_;
  }

  // Returns the whole sample's noise, and writes each piece's, which leans on it where points are
  // few.
  double measure_noise(PerPiece& noise) const {
    constexpr double kBorrowedPoints = 3;
    PerPiece mass = PerPiece::Constant(1e-100);
    PerPiece squares = mass;
    noise.setZero();
    for (size_t i = 0; i < points_.value.size(); ++i) {
      const double weight = points_.weight[i];
      const int k = pieces_[i];
      mass[k] += weight;
      squares[k] += weight * weight;
      noise[k] += std::pow(weight * (points_.score[i] - spline_.at(k, points_.value[i])), 2);
    }
    const double total = noise.sum();
    const PerPiece count = mass.square() / squares;
    noise = (count * noise / mass + kBorrowedPoints * total) / (count + kBorrowedPoints);
    return total;
  }

 private:
  // One piece's polynomial for each unknown.
  using Basis = Eigen::Matrix<double, kKnots + 1, 3>;

  void make_bases() {
    bases_[0].setZero();
    bases_[0](0, 0) = bases_[0](1, 1) = 1;
    for (int k = 1; k <= kKnots; ++k) {
      const double width = k == 1 ? 0 : spline_.width(k - 1);
      bases_[k].setZero();
      bases_[k].col(0) = bases_[k - 1].lazyProduct(Eigen::Vector3d(1, width, width * width));
      bases_[k](k, 1) = 1;
      if (k == kKnots) break;
      bases_[k](k + 1, 2) = 0.5 / spline_.width(k);
      bases_[k](k, 2) = -bases_[k](k + 1, 2);
    }
  }

  const ScoredValues& points_;
  Spline spline_;
  std::vector<int> pieces_;  // of each point
  std::array<Basis, kKnots + 1> bases_;
  Matrix gram_ = Matrix::Zero(kKnots + 1, kKnots + 1);
  Vector matching_ = Vector::Zero(kKnots + 1);  // the right-hand side from the values alone
  Vector identity_ = matching_;                 // the control variate, whose mean is zero
};

// From the middle outward, to where nothing is left. Knots are quantiles, so the density must fall
// across the outer ones, whatever a few points there say.
GridDensity integrate(const Spline& score) {
  constexpr int kSteps = 6;  // per piece
  constexpr int kMiddle = kKnots / 2;
  constexpr int kOuterPieces = 2;
  constexpr double kLeastFall = 1.8;  // per local standard deviation
  constexpr double kGrowth = 1.15;
  constexpr double kDepth = 20;
  std::vector<double> nodes{score.knots[kMiddle]};
  std::vector<double> log_density{0};
  for (const int side : {1, -1}) {
    const auto advance = [&](double step, double slope, double least_fall) {
      nodes.push_back(nodes.back() + side * step);
      log_density.push_back(log_density.back() + step * std::min(side * slope, -least_fall));
    };
    int k = side > 0 ? kMiddle + 1 : kMiddle;
    for (; k > 0 && k < kKnots; k += side) {
      const double step = score.width(k) / kSteps;
      const bool outer = k <= kOuterPieces || k >= kKnots - kOuterPieces;
      for (int count = 0; count < kSteps; ++count) {
        advance(step, score.at(k, nodes.back() + 0.5 * side * step),
                outer ? kLeastFall / score.local_sd(k) : -INFINITY);
      }
    }
    const double floor = *std::max_element(log_density.begin(), log_density.end()) - kDepth;
    const double least_fall =
        std::max(kLeastFall / score.local_sd(k - side), -side * score.at(k, nodes.back()));
    for (double step = score.width(k - side) / kSteps; log_density.back() > floor;
         step *= kGrowth) {
      advance(step, score.at(k, nodes.back() + 0.5 * side * step), least_fall);
    }
    std::reverse(nodes.begin(), nodes.end());
    std::reverse(log_density.begin(), log_density.end());
  }
  return {std::move(nodes), std::move(log_density)};
}

}  // namespace

ScoreFit fit_scores(const ScoredValues& points) {
  const auto count = static_cast<Eigen::Index>(points.value.size());
  const auto weight = Eigen::ArrayXd::Map(points.weight.data(), count);
  const auto value = Eigen::ArrayXd::Map(points.value.data(), count);
  const auto linear = Eigen::ArrayXd::Map(points.linear.data(), count);
  const double mean = (weight * value).sum();
  const double variance = (weight * (value - mean).square()).sum();
  if (!std::isfinite(variance) || !linear.allFinite() || !(variance > 1e-26 * mean * mean)) {
    throw Error(Status::numerical,
                "INLA's points do not resolve the posterior; use MCMC, or stronger priors");
  }
  // The noise of points whose scores said nothing, and the share of it that the value's curvature
  // brings back.
  const double plain_noise = weight.square().sum() / variance;
  const double curved = 4 * (weight * (value - linear).square()).sum() / variance;

  Regression regression(points,
                        place_knots(points, mean, std::sqrt(variance), 1 / weight.square().sum()));
  PerPiece noise = PerPiece::Constant(0.1 * plain_noise);
  regression.solve(noise, 1);
  // Scores much noisier than the values themselves, as on a curved ridge, are trusted less.
  constexpr double kMatchingNoise = 4;
  const double trust =
      kMatchingNoise / (kMatchingNoise + regression.measure_noise(noise) / plain_noise);
  const double distrust = (1 - trust) * (1 - trust);
  const Spline& score = regression.solve(
      trust * trust * noise + (kMatchingNoise * distrust + curved + 1e-4) * plain_noise, trust);
  const double noise_left =
      trust * trust * regression.measure_noise(noise) + distrust * plain_noise;
  return {integrate(score), std::sqrt(noise_left * variance)};
}

}  // namespace tenon
