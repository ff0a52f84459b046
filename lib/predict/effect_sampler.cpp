#include "predict/effect_sampler.hpp"

#include <algorithm>
#include <array>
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
constexpr int kTrialLanes = 64;
constexpr double kNegligibleMisfit = 0.02;
// A chain takes one Student step for each of these that the misfit passes; past the last it is
// long.
constexpr std::array kSmallMisfits{0.08, 0.2, 0.35, 0.5};
constexpr double kMostCurvatureLost = 0.5;  // as a share of the Gaussian's, in any lane
constexpr int kLeastSteps = 6;
constexpr int kMostSteps = 150;
constexpr double kIdleShare = 0.005;  // of the lanes, which may not have moved twice
constexpr int kMostNewtonSteps = 8;
// In conditional standard deviations: that of a difference, and a step too short to check.
constexpr double kDifference = 1e-4;
constexpr double kShortStep = 0.6;

PerDraw squared_length(const DrawnVector& z) {
  PerDraw sum(z.front().size());
  for (const PerDraw& coordinate : z) add_product(1, coordinate, coordinate, sum);
  return sum;
}

void add(const DrawnVector& x, DrawnVector& sum) {
  for (size_t k = 0; k < x.size(); ++k) add_scaled(1, x[k].packs(), sum[k]);
}

DrawnMatrix with_curvature(DrawnMatrix precision, const CentralMode& mode) {
  for (int i = 0; i < precision.size(); ++i) {
    for (int j = 0; j <= i; ++j) {
      add_constant(mode.curvature[i * precision.size() + j], precision.at(i, j));
    }
  }
  return precision;
}

// Shuffled, since the parameters' draws may be in Sobol order too.
DrawnVector sobol_normals(int size, int count, uint64_t seed, Random& random) {
  DrawnVector normals(size, PerDraw(count));
  const Sobol sobol(size, seed);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, random);
  std::vector<double> point(size);
  for (int d = 0; d < count; ++d) {
    sobol.point(order[d], point);
    for (int k = 0; k < size; ++k) normals[k][d] = point[k];
  }
  for (PerDraw& coordinate : normals) normal_quantiles({coordinate.begin(), coordinate.end()});
  return normals;
}

}  // namespace

// Standard normals z become L'^-1 (white + z), where L L' is the precision.
struct EffectSampler::Gaussian {
  DrawnFactor factor;
  DrawnVector white;

  Gaussian(DrawnMatrix precision, DrawnVector shift)
      : factor(std::move(precision)), white(std::move(shift)) {
    factor.solve_lower(white);
  }

  static Gaussian around(const CentralMode& mode, const EffectDensity& density) {
    const InputTable table = density.inputs().table({});
    DrawnVector shift;
    for (const CentralMode::Slope& slope : mode.slopes) {
      shift.push_back(
          combine(slope.offset, slope.terms, table.data(), density.inputs().sample().count()));
    }
    add(density.shift(), shift);
    return {with_curvature(density.precision(), mode), std::move(shift)};
  }

  DrawnVector at(DrawnVector z) const {
    add(white, z);
    factor.solve_upper(z);
    return z;
  }
};

class EffectSampler::Chains {
 public:
  Chains(const EffectSampler& sampler, EffectDensity& density, Gaussian gaussian)
      : sampler_(sampler),
        density_(density),
        q_(density.precision().size()),
        draws_(sampler.draws_),
        factor_(std::move(gaussian.factor)),
        centres_(std::move(gaussian.white)),
        length_(draws_),
        moves_(draws_) {}

  SampledEffects run_briefly(int steps) && {
    factor_.solve_upper(centres_);
    for (int k = 0; k < q_; ++k) effects_.push_back(sampler_.take(sampler_.normals_, k));
    length_ = squared_length(effects_);
    factor_.solve_upper(effects_);
    add(centres_, effects_);
    height_ = density_.at(effects_);
    for (int step = 1; step <= steps; ++step) student_step(step);
    even_step();
    return {std::move(effects_)};
  }

  SampledEffects run_from(const CentralMode& mode) && {
    for (int k = 0; k < q_; ++k) {
      effects_.emplace_back(draws_, mode.effects[k]);
      const double precision = density_.precision().at(k, k).mean() + mode.curvature[k * q_ + k];
      differences_.push_back(kDifference / std::sqrt(precision));
    }
    height_ = density_.at(effects_);
    find_centres();
    find_widths();
    int step = 0;
    while (step < kMostSteps && (step < kLeastSteps || !all_moved())) student_step(++step);
    const bool settled = all_moved();
    even_step();
    return {std::move(effects_), settled};
  }

 private:
  DrawnVector gradient() {
    const PerDraw base = density_.sheets_at(effects_);
    DrawnVector slopes = density_.shift();
    DrawnVector moved = effects_;
    for (int k = 0; k < q_; ++k) {
      add_constant(differences_[k], moved[k]);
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
      const PerDraw height = density_.at(step);
      PerDraw gain = height;
      add_scaled(-1, height_.packs(), gain);
      accept(gain, step, height);
      for (int d = 0; d < draws_; ++d) pace[d] *= gain[d] > 0 ? 1 : 0.3;
      if (length < kShortStep) break;
    }
    centres_ = effects_;
  }

  // From the curvature along each axis of z. Proposals that are too wide only slow a chain, which
  // its rule for stopping sees; those that are too narrow would miss the tails unseen.
  void find_widths() {
    constexpr double kLeastBend = 1e-3;
    for (int k = 0; k < q_; ++k) {
      PerDraw& width = widths_.emplace_back(draws_);
      for (const double side : {-1.0, 1.0}) {
        DrawnVector b(q_, PerDraw(draws_));
        fill(side, b[k]);
        factor_.solve_upper(b);
        add(centres_, b);
        add_scaled(1, height_.packs(), width);
        add_scaled(-1, density_.at(b).packs(), width);
      }
      for (double& x : width) x = x > 0 && x < 1 ? 1 / std::sqrt(std::max(x, kLeastBend)) : 1;
    }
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
      add_constant(kStudentDf, length);
      take_logarithm(power, length);
    });
  }

  void even_step() {
    move(sampler_.even_normals(sampler_.sobol_, q_), 0,
         [](PerDraw& length) { add_scaled(-1.5, length.packs(), length); });
  }

  // `log_proposal` turns squared lengths of z into log densities.
  template <class LogProposal>
  void move(DrawnVector z, int step, LogProposal log_proposal) {
    const PerDraw length = squared_length(z);
    for (size_t k = 0; k < widths_.size(); ++k) multiply(widths_[k], z[k]);
    factor_.solve_upper(z);
    add(centres_, z);
    const PerDraw height = density_.at(z);
    PerDraw gain = length_, offered = length;
    log_proposal(gain);
    log_proposal(offered);
    add_scaled(1, height.packs(), gain);
    add_scaled(-1, height_.packs(), gain);
    add_scaled(-1, offered.packs(), gain);
    add_scaled(-1, sampler_.take(sampler_.log_uniforms_, 3 * step).packs(), gain);
    accept(gain, z, height);
    keep_gains(gain, length, length_);
    PerDraw more = moves_;
    add_constant(1, more);
    keep_gains(gain, more, moves_);
  }

  bool all_moved() const {
    return std::ranges::count_if(moves_, [](double n) { return n < 2; }) <= kIdleShare * draws_;
  }

  const EffectSampler& sampler_;
  EffectDensity& density_;
  const int q_;
  const int draws_;
  const DrawnFactor factor_;
  DrawnVector centres_;
  DrawnVector widths_;  // by which a long chain stretches z
  std::vector<double> differences_;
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
  int effects = 0;
  for (const Grouping& grouping : structure.groupings)
    effects += static_cast<int>(grouping.effects.size());
  sobol_ = sobol_normals(effects, draws, seed, random);
  trial_ = sobol_normals(effects, std::min(draws, kTrialLanes), seed, random);
}

PerDraw EffectSampler::take(const std::vector<double>& pool, int turn) const {
  PerDraw values = PerDraw::unset(draws_);
  std::ranges::rotate_copy(pool, pool.begin() + turn % draws_, values.begin());
  return values;
}

DrawnVector EffectSampler::even_normals(const DrawnVector& points, int size) const {
  DrawnVector z;
  z.reserve(size);
  for (int k = 0; k < size; ++k) {
    z.push_back(k < std::ssize(points)
                    ? points[k]
                    : PerDraw(take(normals_, (kMostSteps + 1) * size + k), points.front().size()));
  }
  return z;
}

// Each lane tries z and -z, and its centre gives the level that its parameters set. To first order,
// the mean of z is off by its covariance with the log ratio. A lane that is much wider than its
// Gaussian adds little to the ratio's sd, yet a short chain would not reach its tails.
double EffectSampler::try_out(EffectDensity& density, Gaussian& gaussian) const {
  const int q = density.precision().size(), lanes = trial_.front().size();
  const DrawnVector z = even_normals(trial_, q);
  DrawnVector b = gaussian.at(DrawnVector(q, PerDraw(lanes))), move = z;
  gaussian.factor.solve_upper(move);
  PerDraw level = density.at(b);
  const PerDraw length = squared_length(z);
  add_scaled(-0.5, length.packs(), level);
  add(move, b);
  PerDraw odd = density.at(b);
  for (int k = 0; k < q; ++k) add_scaled(-2, move[k].packs(), b[k]);
  PerDraw even = density.at(b);
  // Both are twice the part of the log ratio that they name.
  add_scaled(-1, even.packs(), odd);
  add_scaled(1, even.packs(), even);
  add_scaled(1, odd.packs(), even);
  add_scaled(-2, level.packs(), even);
  const double misfit = std::sqrt(mean_product(odd, odd) + std::pow(spread_of(even).sd, 2)) / 2;
  for (int k = 0; k < q; ++k) add_constant(mean_product(odd, z[k]) / 2, gaussian.white[k]);
  add_scaled(-kMostCurvatureLost, length.packs(), even);
  return std::ranges::max(even) > 0 ? HUGE_VAL : misfit;
}

SampledEffects EffectSampler::draw(EffectDensity& density) const {
  const int q = density.precision().size();
  if (q == 0) return {};
  if (density.is_gaussian())
    return {Gaussian(density.precision(), density.shift()).at(even_normals(sobol_, q))};
  const CentralMode mode = find_central_mode(density);
  Gaussian gaussian = Gaussian::around(mode, density);
  const double misfit = try_out(density, gaussian);
  if (misfit < kNegligibleMisfit) return {gaussian.at(even_normals(sobol_, q))};
  Chains chains(*this, density, std::move(gaussian));
  if (!(misfit < kSmallMisfits.back())) return std::move(chains).run_from(mode);
  return std::move(chains).run_briefly(
      static_cast<int>(std::ranges::lower_bound(kSmallMisfits, misfit) - kSmallMisfits.begin()));
}

}  // namespace tenon
