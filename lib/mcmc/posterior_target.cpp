#include "mcmc/posterior_target.hpp"

#include <algorithm>
#include <cmath>

namespace tenon {
namespace {

double* numbers(Pack* packs) { return reinterpret_cast<double*>(packs); }
const double* numbers(const Pack* packs) { return reinterpret_cast<const double*>(packs); }

// A basket with no events under a vague prior has a cliff on one side and the prior's tail on the
// other, which no step size suits. Its one-dimensional integral is easy, so then the baskets are
// integrated out of the chain and drawn afterwards.
bool has_one_sided_basket(const Approximation& approximation) {
  constexpr int kSmoothNodes = 15;
  return approximation.density.parameters().basket_prior() &&
         approximation.subjects.reference.size() > kSmoothNodes;
}

// Keeps unused coordinates standard normal.
double standard_normal(std::span<const Pack> z, std::span<Pack> gradient) {
  double value = 0;
  for (size_t k = 0; k < z.size() * kLanes; ++k) {
    numbers(gradient.data())[k] = -numbers(z.data())[k];
    value -= 0.5 * numbers(z.data())[k] * numbers(z.data())[k];
  }
  return value;
}

}  // namespace

PosteriorTarget::PosteriorTarget(const Approximation& approximation, int threads)
    : approximation_(approximation),
      integrates_(has_one_sided_basket(approximation)),
      evaluator_(approximation, threads),
      root_(CovarianceRoot(approximation.peak.covariance).root),
      outer_(approximation.map.outer_size()),
      field_(approximation.map.field_size()),
      field_at_(packs_for(outer_)),
      subjects_at_(field_at_ + packs_for(field_)),
      mask_(subjects_at_) {
  std::fill_n(numbers(mask_.data()), outer_, 1);
  std::fill_n(numbers(mask_.data() + field_at_), field_, 1);
  const Blocks& blocks = approximation.density.blocks();
  const int used = approximation.density.parameters().basket_prior() ? kBasketsPerBlock : kLanes;
  for (size_t first = 0; first < blocks.subjects.size(); first += kLanes) {
    Pack real{};
    for (int lane = 0; lane < used; ++lane) real[lane] = blocks.subjects[first + lane] < 0 ? 0 : 1;
    mask_.insert(mask_.end(), blocks.active, real);
  }
}

const Vector& PosteriorTarget::shared_position(std::span<const Pack> position) {
  Vector& shared = evaluator_.position;
  shared.head(outer_) = approximation_.peak.x;
  const double* white = numbers(position.data());
  for (int k = 0; k < outer_; ++k) shared.head(outer_) += white[k] * root_.col(k);
  std::copy_n(numbers(position.data() + field_at_), field_, shared.data() + outer_);
  return shared;
}

double PosteriorTarget::evaluate(std::span<const Pack> position, std::span<Pack> gradient) {
  shared_position(position);
  const double value =
      integrates_
          ? evaluator_.at_position({&approximation_.subjects.reference}) +
                standard_normal(position.subspan(subjects_at_), gradient.subspan(subjects_at_))
          : evaluator_.at_position(
                {.z = subject_z(position), .z_gradient = gradient.data() + subjects_at_});
  std::fill_n(gradient.begin(), subjects_at_, Pack{});
  double* white = numbers(gradient.data());
  for (int k = 0; k < outer_; ++k) white[k] = root_.col(k).dot(evaluator_.gradient.head(outer_));
  std::copy_n(evaluator_.gradient.data() + outer_, field_, numbers(gradient.data() + field_at_));
  return value;
}

std::vector<Pack> PosteriorTarget::overdispersed_start(Random& random) {
  constexpr double kWider = 2;
  constexpr int kMaxShrinks = 30;
  std::vector<Pack> start(mask_.size());
  std::vector<Pack> gradient(mask_.size());
  const std::span<double> values(numbers(start.data()), start.size() * kLanes);
  const double at_mode = evaluate(start, gradient);
  random.fill_normal(values);
  double squares = 0;
  for (size_t k = 0; k < values.size(); ++k) {
    values[k] *= numbers(mask_.data())[k] * (k < size_t(outer_) ? kWider : 1);
    squares += values[k] * values[k];
  }
  // Past a wall that the approximation does not know, warm-up would be spent on climbing back.
  for (int shrink = 0; shrink < kMaxShrinks; ++shrink) {
    if (evaluate(start, gradient) > at_mode - 2 * squares - 10) break;
    for (double& value : values) value *= 0.7;
  }
  return start;
}

}  // namespace tenon
