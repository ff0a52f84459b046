#include "posterior/weighted_effects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "laplace/subject_effects.hpp"
#include "numeric/matrix_product.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"
#include "numeric/shuffle.hpp"
#include "numeric/sobol.hpp"
#include "posterior/effect_proposal.hpp"
#include "posterior/quadratic_fit.hpp"

namespace tenon {
namespace {

constexpr int kPointsPerTask = 32;
constexpr double kStrength = 0.13;  // of the stretch, shared among a subject's effects

// Uniforms for every point, block and effect.
class ShiftedSobol {
 public:
  // Points are shuffled, since INLA's draws follow a Sobol sequence too.
  ShiftedSobol(const Blocks& blocks, int count)
      : points_(blocks.effects, count), shifts_(size_t(blocks.count()) * blocks.effects) {
    Random random(~uint64_t{0} - 2, 0);
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order, random);
    const Sobol sobol(blocks.effects, 0);
    for (int p = 0; p < count; ++p) sobol.point(order[p], column_of(points_, p));
    random.fill_uniform(lanes_of(shifts_));
  }

  void write_normals(int point, std::vector<Pack>& normals) const {
    normals = shifts_;
    for (size_t i = 0; i < normals.size(); ++i) {
      const double own = points_(Eigen::Index(i) % points_.rows(), point);
      for (double& u : normals[i].lane) u = std::max(u + own - double(u + own >= 1), 0x1p-53);
    }
    normal_quantiles(lanes_of(normals));
  }

 private:
  Matrix points_;
  std::vector<Pack> shifts_;
};

// For one thread.
class WeightedDrawer {
 public:
  explicit WeightedDrawer(const NestedDensity& density)
      : blocks_(density.blocks()),
        effects_(density, 0),
        rule_{std::vector<Pack>(2 * size_t(blocks_.count()) * blocks_.active),
              std::vector<Pack>(2 * size_t(blocks_.count())), blocks_.count()},
        ratios_(blocks_.count()) {}

  // The proposal is the first node and the centre the second, so that a tiny weight keeps its
  // digits. A negligible one is zero, and its effects move to the centre, where nothing overflows.
  std::span<const double> draw(std::span<const double> point, std::vector<Pack>& z,
                               std::span<double> weights) {
    const size_t q = blocks_.effects, r = blocks_.active;
    for (size_t block = 0; block < ratios_.size(); ++block) {
      ratios_[block] = {};
      for (size_t i = block * q; i < (block + 1) * q; ++i)
        z[i] = ratios_[block].stretch(z[i], kStrength / double(q));
      std::copy_n(z.data() + (block + 1) * q - r, r, rule_.nodes.data() + 2 * block * r);
      rule_.log_weights[2 * block] = ratios_[block].exponent;
    }
    const std::span<const Pack> totals = effects_.weigh(point, rule_);
    for (size_t place = 0; place < blocks_.subjects.size(); ++place) {
      if (blocks_.subjects[place] < 0) continue;
      const size_t block = place / kLanes;
      const int lane = static_cast<int>(place % kLanes);
      const double share = r == 0 ? std::exp(ratios_[block].exponent[lane])
                                  : 1 / (totals[2 * block + 1][lane] - totals[2 * block][lane]);
      const bool counts = share > 1e-100 && std::isfinite(share);
      weights[blocks_.subjects[place]] = counts ? ratios_[block].jacobian[lane] * share : 0;
      for (size_t i = block * q; !counts && i < (block + 1) * q; ++i) z[i][lane] = 0;
    }
    effects_.place_all(z.data());
    return effects_.effects();
  }

 private:
  const Blocks& blocks_;
  SubjectEffects effects_;
  SubjectRule rule_;
  std::vector<ProposalRatio> ratios_;
};

// Tilts each subject's weights until they leave the points' mean nearly where it is.
void calibrate(const Matrix& points, int threads, Matrix& weights) {
  constexpr Eigen::Index kSubjectsPerTask = 48;
  const Matrix white = WhiteDraws(points, true).rows(points.cols());
  const Matrix across = white.transpose();
  const auto tasks = static_cast<int>((weights.cols() + kSubjectsPerTask - 1) / kSubjectsPerTask);
  parallel_for(tasks, threads, [&](int task, int) {
    const Eigen::Index first = task * kSubjectsPerTask;
    auto own = weights.middleCols(first, std::min(kSubjectsPerTask, weights.cols() - first));
    Matrix slopes, tilts;
    multiply(across, own, slopes);
    multiply(white, slopes * own.colwise().sum().cwiseInverse().asDiagonal(), tilts);
    own.array() *= (1 - tilts.array()).max(0.25);
    own = own * own.colwise().mean().cwiseInverse().eval().asDiagonal();
  });
}

}  // namespace

Matrix draw_weighted_effects(const NestedDensity& density, Matrix& points, int threads,
                             const Progress& progress) {
  const int count = static_cast<int>(points.cols()), size = density.parameters().size();
  const ShiftedSobol sobol(density.blocks(), count);
  std::vector<WeightedDrawer> drawers(threads, WeightedDrawer(density));
  Matrix weights(count, std::ranges::max(density.blocks().subjects) + 1);
  parallel_for((count + kPointsPerTask - 1) / kPointsPerTask, threads, [&](int task, int thread) {
    const int first = task * kPointsPerTask;
    if (thread == 0) progress.report("drawing effects", double(first) / count);
    Matrix batch(weights.cols(), std::min(kPointsPerTask, count - first));
    std::vector<Pack> z;
    for (int k = 0; k < batch.cols(); ++k) {
      const std::span<double> point = column_of(points, first + k);
      sobol.write_normals(first + k, z);
      const auto effects = drawers[thread].draw(point.first(size), z, column_of(batch, k));
      std::copy_n(effects.begin(), point.size() - size, point.begin() + size);
    }
    weights.middleRows(first, batch.cols()) = batch.transpose();
  });
  calibrate(points.topRows(size), threads, weights);

  // A mean square is how many times fewer effective draws a subject has.
  constexpr double kTypicalLoss = 2, kWorstLoss = 8;
  const Vector losses = weights.colwise().squaredNorm() / count;
  return losses.mean() < kTypicalLoss && losses.maxCoeff() < kWorstLoss ? weights : Matrix();
}

}  // namespace tenon
