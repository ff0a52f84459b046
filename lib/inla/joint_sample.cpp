#include "inla/joint_sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "laplace/recorder.hpp"
#include "numeric/normal.hpp"
#include "numeric/sobol.hpp"

namespace tenon {
namespace {

constexpr int kDraws = 4096;

// Resamples the points, and blurs them just enough to fill the gaps while keeping their covariance.
Matrix blurred_resample(const OuterSample& sample) {
  const Vector& weights = sample.weights();
  const Vector mean = sample.points() * weights;
  const Matrix centred = sample.points().colwise() - mean;
  const CovarianceRoot spread(Matrix(centred * weights.asDiagonal()) * Matrix(centred.transpose()));
  const double blur = std::min(0.5, 3 * weights.norm());
  Vector cumulative(weights.size());
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());

  // Sobol order keeps every leading run of the draws evenly spread.
  const Sobol sobol(static_cast<int>(mean.size()) + 1, 0);
  Vector uniforms(mean.size() + 1);
  Matrix draws(mean.size(), kDraws);
  for (int draw = 0; draw < kDraws; ++draw) {
    sobol.point(draw, span_of(uniforms));
    const auto point = std::lower_bound(cumulative.begin(), cumulative.end() - 1, uniforms[0]);
    Vector noise = uniforms.tail(mean.size());
    normal_quantiles(span_of(noise));
    draws.col(draw) = mean + std::sqrt(1 - blur) * centred.col(point - cumulative.begin()) +
                      std::sqrt(blur) * Vector(spread.root * noise);
  }
  return draws;
}

// Keeps each coordinate's ranks, and gives it its marginal's quantiles.
void match_marginals(const OuterSample& sample, Matrix& draws) {
  std::vector<int> order(kDraws);
  for (Eigen::Index k = 0; k < draws.rows(); ++k) {
    const GridDensity marginal = sample.marginal(sample.points().row(k).transpose()).density;
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) { return draws(k, a) < draws(k, b); });
    for (int rank = 0; rank < kDraws; ++rank) {
      draws(k, order[rank]) = marginal.quantile((rank + 0.5) / kDraws);
    }
  }
}

}  // namespace

JointDraws sample_jointly(const Approximation& approximation, const OuterSample& sample,
                          bool keep_effects) {
  Matrix outer = blurred_resample(sample);
  match_marginals(sample, outer);

  Recorder recorder(approximation, keep_effects, Random(0, 0));
  JointDraws draws{Draws(static_cast<int>(recorder.values().size()), 1, kDraws),
                   Draws(static_cast<int>(recorder.point().size()), 1, kDraws),
                   Draws(static_cast<int>(recorder.effects().size()), 1, kDraws)};
  Random random(0, 1);
  Vector position(approximation.density.parameters().size());
  const int field = approximation.map.field_size();
  for (int draw = 0; draw < kDraws; ++draw) {
    position.head(outer.rows()) = outer.col(draw);
    if (field > 0) {
      random.fill_normal(span_of(position).last(field));
      approximation.map.draw_field(position.tail(field));
    }
    recorder.record(position, nullptr);
    draws.values.set(draw, recorder.values());
    draws.points.set(draw, recorder.point());
    draws.effects.set(draw, recorder.effects());
  }
  return draws;
}

}  // namespace tenon
