#include "inla/outer_sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "numeric/log_sum.hpp"
#include "numeric/parallel.hpp"
#include "numeric/sobol.hpp"
#include "posterior/marginal.hpp"

namespace tenon {
namespace {

constexpr double kFarShare = 0.25;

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

double order_statistic(Eigen::ArrayXd values, double share) {
  const auto rank = static_cast<Eigen::Index>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

double spread_of(const Eigen::ArrayXd& changes, Eigen::ArrayXd shares) {
  // A point that was undervalued deserves more weight than it has.
  shares *= (changes - (shares * changes).sum() / shares.sum()).max(0).min(5).exp();
  shares /= shares.sum();
  return std::sqrt((shares * (changes - (shares * changes).sum()).square()).sum());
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
    add_round(Proposal::gaussian(centre_, approximation_.peak.covariance), count, threads, progress,
              done);
  } else {
    const Proposal proposal = fit_proposal();
    const bool defended = centre_.size() <= kMaxDefendedDimension;
    const int wide = defended ? count / 8 : 0;
    const int scouts = defended && size() >= kFewPoints ? count / 4 : 0;
    if (scouts > 0) add_round(scout_proposal(), scouts, threads, progress, done);
    if (wide > 0) add_round(proposal.widened(kWider), wide, threads, progress, done);
    add_round(proposal, count - wide - scouts, threads, progress, done);
  }
  weigh();
  if (centre_.size() > 0) estimate_moments();
}

void OuterSample::add_round(const Proposal& proposal, int count, int threads,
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

  const Sobol sobol(dimension, rounds_.size());
  Vector uniforms(dimension);
  std::vector<int> added(count);
  for (int k = 0; k < count; ++k) {
    sobol.point(k, span_of(uniforms));
    points_.col(added[k] = first + k) = proposal.transform(span_of(uniforms));
  }
  cares_.resize(first + count, care_);
  if (careful_share_ > 0) {
    const Eigen::ArrayXd far = reach();
    for (const int i : added) cares_[i] = far[i] > careful_reach_ ? Care::thorough : care_;
  }
  evaluate(added, threads, progress, done);

  rounds_.push_back({proposal, count});
  const Matrix fresh = points_.rightCols(count);
  log_mixture_.tail(count).setConstant(-INFINITY);
  for (const Round& round : rounds_) {
    const Vector density = round.proposal.log_density(fresh).array() + std::log(round.count);
    for (int i = 0; i < count; ++i)
      log_mixture_[first + i] = log_add_exp(log_mixture_[first + i], density[i]);
  }
}

void OuterSample::evaluate(const std::vector<int>& which, int threads, const Progress& progress,
                           double done) {
  constexpr double kWorthThreads = 30e6;  // waking a worker can take milliseconds
  constexpr int kUsualPoints = 256;
  constexpr double kSteepest = 1e50;  // past this a point has no weight, and its squares overflow
  const auto count = static_cast<int>(which.size());
  if (std::max(size(), kUsualPoints) * cost() < kWorthThreads) threads = 1;
  std::vector<std::array<std::optional<Evaluator>, 2>> evaluators(threads);
  const ParameterMap& map = approximation_.density.parameters();
  parallel_for(count, threads, [&](int task, int thread) {
    if (thread == 0) progress.report("integrating", done);
    const int i = which[task];
    std::optional<Evaluator>& evaluator = evaluators[thread][static_cast<int>(cares_[i])];
    if (!evaluator) evaluator.emplace(approximation_, 1, cares_[i]);
    Vector gradient(centre_.size());
    const double value =
        evaluator->at_outer(points_.col(i), gradient) - (cares_[i] == care_ ? 0 : careful_level_);
    const std::span<double> values(values_.col(i).data(), values_.rows());
    std::fill(values.begin(), values.end(), 0);
    map.report(span_of(evaluator->point), evaluator->workspace.natural, values);
    for (size_t p = 0; p < values.size(); ++p) {
      values[p] = to_normal_scale(map.parameters()[p].support, values[p]);
      if (!std::isfinite(values[p])) values[p] = std::copysign(20, values[p]);
    }
    const bool finite = std::isfinite(value) && (gradient.array().abs() < kSteepest).all();
    log_posterior_[i] = finite ? value : -INFINITY;
    gradients_.col(i) = finite ? gradient : Vector::Zero(centre_.size());
  });
}

double OuterSample::cost() const {
  return (1 - careful_share_) * approximation_.cost(care_) +
         careful_share_ * approximation_.cost(Care::thorough);
}

Eigen::ArrayXd OuterSample::reach() const {
  const Matrix white = spread_.inverse * Matrix(points_.colwise() - centre_);
  return white.array().square().square().colwise().mean();
}

void OuterSample::take_care_far_out(const Audit& audit, int threads, const Progress& progress) {
  const Eigen::ArrayXd far = reach();
  careful_share_ = kFarShare;
  careful_reach_ = order_statistic(far, 1 - kFarShare);
  careful_level_ = audit.level;
  std::vector<int> chosen;
  for (int i = 0; i < size(); ++i) {
    if (!(far[i] > careful_reach_)) continue;
    cares_[i] = Care::thorough;
    chosen.push_back(i);
  }
  evaluate(chosen, threads, progress, 0.5);
  weigh();
  estimate_moments();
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
  log_evidence_ = log_weights_[top] - std::log(weights_[top]) + careful_level_;
  const double least = std::min(kLeastEffective, 0.4 * size());
  degenerate_ = effective_size_ < least;
  weights_ = temper(log_weights_, least);
  const double spanning = 2.0 * static_cast<double>(centre_.size());
  broad_weights_ = temper(log_weights_, std::clamp(spanning, least, 0.7 * size()));
}

OuterSample::Audit OuterSample::audit(int threads) const {
  constexpr double kShareOfWork = 0.1;
  if (care_ == Care::thorough || approximation_.density.blocks().active == 0 ||
      centre_.size() == 0) {
    return {};
  }
  const double affordable = kShareOfWork * size() * cost() / approximation_.cost(Care::thorough);
  const int count = static_cast<int>(std::clamp(affordable, 6.0, 48.0));
  // Far points are picked more often and count less.
  const Eigen::ArrayXd reach = this->reach().min(1e3) + 0.3;
  const Eigen::ArrayXd chances = weights_.array() * reach / (weights_.array() * reach).sum();
  Evaluator evaluator(approximation_, threads, Care::thorough);
  Eigen::ArrayXd changes(count);
  Eigen::ArrayXd shares(count);
  Eigen::ArrayX<bool> far(count);
  const double edge = order_statistic(reach, 1 - kFarShare);
  Vector gradient;
  double below = 0;
  for (int k = 0, i = 0; k < count; ++k) {
    while (i + 1 < size() && (below + chances[i]) * count < k + 0.5) below += chances[i++];
    changes[k] = cares_[i] == Care::thorough
                     ? careful_level_
                     : evaluator.at_outer(points_.col(i), gradient) - log_posterior_[i];
    shares[k] = 1 / reach[i];
    far[k] = reach[i] > edge;
  }
  const double spread = spread_of(changes, shares);
  if (std::isnan(spread)) return {0, INFINITY, INFINITY};
  const double level = order_statistic(changes, 0.5);
  return {level, spread, spread_of(far.select(level, changes), shares)};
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
  linearity_ = 1 / (1 + std::pow(noise.cwiseProduct(sampled.diagonal()).maxCoeff() / 2, 2));
  const Matrix covariance = linearity_ * fitted + (1 - linearity_) * sampled;
  Vector step = linearity_ * fitted * Vector(white_gradients_.transpose() * broad_weights_);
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
