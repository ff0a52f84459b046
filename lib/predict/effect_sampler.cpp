#include "predict/effect_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/normal.hpp"
#include "numeric/random.hpp"
#include "numeric/shuffle.hpp"
#include "numeric/sobol.hpp"

namespace tenon {
namespace {

constexpr double kStudentDf = 5;
constexpr int kLeastSteps = 6;
constexpr int kMostSteps = 150;
constexpr double kIdleShare = 0.005;  // of the lanes, which may not have moved twice
constexpr int kMostNewtonSteps = 8;
// In conditional standard deviations: that of a difference, and a step too short to check.
constexpr double kDifference = 1e-4;
constexpr double kShortStep = 0.6;

std::vector<double> shuffled_uniforms(int count, Random& random) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = (i + 0.5) / count;
  shuffle(values, random);
  return values;
}

PerDraw squared_length(const DrawnVector& z) {
  PerDraw sum(z.front().size());
  for (const PerDraw& coordinate : z) add_product(1, coordinate, coordinate, sum);
  return sum;
}

void add(const DrawnVector& x, DrawnVector& sum) {
  for (size_t k = 0; k < x.size(); ++k) add_scaled(1, x[k].packs(), sum[k]);
}

// Copies the lanes whose gain is positive.
void keep_gains(const PerDraw& gain, const PerDraw& offered, PerDraw& held) {
  const int count = held.size();
  for (int d = 0; d < count; ++d) {
    const double a = offered[d], b = held[d];
    held[d] = gain[d] > 0 ? a : b;
  }
}

DrawnMatrix with_curvature(DrawnMatrix precision, const CentralMode& mode) {
  for (int i = 0; i < precision.size(); ++i) {
    for (int j = 0; j <= i; ++j) {
      for (double& entry : precision.at(i, j)) entry += mode.curvature[i * precision.size() + j];
    }
  }
  return precision;
}

}  // namespace

class EffectSampler::Chains {
 public:
  Chains(const EffectSampler& sampler, EffectDensity& density, const CentralMode& mode)
      : sampler_(sampler),
        density_(density),
        q_(density.precision().size()),
        draws_(sampler.draws_),
        factor_(with_curvature(density.precision(), mode)),
        length_(draws_),
        moves_(draws_) {
    for (int k = 0; k < q_; ++k) {
      effects_.emplace_back(draws_, mode.effects[k]);
      const double precision = density.precision().at(k, k).mean() + mode.curvature[k * q_ + k];
      differences_.push_back(kDifference / std::sqrt(precision));
    }
    height_ = height_at(effects_);
    find_centres();
  }

  SampledEffects run() && {
    int step = 0;
    while (step < kMostSteps && (step < kLeastSteps || !all_moved())) student_step(++step);
    const bool settled = all_moved();
    move(sampler_.even_normals(q_), 0, [](PerDraw& length) {
      for (double& value : length) value *= -0.5;
    });
    return {std::move(effects_), settled};
  }

 private:
  PerDraw height_at(const DrawnVector& b) {
    PerDraw height = density_.sheets_at(b);
    density_.add_gaussian_part(b, height);
    return height;
  }

  DrawnVector gradient() {
    const PerDraw base = density_.sheets_at(effects_);
    DrawnVector slopes = density_.shift();
    DrawnVector moved = effects_;
    for (int k = 0; k < q_; ++k) {
      for (double& value : moved[k]) value += differences_[k];
      PerDraw rise = density_.sheets_at(moved);
      moved[k] = effects_[k];
      add_scaled(-1, base.packs(), rise);
      add_scaled(1 / differences_[k], rise.packs(), slopes[k]);
      for (int j = 0; j < q_; ++j)
        add_product(-1, density_.precision().at(k, j), effects_[j], slopes[k]);
    }
    return slopes;
  }

  // Newton steps with the central curvature. A lane that would fall shortens its steps.
  void find_centres() {
    PerDraw pace(draws_, 1);
    for (int count = 0; count < kMostNewtonSteps; ++count) {
      DrawnVector step = gradient();
      factor_.solve_lower(step);
      const double length = std::sqrt(squared_length(step).mean());
      factor_.solve_upper(step);
      for (PerDraw& coordinate : step) multiply(pace, coordinate);
      add(effects_, step);
      const PerDraw height = height_at(step);
      PerDraw gain = height;
      add_scaled(-1, height_.packs(), gain);
      accept(gain, step, height);
      for (int d = 0; d < draws_; ++d) pace[d] *= gain[d] > 0 ? 1 : 0.3;
      if (length < kShortStep) break;
    }
    centres_ = effects_;
  }

  void accept(const PerDraw& gain, const DrawnVector& b, const PerDraw& height) {
    for (int k = 0; k < q_; ++k) keep_gains(gain, b[k], effects_[k]);
    keep_gains(gain, height, height_);
  }

  void student_step(int step) {
    const PerDraw scale = sampler_.take(sampler_.student_scales_, 2 * step);
    DrawnVector z;
    for (int k = 0; k < q_; ++k)
      multiply(scale, z.emplace_back(sampler_.take(sampler_.normals_, step * q_ + k)));
    const double power = -(kStudentDf + q_) / 2;
    move(std::move(z), step, [power](PerDraw& length) {
      for (double& value : length) value += kStudentDf;
      take_logarithm(power, length);
    });
  }

  // `log_proposal` turns squared lengths of z into log densities.
  template <class LogProposal>
  void move(DrawnVector z, int step, LogProposal log_proposal) {
    const PerDraw length = squared_length(z);
    factor_.solve_upper(z);
    add(centres_, z);
    const PerDraw height = height_at(z);
    PerDraw gain = length_, offered = length;
    log_proposal(gain);
    log_proposal(offered);
    add_scaled(1, height.packs(), gain);
    add_scaled(-1, height_.packs(), gain);
    add_scaled(-1, offered.packs(), gain);
    add_scaled(-1, sampler_.take(sampler_.log_uniforms_, 3 * step).packs(), gain);
    accept(gain, z, height);
    keep_gains(gain, length, length_);
    for (int d = 0; d < draws_; ++d) moves_[d] += gain[d] > 0 ? 1.0 : 0.0;
  }

  bool all_moved() const {
    return std::ranges::count_if(moves_, [](double n) { return n < 2; }) <= kIdleShare * draws_;
  }

  const EffectSampler& sampler_;
  EffectDensity& density_;
  const int q_;
  const int draws_;
  const DrawnFactor factor_;
  std::vector<double> differences_;
  DrawnVector centres_;
  // Each lane's state: its effects, their log density, and their squared length as z.
  DrawnVector effects_;
  PerDraw height_;
  PerDraw length_;
  PerDraw moves_;
};

EffectSampler::EffectSampler(const Structure& structure, int draws, uint64_t seed) : draws_(draws) {
  Random random(seed, 0);
  normals_ = shuffled_uniforms(draws, random);
  normal_quantiles(normals_);
  log_uniforms_ = shuffled_uniforms(draws, random);
  for (double& value : log_uniforms_) value = std::log(value);
  for (int d = 0; d < draws; ++d) {
    student_scales_.push_back(std::sqrt(kStudentDf / 2 / random.gamma(kStudentDf / 2)));
  }

  // Shuffled, since the parameters' draws may be in Sobol order too.
  for (const Grouping& grouping : structure.groupings) {
    sobol_.resize(sobol_.size() + grouping.effects.size(), PerDraw(draws));
  }
  const Sobol sobol(static_cast<int>(sobol_.size()), seed);
  std::vector<int> order(draws);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, random);
  std::vector<double> point(sobol_.size());
  for (int d = 0; d < draws; ++d) {
    sobol.point(order[d], point);
    for (size_t k = 0; k < point.size(); ++k) sobol_[k][d] = point[k];
  }
  for (PerDraw& coordinate : sobol_) normal_quantiles({coordinate.begin(), coordinate.end()});
}

PerDraw EffectSampler::take(const std::vector<double>& pool, int turn) const {
  PerDraw values(draws_);
  std::ranges::rotate_copy(pool, pool.begin() + turn % draws_, values.begin());
  return values;
}

DrawnVector EffectSampler::even_normals(int size) const {
  DrawnVector z;
  for (int k = 0; k < size; ++k)
    z.push_back(k < std::ssize(sobol_) ? sobol_[k] : take(normals_, k));
  return z;
}

SampledEffects EffectSampler::draw(EffectDensity& density) const {
  const int q = density.precision().size();
  if (q == 0) return {};
  if (!density.is_gaussian()) return Chains(*this, density, find_central_mode(density)).run();
  const DrawnFactor factor(density.precision());
  DrawnVector effects = density.shift();
  factor.solve_lower(effects);
  add(even_normals(q), effects);
  factor.solve_upper(effects);
  return {std::move(effects)};
}

}  // namespace tenon
