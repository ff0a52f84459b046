#include "mcmc/chain.hpp"

#include <cmath>
#include <cstring>
#include <functional>
#include <numbers>

#include "mcmc/kernels.hpp"
#include "posterior/diagnostics.hpp"
#include "support/instruction_sets.hpp"
#include "support/test.hpp"

using namespace tenon;

namespace {

using Point = std::span<const double>;
// Returns the log density and adds its gradient to zeros.
using Density = std::function<double(Point x, std::span<double> gradient)>;

class PlainTarget : public Target {
 public:
  PlainTarget(int size, int dense, Density density)
      : size_(size), dense_(dense), density_(std::move(density)), mask_(packs_for(size)) {
    for (int i = 0; i < size; ++i) entry(mask_.data(), i) = 1;
  }

  int dense_size() const override { return dense_; }
  std::span<const Pack> mask() const override { return mask_; }
  double evaluate(std::span<const Pack> position, std::span<Pack> gradient) override {
    std::fill(gradient.begin(), gradient.end(), Pack{});
    return density_(point(position), {reinterpret_cast<double*>(gradient.data()), size_});
  }

  Point point(std::span<const Pack> position) const {
    return {reinterpret_cast<const double*>(position.data()), size_};
  }

 private:
  size_t size_;
  int dense_;
  Density density_;
  std::vector<Pack> mask_;
};

// Independent coordinates: `term(x, slope)` returns one's log density and sets its derivative.
template <class Term>
Density independent(Term term) {
  return [term](Point x, std::span<double> gradient) {
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) sum += term(x[i], gradient[i]);
    return sum;
  };
}

Density standard_normal() {
  return independent([](double x, double& slope) { return (slope = -x) * x / 2; });
}

// x[i] / growth^i is a stationary autoregression with unit variance.
Density autoregression(double rho, double growth) {
  return [=](Point x, std::span<double> gradient) {
    double sum = x[0] * x[0], scale = 1;
    gradient[0] = -x[0];
    for (size_t i = 1; i < x.size(); ++i, scale *= growth) {
      const double innovation = (x[i] / growth - rho * x[i - 1]) / scale;
      const double pull = innovation / (1 - rho * rho);
      sum += innovation * pull;
      gradient[i] -= pull / (scale * growth);
      gradient[i - 1] += pull * rho / scale;
    }
    return -sum / 2;
  };
}

Chain warmed_up(Target& target, int warmup, int stream, ChainSettings settings = {}) {
  Chain chain(target, target.mask(), Random(11, stream), settings);
  for (int i = 0; i < warmup; ++i) chain.warm_up(i, warmup);
  return chain;
}

constexpr int kChains = 4;

struct Run {
  std::vector<std::vector<double>> draws;
  double gradients = 0, accept = 0, divergent = 0;  // per draw

  Run(PlainTarget& target, int length, int warmup = 200, ChainSettings settings = {}) {
    const double share = 1.0 / (kChains * length);
    for (int c = 0; c < kChains; ++c) {
      Chain chain = warmed_up(target, warmup, c, settings);
      for (int i = 0; i < length; ++i) {
        const Transition transition = chain.step();
        gradients += share * transition.gradients;
        accept += share * transition.accept;
        divergent += share * transition.divergent;
        const Point x = target.point(chain.position());
        draws.emplace_back(x.begin(), x.end());
      }
    }
  }

  // Within four Monte Carlo errors, which must themselves be below `precision`.
  void check_mean(const std::function<double(Point)>& f, double expected, double precision) const {
    std::vector<double> values;
    for (const auto& x : draws) values.push_back(f(x));
    const ChainDiagnostics d(values, kChains);
    CHECK_NEAR(d.mcse_mean(), 0, precision);
    CHECK_NEAR(d.mean(), expected, 4 * d.mcse_mean());
  }

  void check_moments(int i, double mean, double variance, double precision) const {
    const auto standardised = [=](Point x) { return (x[i] - mean) / std::sqrt(variance); };
    check_mean(standardised, 0, precision);
    check_mean([=](Point x) { return std::pow(standardised(x), 2); }, 1, 3 * precision);
  }
};

}  // namespace

TEST(standard_normals_are_sampled_cheaply) {
  for (const int size : {1, 5, 600}) {
    PlainTarget target(size, std::min(size, 16), standard_normal());
    const Run run(target, size < 100 ? 20'000 : 1000);
    for (const int i : {0, size - 1}) run.check_moments(i, 0, 1, size < 100 ? 0.006 : 0.02);
    CHECK(run.divergent == 0 && run.gradients < 8);
  }
}

TEST(a_step_turns_a_standard_normal_exactly) {
  constexpr double kAngle = 0.9;
  PlainTarget target(11, 0, standard_normal());
  Hamiltonian system(target, Metric());
  Random random(1, 0);
  const Phase from = system.with_random_momentum(system.locate(target.mask()), random);
  const Phase to = system.leapfrog(from, system.stride(kAngle));
  const Phase back = system.leapfrog(to, system.stride(kAngle).backward());
  CHECK_NEAR(to.energy, from.energy, 1e-13);
  for (int i = 0; i < 11; ++i) {
    const double momentum = entry(from.momentum.data(), i);
    CHECK_NEAR(entry(to.location.position.data(), i),
               std::cos(kAngle) + momentum * std::sin(kAngle), 1e-14);
    CHECK_NEAR(entry(back.location.position.data(), i), 1, 1e-14);
  }
}

TEST(acceptance_lands_on_its_target) {
  PlainTarget target(30, 8, autoregression(0.8, 1));  // stiff enough for steps under 0.57
  for (const double accept : {0.6, 0.8, 0.95}) {
    CHECK_NEAR(Run(target, 500, 200, {accept, 10}).accept, accept, 0.12 * (1 - accept));
  }
}

TEST(any_length_of_warm_up_works) {
  PlainTarget target(10, 10, standard_normal());
  for (const int warmup : {0, 1, 2, 5, 15, 16, 17, 50}) {
    const Run run(target, 500, warmup);
    run.check_moments(3, 0, 1, 0.04);
    CHECK(run.accept > 0.65);
  }
}

TEST(the_dense_metric_learns_scales_and_correlations) {
  test::on_every_instruction_set([] {
    PlainTarget target(11, 11, autoregression(0.95, 0.3));
    const Run run(target, 1000);
    for (const int i : {0, 5, 10}) run.check_moments(i, 0, std::pow(0.3, 2 * i), 0.025);
    run.check_mean([](Point x) { return x[0] * x[1] / 0.3; }, 0.95, 0.06);
    CHECK(run.gradients < 8);
  });
}

TEST(a_large_block_gets_a_diagonal_metric) {
  PlainTarget target(120, 120, autoregression(0, 1.04));
  const Metric metric = warmed_up(target, 200, 0).state().metric;
  CHECK(metric.factor().size() == 120);
  for (int i = 0; i < 120; ++i) CHECK_NEAR(metric.at(i, i) / std::pow(1.04, i), 1, 1e-6);
}

TEST(noise_alone_leaves_the_metric_near_the_identity) {
  constexpr int kSize = 40;
  Random random(1, 0);
  for (const int count : {8, 30, 100}) {
    MetricEstimator estimator(kSize);
    std::vector<Pack> x(packs_for(kSize)), gradient(x.size());
    for (int draw = 0; draw < count; ++draw) {
      for (int i = 0; i < kSize; ++i) {
        entry(x.data(), i) = random.normal();
        entry(gradient.data(), i) = -0.8 * entry(x.data(), i) + 0.6 * random.normal();
      }
      estimator.add(x.data(), gradient.data());
    }
    const Metric metric = estimator.estimate();
    for (int i = 0; i < kSize; ++i) {
      for (int j = 0; j <= i; ++j) CHECK_NEAR(metric.at(i, j), i == j, i == j ? 0.35 : 0.02);
    }
  }
}

// The logarithm of a Gamma(2) variable.
TEST(a_skewed_target_has_its_moments) {
  PlainTarget target(4, 4, independent([](double x, double& slope) {
                       slope = 2 - std::exp(x);
                       return 2 * x - std::exp(x);
                     }));
  const Run run(target, 20'000);
  run.check_moments(0, 1 - std::numbers::egamma, std::pow(std::numbers::pi, 2) / 6 - 1, 0.006);
  run.check_mean([](Point x) { return std::exp(x[3]); }, 2, 0.01);
}

// Student's t with 6 degrees of freedom, whose 97.5% point is 2.446912.
TEST(a_heavy_tailed_target_has_its_moments) {
  PlainTarget target(4, 4, independent([](double x, double& slope) {
                       slope = -7 * x / (6 + x * x);
                       return -3.5 * std::log(6 + x * x);
                     }));
  const Run run(target, 20'000);
  run.check_moments(1, 0, 1.5, 0.01);
  run.check_mean([](Point x) { return std::abs(x[2]) > 2.446912; }, 0.05, 0.002);
}

// A twentieth of the mass is in a normal that is twenty times as wide.
TEST(a_shelf_gets_its_share) {
  PlainTarget target(1, 1, independent([](double x, double& slope) {
                       const double core = 0.95 * std::exp(-x * x / 2);
                       const double shelf = 0.05 / 20 * std::exp(-x * x / 800);
                       slope = -x * (core + shelf / 400) / (core + shelf);
                       return std::log(core + shelf);
                     }));
  const double beyond = 0.05 * std::erfc(0.25 / M_SQRT2);
  Run(target, 10'000).check_mean([](Point x) { return std::abs(x[0]) > 5; }, beyond, 0.01);
}

TEST(a_density_that_is_not_finite_is_a_divergence) {
  for (const double outside : {-INFINITY, INFINITY, NAN}) {
    PlainTarget half_normal(1, 1, independent([=](double x, double& slope) {
                              slope = -x;
                              return x > 0 ? -x * x / 2 : outside;
                            }));
    const Run run(half_normal, 3000);
    run.check_moments(0, std::sqrt(2 / std::numbers::pi), 1 - 2 / std::numbers::pi, 0.03);
    CHECK(run.divergent > 0);
  }
}

TEST(depth_is_limited) {
  PlainTarget target(10, 0, autoregression(0.999, 1));
  Chain chain = warmed_up(target, 50, 0, {0.8, 3});
  for (int i = 0; i < 50; ++i) {
    const Transition transition = chain.step();
    CHECK(transition.tree_depth <= 3 && transition.gradients <= 7);
  }
}

TEST(a_resumed_chain_repeats_an_unbroken_one) {
  PlainTarget target(13, 8, autoregression(0.9, 1.1));
  Chain unbroken = warmed_up(target, 200, 0);
  for (int i = 0; i < 500; ++i) unbroken.step();
  Chain resumed(target, unbroken.state());
  for (int i = 0; i < 500; ++i) {
    CHECK(resumed.step().energy == unbroken.step().energy);
    CHECK(std::memcmp(resumed.position().data(), unbroken.position().data(), 2 * sizeof(Pack)) ==
          0);
  }
  for (int i = 13; i < 16; ++i) CHECK(entry(resumed.position().data(), i) == 0);
}

TEST(bad_starts_and_settings_are_refused) {
  PlainTarget nowhere(2, 2, independent([](double, double&) { return -INFINITY; }));
  CHECK_ERROR(warmed_up(nowhere, 0, 0), "not finite");
  PlainTarget small(2, 2, standard_normal()), large(20, 2, standard_normal());
  CHECK_ERROR(warmed_up(small, 0, 0, {1.0, 10}), "target_accept");
  CHECK_ERROR(warmed_up(small, 0, 0, {0.8, 21}), "max_depth");
  CHECK_ERROR(Chain(small, warmed_up(large, 0, 0).state()), "another size");
}
