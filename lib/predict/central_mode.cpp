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
constexpr double kCrossStep = 1e-3;      // in the sds of an effect and of another input
constexpr int kStepLengths = 32;         // 8, 4, 2, 1, ...

// Shares of some first draws in a typical Q and h. Where an sd may be near zero, plain means would
// be those of the one draw with the least.
Eigen::ArrayXd typical_shares(const DrawnMatrix& precision) {
  constexpr int kEnough = 128;
  const int count = std::min(kEnough, precision.at(0, 0).size());
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(count);
  for (int i = 0; i < precision.size(); ++i) {
    const auto own = Eigen::ArrayXd::Map(precision.at(i, i).begin(), count);
    sizes += own * own.inverse().mean();
  }
  const Eigen::ArrayXd shares = sizes.inverse();
  return shares / shares.sum();
}

class ModeFinder {
 public:
  explicit ModeFinder(EffectDensity& density)
      : density_(density),
        q_(density.precision().size()),
        precision_(q_, q_),
        shift_(q_),
        curvature_(Matrix::Zero(q_, q_)) {
    const Eigen::ArrayXd shares = typical_shares(density.precision());
    const auto typical = [&](const PerDraw& values) {
      return (shares * Eigen::ArrayXd::Map(values.begin(), shares.size())).sum();
    };
    for (int i = 0; i < q_; ++i) {
      shift_[i] = typical(density.shift()[i]);
      for (int j = 0; j <= i; ++j)
        precision_(i, j) = precision_(j, i) = typical(density.precision().at(i, j));
    }
    effects_ = precision_.llt().solve(shift_);
  }

  CentralMode find() {
    Vector slope;
    for (int count = 1;; ++count) {
      slope = differentiate();
      const Vector gradient = slope + shift_ - precision_ * effects_;
      const Vector step = Matrix(precision_ + curvature_).llt().solve(gradient);
      if (count == kMostCentralSteps || !(step.dot(gradient) > kCloseEnough) || !climb(step)) break;
    }
    slope += curvature_ * effects_;
    return {{effects_.begin(), effects_.end()},
            {curvature_.data(), curvature_.data() + q_ * q_},
            follow_inputs(slope)};
  }

 private:
  // f at the effects and the other inputs' means, after `move(input, lanes)` has changed each.
  template <class Move>
  PerDraw sheets_after(int points, Move move) {
    const SubjectInputs& inputs = density_.inputs();
    const int packs = packs_for(points);
    PerDraw values = PerDraw::unset(inputs.size() * packs * kLanes);
    InputTable table(inputs.size());
    for (int input = 0; input < inputs.size(); ++input) {
      const int effect = inputs.unknown_of(input);
      Pack* own = values.packs() + static_cast<ptrdiff_t>(input) * packs;
      std::fill_n(own, packs, broadcast(effect < 0 ? inputs.spread(input).mean : effects_[effect]));
      move(input, reinterpret_cast<double*>(own));
      table[input] = own;
    }
    return density_.sheets_at(table, points);
  }

  // f at the effects plus each column.
  PerDraw sheets_around(const Matrix& moves) {
    return sheets_after(static_cast<int>(moves.cols()), [&](int input, double* lanes) {
      const int effect = density_.inputs().unknown_of(input);
      for (int point = 0; effect >= 0 && point < moves.cols(); ++point)
        lanes[point] += moves(effect, point);
    });
  }

  // Mixed differences: a point moves one effect or none, and one other input or none.
  std::vector<CentralMode::Slope> follow_inputs(const Vector& central) {
    const SubjectInputs& inputs = density_.inputs();
    std::vector<int> moved;
    moved.reserve(inputs.size());
    for (int input = 0; input < inputs.size(); ++input) {
      if (inputs.spread(input).sd > 0 && density_.reads(input)) moved.push_back(input);
    }
    const int count = static_cast<int>(moved.size());
    const auto point = [&](int effect, int other) { return (other + 1) * (q_ + 1) + effect + 1; };
    const auto step = [&](int input) {
      const int k = inputs.unknown_of(input);
      return kCrossStep *
             (k < 0 ? inputs.spread(input).sd : 1 / std::sqrt(precision_(k, k) + curvature_(k, k)));
    };
    const PerDraw f = sheets_after(point(-1, count), [&](int input, double* lanes) {
      const int effect = inputs.unknown_of(input);
      const int other = static_cast<int>(std::ranges::find(moved, input) - moved.begin());
      const double by = step(input);
      for (int j = -1; effect >= 0 && j < count; ++j) lanes[point(effect, j)] += by;
      for (int k = -1; other < count && k < q_; ++k) lanes[point(k, other)] += by;
    });
    std::vector<CentralMode::Slope> slopes;
    for (int k = 0; k < q_; ++k) {
      CentralMode::Slope& slope = slopes.emplace_back(CentralMode::Slope{central[k]});
      slope.terms.reserve(count);
      const auto rise = [&](int j) { return f[point(k, j)] - f[point(-1, j)]; };
      for (int j = 0; j < count; ++j) {
        const double weight = (rise(j) - rise(-1)) / (step(inputs.input_of(k)) * step(moved[j]));
        slope.terms.push_back({moved[j], weight});
        slope.offset -= weight * inputs.spread(moved[j]).mean;
      }
    }
    return slopes;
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
  Matrix precision_;
  Vector shift_;
  Matrix curvature_;
  Vector effects_;
};

}  // namespace

CentralMode find_central_mode(EffectDensity& density) { return ModeFinder(density).find(); }

}  // namespace tenon
