// Newton's method on differences, whose points fill the lanes that are otherwise draws.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "numeric/symmetric.hpp"
#include "predict/effect_density.hpp"

namespace tenon {
namespace {

constexpr int kMostCentralSteps = 60;
constexpr double kCurvatureStep = 1e-2;  // in conditional standard deviations
constexpr double kCloseEnough = 1e-3;    // the squared length of a step, in the same units
constexpr int kStepLengths = 32;         // 8, 4, 2, 1, ...

class ModeFinder {
 public:
  explicit ModeFinder(EffectDensity& density)
      : density_(density),
        q_(density.precision().size()),
        values_(density.inputs().means(std::max(1 + q_ * (q_ + 1), kStepLengths))),
        precision_(q_, q_),
        shift_(q_),
        curvature_(Matrix::Zero(q_, q_)) {
    for (int i = 0; i < q_; ++i) {
      shift_[i] = density.shift()[i].mean();
      for (int j = 0; j <= i; ++j)
        precision_(i, j) = precision_(j, i) = density.precision().at(i, j).mean();
    }
    effects_ = precision_.llt().solve(shift_);
  }

  CentralMode find() {
    for (int count = 0; count < kMostCentralSteps; ++count) {
      const Vector gradient = differentiate() + shift_ - precision_ * effects_;
      const Vector step = Matrix(precision_ + curvature_).llt().solve(gradient);
      if (!(step.dot(gradient) > kCloseEnough) || !climb(step)) break;
    }
    return {{effects_.begin(), effects_.end()}, {curvature_.data(), curvature_.data() + q_ * q_}};
  }

 private:
  // f at the effects plus each column.
  PerDraw sheets_around(const Matrix& moves) {
    for (int k = 0; k < q_; ++k) {
      PerDraw& effect = values_[density_.inputs().input_of(k)];
      std::ranges::fill(effect, effects_[k]);
      for (int point = 0; point < moves.cols(); ++point) effect[point] += moves(k, point);
    }
    InputTable table;
    for (const PerDraw& input : values_) table.push_back(input.packs());
    return density_.sheets_at(table, values_.front().size());
  }

  // Returns f's gradient, and sets its curvature. Points go both ways along e_i and e_i + e_j.
  Vector differentiate() {
    const Vector unit =
        kCurvatureStep * (precision_ + curvature_).diagonal().cwiseSqrt().cwiseInverse();
    const auto point = [](int i, int j) { return 1 + i * (i + 1) + 2 * j; };
    Matrix moves = Matrix::Zero(q_, 1 + q_ * (q_ + 1));
    for (int i = 0; i < q_; ++i) {
      for (int j = 0; j <= i; ++j) {
        for (const int k : {i, j}) moves(k, point(i, j) + 1) = -(moves(k, point(i, j)) = unit[k]);
      }
    }
    const PerDraw f = sheets_around(moves);
    const auto bend = [&](int i, int j) { return 2 * f[0] - f[point(i, j)] - f[point(i, j) + 1]; };
    Vector gradient(q_);
    Matrix scaled(q_, q_);
    for (int i = 0; i < q_; ++i) {
      gradient[i] = (f[point(i, i)] - f[point(i, i) + 1]) / (2 * unit[i]);
      scaled(i, i) = bend(i, i);
      for (int j = 0; j < i; ++j)
        scaled(i, j) = scaled(j, i) = (bend(i, j) - bend(i, i) - bend(j, j)) / 2;
    }
    if (!scaled.allFinite()) return gradient;
    const Spectrum spectrum(scaled);
    curvature_ = spectrum.with(spectrum.values.cwiseMax(0)).cwiseQuotient(unit * unit.transpose());
    return gradient;
  }

  // Takes the best multiple of the step, if any is better than none.
  bool climb(const Vector& step) {
    Matrix moves = Matrix::Zero(q_, kStepLengths);
    for (int point = 1; point < kStepLengths; ++point)
      moves.col(point) = std::ldexp(1, 4 - point) * step;
    PerDraw height = sheets_around(moves);
    int best = 0;
    for (int point = 0; point < kStepLengths; ++point) {
      const Vector b = effects_ + moves.col(point);
      height[point] += b.dot(shift_ - 0.5 * precision_ * b);
      if (height[point] > height[best]) best = point;
    }
    effects_ += moves.col(best);
    return best > 0;
  }

  EffectDensity& density_;
  const int q_;
  std::vector<PerDraw> values_;  // of the inputs
  Matrix precision_;
  Vector shift_;
  Matrix curvature_;
  Vector effects_;
};

}  // namespace

CentralMode find_central_mode(EffectDensity& density) { return ModeFinder(density).find(); }

}  // namespace tenon
