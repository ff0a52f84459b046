#include "inla/outer_sample.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "numeric/log_sum.hpp"
#include "numeric/parallel.hpp"
#include "numeric/sobol.hpp"
#include "posterior/marginal.hpp"

namespace tenon {
namespace {

Vector normalised(const Vector& log_weights, double power) {
  const double top = log_weights.maxCoeff();
  const Vector weights = log_weights.unaryExpr([&](double value) {
    constexpr double kNegligible = -40;
    return power * (value - top) > kNegligible ? std::exp(power * (value - top)) : 0;
  });
  return weights / weights.sum();
}

// The weights raised to the highest power, up to one, that leaves `least` effective points.
Vector temper(const Vector& log_weights, double least) {
  constexpr int kMaxSteps = 40;
  double power = 1;
  Vector weights = normalised(log_weights, power);
  for (int step = 0; step < kMaxSteps && least * weights.squaredNorm() > 1; ++step) {
    weights = normalised(log_weights, power *= 0.8);
  }
  return weights;
}

}  // namespace

OuterSample::OuterSample(const Approximation& approximation, Care care)
    : approximation_(approximation),
      care_(care),
      points_(approximation.peak.x.size(), 0),
      gradients_(points_),
      values_(approximation.density.parameters().parameters().size(), 0),
      centre_(approximation.peak.x),
      spread_(approximation.peak.covariance) {}

void OuterSample::extend(int count, int threads, const Progress& progress, double done) {
  // Where few dimensions make it affordable, some points look for tails that the proposal lacks.
  constexpr int kMaxDefendedDimension = 24;
  constexpr int kFewPoints = 128;
  constexpr double kWider = 1.6;
  if (size() == 0 || centre_.size() == 0) {
    evaluate(Proposal::gaussian(centre_, approximation_.peak.covariance), count, threads, progress,
             done);
  } else {
    const Proposal proposal = fit_proposal();
    const bool defended = centre_.size() <= kMaxDefendedDimension;
    const int wide = defended ? count / 8 : 0;
    const int scouts = defended && size() >= kFewPoints ? count / 4 : 0;
    if (scouts > 0) evaluate(scout_proposal(), scouts, threads, progress, done);
    if (wide > 0) evaluate(proposal.widened(kWider), wide, threads, progress, done);
    evaluate(proposal, count - wide - scouts, threads, progress, done);
  }
  weigh();
  if (centre_.size() > 0) estimate_moments();
}

void OuterSample::evaluate(const Proposal& proposal, int count, int threads,
                           const Progress& progress, double done) {
  const int first = size();
  const auto dimension = static_cast<int>(centre_.size());
  const Vector earlier_density = proposal.log_density(points_);
  for (int i = 0; i < first; ++i) {
    log_mixture_[i] = log_add_exp(log_mixture_[i], earlier_density[i] + std::log(count));
  }
  for (Matrix* matrix : {&points_, &gradients_, &values_}) {
    matrix->conservativeResize(Eigen::NoChange, first + count);
  }
  log_posterior_.conservativeResize(first + count);
  log_mixture_.conservativeResize(first + count);

  constexpr double kWorthThreads = 1e6;
  if (count * approximation_.cost(care_) < kWorthThreads) threads = 1;
  std::deque<Evaluator> evaluators;
  for (int thread = 0; thread < std::min(threads, count); ++thread)
    evaluators.emplace_back(approximation_, 1, care_);
  const ParameterMap& map = approximation_.density.parameters();
  const Sobol sobol(dimension, rounds_.size());
  parallel_for(count, threads, [&](int task, int thread) {
    if (thread == 0) progress.report("integrating", done);
    const int i = first + task;
    Evaluator& evaluator = evaluators[thread];
    Vector gradient(dimension);
    sobol.point(task, span_of(gradient));
    const Vector outer = proposal.transform(span_of(gradient));
    const double value = evaluator.at_outer(outer, gradient);
    points_.col(i) = outer;
    const std::span<double> values(values_.col(i).data(), values_.rows());
    std::fill(values.begin(), values.end(), 0);
    map.report(span_of(evaluator.point), evaluator.workspace.natural, values);
    for (size_t p = 0; p < values.size(); ++p) {
      values[p] = to_normal_scale(map.parameters()[p].support, values[p]);
      if (!std::isfinite(values[p])) values[p] = std::copysign(20, values[p]);
    }
    const bool finite = std::isfinite(value) && gradient.allFinite();
    log_posterior_[i] = finite ? value : -INFINITY;
    gradients_.col(i) = finite ? gradient : Vector::Zero(dimension);
  });

  rounds_.push_back({proposal, count});
  const Matrix fresh = points_.rightCols(count);
  log_mixture_.tail(count).setConstant(-INFINITY);
  for (const Round& round : rounds_) {
    const Vector density = round.proposal.log_density(fresh).array() + std::log(round.count);
    for (int i = 0; i < count; ++i)
      log_mixture_[first + i] = log_add_exp(log_mixture_[first + i], density[i]);
  }
}

void OuterSample::weigh() {
  constexpr double kLeastEffective = 50;
  log_weights_ = Vector(log_posterior_ - log_mixture_);
  Eigen::Index top = 0;
  if (!std::isfinite(log_weights_.maxCoeff(&top))) {
    throw Error(
        Status::numerical,
        "the posterior density is not finite around its mode; use MCMC, or stronger priors");
  }
  weights_ = normalised(log_weights_, 1);
  effective_size_ = 1 / weights_.squaredNorm();
  log_evidence_ = log_weights_[top] - std::log(weights_[top]);
  const double least = std::min(kLeastEffective, 0.4 * size());
  degenerate_ = effective_size_ < least;
  weights_ = temper(log_weights_, least);
  const double spanning = 2.0 * static_cast<double>(centre_.size());
  broad_weights_ = temper(log_weights_, std::clamp(spanning, least, 0.7 * size()));
}

double OuterSample::audit(int threads) const {
  constexpr double kShareOfWork = 0.1;
  if (care_ == Care::thorough || approximation_.density.blocks().active == 0 ||
      centre_.size() == 0) {
    return 0;
  }
  const double affordable = kShareOfWork * size() * approximation_.cost(Care::quick) /
                            approximation_.cost(Care::thorough);
  const int count = static_cast<int>(std::clamp(affordable, 6.0, 48.0));
  // Frozen sites fail far out along some axis, so such points are picked more often and count less.
  const Eigen::ArrayXd reach =
      white_points_.array().square().square().rowwise().mean().min(1e3) + 0.3;
  const Eigen::ArrayXd chances = weights_.array() * reach / (weights_.array() * reach).sum();
  Evaluator evaluator(approximation_, threads, Care::thorough);
  Eigen::ArrayXd changes(count);
  Eigen::ArrayXd shares(count);
  Vector gradient;
  double below = 0;
  for (int k = 0, i = 0; k < count; ++k) {
    while (i + 1 < size() && (below + chances[i]) * count < k + 0.5) below += chances[i++];
    changes[k] = evaluator.at_outer(points_.col(i), gradient) - log_posterior_[i];
    shares[k] = 1 / reach[i];
  }
  // A point that was undervalued deserves more weight than it has.
  shares *= (changes - (shares * changes).sum() / shares.sum()).max(0).min(5).exp();
  shares /= shares.sum();
  const double spread = std::sqrt((shares * (changes - (shares * changes).sum()).square()).sum());
  return std::isnan(spread) ? INFINITY : spread;
}

// The precision is the slope of the gradients on the points, and the mean is where that line
// crosses zero. For a Gaussian both are exact, whatever the weights.
void OuterSample::estimate_moments() {
  constexpr double kMostGrowth = 6;
  constexpr double kMostShrinkage = 50;
  const auto whiten = [&] {
    // Built apart and moved in: Eigen frees twice if memory runs out while it resizes.
    white_points_ =
        Matrix(Matrix(spread_.inverse * Matrix(points_.colwise() - centre_)).transpose());
    white_gradients_ = Matrix(Matrix(gradients_.transpose()) * spread_.root);
    white_mean_ = white_points_.transpose() * broad_weights_;
    const Matrix centred = white_points_.rowwise() - white_mean_.transpose();
    Matrix weighted = (broad_weights_.asDiagonal() * centred).transpose();
    white_precision_ = positive_inverse(weighted * centred);
    return weighted;
  };
  const Matrix weighted = whiten();
  const Matrix slopes = white_precision_ * Matrix(weighted * white_gradients_);
  const Spectrum precision(-slopes);
  const Matrix fitted =
      precision.with(precision.values.array().max(1 / kMostGrowth).min(kMostShrinkage).inverse());
  Matrix residuals = white_gradients_ - Matrix(white_points_ * slopes);
  residuals.rowwise() -= Vector(residuals.transpose() * broad_weights_).transpose();
  // Where the gradients are far from linear, the weighted points say more than they do.
  const Matrix sampled = positive_inverse(white_precision_);
  const Vector noise = Matrix(residuals.cwiseAbs2().transpose()) * broad_weights_;
  const double trust = 1 / (1 + std::pow(noise.cwiseProduct(sampled.diagonal()).maxCoeff() / 2, 2));
  const Matrix covariance = trust * fitted + (1 - trust) * sampled;
  Vector step = trust * fitted * Vector(white_gradients_.transpose() * broad_weights_);
  step /= std::max(1.0, step.cwiseAbs().maxCoeff());
  centre_ += spread_.root * Vector(white_mean_ + step);
  spread_ = CovarianceRoot(Matrix(spread_.root * covariance) * Matrix(spread_.root.transpose()));
  whiten();
}

Proposal OuterSample::fit_proposal() const {
  std::vector<GridDensity> axes;
  for (Eigen::Index k = 0; k < centre_.size(); ++k) {
    const std::span<const double> values(white_points_.col(k).data(), size());
    const std::span<const double> scores(white_gradients_.col(k).data(), size());
    axes.push_back(fit_scores({span_of(broad_weights_), values, values, scores}).density);
  }
  return {centre_, spread_, axes};
}

// Around the far points whose weights are heaviest: there the proposals fall short, as they do in a
// funnel's mouth or along a ridge, and each round follows it further.
Proposal OuterSample::scout_proposal() const {
  const Vector reach = white_points_.rowwise().squaredNorm();
  Vector emphasis = (weights_.array() * reach.array()).square();
  emphasis /= emphasis.sum();
  const Vector mean = white_points_.transpose() * emphasis;
  const Matrix centred = white_points_.rowwise() - mean.transpose();
  Matrix covariance = Matrix((emphasis.asDiagonal() * centred).transpose()) * centred;
  covariance.diagonal().array() += 1;
  return Proposal::gaussian(centre_ + spread_.root * mean,
                            Matrix(spread_.root * covariance) * Matrix(spread_.root.transpose()));
}

ScoreFit OuterSample::marginal(const Vector& values) const {
  const double mean = values.dot(broad_weights_);
  const Vector weighted = (values.array() - mean) * broad_weights_.array();
  const Vector slope = white_precision_ * Vector(white_points_.transpose() * weighted);
  const Vector linear = (white_points_ * slope).array() + (mean - white_mean_.dot(slope));
  const Vector scores = white_gradients_ * Vector(slope / slope.squaredNorm());
  return fit_scores({span_of(weights_), span_of(values), span_of(linear), span_of(scores)});
}

}  // namespace tenon
