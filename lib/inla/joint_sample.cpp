#include "inla/joint_sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "laplace/recorder.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"
#include "numeric/sobol.hpp"
#include "numeric/sort.hpp"

namespace tenon {
namespace {

constexpr int kDraws = 4096;

// Resamples the points and blurs them just enough to fill the gaps. They give the posterior's
// shape, but its covariance comes from the gradients, which know it far better. One row per draw.
Matrix blurred_resample(const OuterSample& sample) {
  const Vector& weights = sample.weights();
  const Matrix centred = sample.points().colwise() - Vector(sample.points() * weights);
  const Matrix near_white = sample.spread().inverse * centred;
  const CovarianceRoot own(Matrix(near_white * weights.asDiagonal()) *
                           Matrix(near_white.transpose()));
  const Matrix white = own.inverse * near_white;
  const double gaps = std::min(1.0, std::sqrt(9 + double(white.rows())) * weights.norm());
  // The blur is Gaussian, and would smear a curved ridge.
  const double blur = sample.degenerate() ? 1 : gaps * std::max(gaps, sample.linearity());
  Vector cumulative(weights.size());
  std::partial_sum(weights.begin(), weights.end(), cumulative.begin());

  // Sobol order keeps every leading run of the draws evenly spread.
  const Sobol sobol(static_cast<int>(white.rows()) + 1, 0);
  Vector uniforms(white.rows() + 1);
  Matrix draws(white.rows(), kDraws);
  for (int draw = 0; draw < kDraws; ++draw) {
    sobol.point(draw, span_of(uniforms));
    const auto point = std::lower_bound(cumulative.begin(), cumulative.end() - 1, uniforms[0]);
    normal_quantiles(span_of(uniforms));
    draws.col(draw) = std::sqrt(1 - blur) * white.col(point - cumulative.begin()) +
                      std::sqrt(blur) * uniforms.tail(white.rows());
  }
  return Matrix(sample.spread().root * draws).transpose();
}

// Keeps each coordinate's ranks, and gives it its marginal's quantiles.
void match_marginals(const OuterSample& sample, int threads, Matrix& draws) {
  parallel_for(static_cast<int>(draws.cols()), threads, [&](int k, int) {
    const GridDensity marginal = sample.marginal(sample.points().row(k).transpose()).density;
    int rank = 0;
    for (const IndexedValue& draw : sort_with_indices({draws.col(k).data(), kDraws})) {
      draws(draw.index, k) = marginal.quantile((rank++ + 0.5) / kDraws);
    }
  });
}

}  // namespace

JointDraws sample_jointly(const Approximation& approximation, const OuterSample& sample,
                          const FitOptions& options) {
  constexpr int kDrawsPerTask = 256;
  const int threads = resolve_threads(options.threads);
  Matrix outer = blurred_resample(sample);
  match_marginals(sample, threads, outer);

  const Recorder shape(approximation, options.keep_effects, Random(0, 0));
  const auto room_for = [&](int count) {
    return JointDraws{Draws(static_cast<int>(shape.values().size()), 1, count),
                      Draws(static_cast<int>(shape.point().size()), 1, count),
                      Draws(static_cast<int>(shape.effects().size()), 1, count)};
  };
  JointDraws draws = room_for(kDraws);
  const int field = approximation.map.field_size();
  parallel_for(kDraws / kDrawsPerTask, threads, [&](int task, int) {
    Recorder recorder(approximation, options.keep_effects, Random(task, 0));
    Random random(task, 1);
    Vector position(shape.point().size());
    JointDraws batch = room_for(kLanes);  // fills a line of cache per variable
    for (int first = task * kDrawsPerTask; first < (task + 1) * kDrawsPerTask; first += kLanes) {
      const Matrix fields = field > 0 ? approximation.map.draw_fields(random).z : Matrix(0, kLanes);
      for (int k = 0; k < kLanes; ++k) {
        position.head(outer.cols()) = outer.row(first + k);
        position.tail(field) = fields.col(k);
        recorder.record(position, nullptr);
        batch.values.set(k, recorder.values());
        batch.points.set(k, recorder.point());
        batch.effects.set(k, recorder.effects());
      }
      draws.values.set(first, batch.values);
      draws.points.set(first, batch.points);
      draws.effects.set(first, batch.effects);
    }
  });
  return draws;
}

}  // namespace tenon
