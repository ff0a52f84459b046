#include "inla/inla.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <utility>

#include "inla/basket_marginals.hpp"
#include "inla/joint_sample.hpp"
#include "laplace/recorder.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"

namespace tenon {
namespace {

// Numbers of points. They follow the model's size and never a clock.
struct Budget {
  int first;
  int least;  // a small model is cheap, and far from Gaussian in ways that few points would miss
  int most;

  Budget(const Approximation& approximation, double cost, double tolerance) {
    const auto affordable = [&](double nanoseconds, int low, int high) {
      const double count = std::clamp<double>(nanoseconds / cost, low, high);
      return static_cast<int>(std::bit_floor(static_cast<unsigned>(count)));
    };
    const double effort = std::pow(FitOptions().tolerance / tolerance, 2);
    const auto dimension = static_cast<unsigned>(approximation.peak.x.size());
    first = static_cast<int>(std::bit_ceil(std::max(32U, 2 * dimension)));
    least = affordable(8e6 * effort, 2 * first, std::max(2 * first, 512));
    if (least < 4 * first) least = affordable(1e9 * effort, least, 4 * first);
    most = affordable(4e9 * effort, 2 * least, std::max(4 * least, effort > 1 ? 65536 : 8192));
  }

  // Early rounds grow fast, as fitting a proposal costs more than cheap points do. Later ones aim
  // at the tolerance, which the error exceeds `excess` times.
  int next_round(int size, double excess) const {
    if (size == 0) return first;
    if (size < least) return 4 * size <= least ? 3 * size : size;
    const double wanted = std::clamp(excess * excess - 1, 0.2, 1.0) * size;
    return std::min(static_cast<int>(std::bit_floor(static_cast<unsigned>(1.4 * wanted))),
                    std::max(first, most - size));
  }
};

// What the draws need, kept until they are asked for.
struct Integration {
  std::shared_ptr<const Approximation> approximation;
  std::optional<OuterSample> sample;
  std::mutex mutex;
  std::optional<JointDraws> draws;
};

// Scores cannot tell how far a shelf in a tail extends. This is half of what the few points out
// there add to the error of the standard deviation, beyond twice what a normal's points would.
double tail_error(const Vector& weights, const Vector& normal_values, Support support) {
  const Eigen::ArrayXd values = normal_values.binaryExpr(weights, [&](double value, double weight) {
    return weight > 0 ? from_normal_scale(support, value) : 0;
  });
  const Eigen::ArrayXd squares = (values - weights.dot(values.matrix())).square();
  const Eigen::ArrayXd excess = squares / weights.dot(squares.matrix()) - 1;
  const double variance = 0.25 * (weights.array() * excess).square().sum();
  return 0.5 * std::sqrt(std::max(0.0, variance - 2 * weights.squaredNorm()));
}

// All but the baskets'. Returns the largest error.
double fit_marginals(const OuterSample& sample, Fit& fit) {
  const Approximation& approximation = sample.approximation();
  fit.marginals.clear();
  fit.integration.error.clear();
  Recorder at_mode(approximation, false, Random(0, 0));
  Vector position = Vector::Zero(approximation.density.parameters().size());
  position.head(approximation.peak.x.size()) = approximation.peak.x;
  at_mode.record(position, nullptr);
  double worst = 0;
  for (size_t p = 0; p < fit.parameters.size(); ++p) {
    const Support support = fit.parameters[p].support;
    const Vector values = sample.values().row(Eigen::Index(p)).transpose();
    if (fit.parameters[p].fixed || values.maxCoeff() == values.minCoeff()) {
      fit.marginals.push_back({Marginal::Point{at_mode.values()[p]}});
      fit.integration.error.push_back(0);
      continue;
    }
    ScoreFit marginal = sample.marginal(values);
    fit.marginals.push_back({Marginal::Continuous{support, std::move(marginal.density)}});
    fit.integration.error.push_back(
        std::max(marginal.error, tail_error(sample.weights(), values, support)));
    worst = std::max(worst, fit.integration.error.back());
  }
  return worst;
}

// Within half a minute, or a few times the work that the quick way took.
bool can_be_thorough(const Approximation& approximation, double tolerance) {
  const double cost = approximation.cost(Care::thorough);
  return cost * Budget(approximation, cost, tolerance).least < 3e10 ||
         cost < 8 * approximation.cost(Care::quick);
}

// Adds points until the marginals meet the tolerance or the budget is spent, and returns the audit.
// One that fails badly ends the work early.
OuterSample::Audit add_points(const Budget& budget, OuterSample& sample, Fit& fit,
                              const Progress& progress) {
  const double tolerance = fit.options.tolerance;
  const int threads = resolve_threads(fit.options.threads);
  const bool can_improve = can_be_thorough(sample.approximation(), tolerance);
  for (double error = INFINITY;;) {
    if (sample.size() >= budget.least) {
      const bool first = std::isinf(std::exchange(error, fit_marginals(sample, fit)));
      const bool done =
          sample.size() >= budget.most || (error <= tolerance && !sample.degenerate());
      if (done || first || sample.degenerate()) {
        const OuterSample::Audit audit = sample.audit(threads);
        if (done || (can_improve && !audit.passes(2 * tolerance))) return audit;
      }
    }
    sample.extend(budget.next_round(sample.size(), error / tolerance), threads, progress,
                  sample.size() / double(sample.size() + budget.least));
  }
}

// Where the subjects' integrals prove unreliable away from the mode, the far points get more care,
// and then all do. What is not affordable joins the error.
void integrate(const Approximation& approximation, std::optional<OuterSample>& sample, Fit& fit,
               const Progress& progress) {
  const double tolerance = fit.options.tolerance;
  const auto add = [&] {
    return add_points(Budget(approximation, sample->cost(), tolerance), *sample, fit, progress);
  };
  Care care = Care::quick;
  sample.emplace(approximation, care);
  OuterSample::Audit audit = add();
  if (!audit.passes(tolerance) && can_be_thorough(approximation, tolerance)) {
    if (!sample->degenerate() && audit.near_spread < 2 * tolerance) {
      sample->take_care_far_out(audit, resolve_threads(fit.options.threads), progress);
      audit = add();
    }
    if (!audit.passes(tolerance)) {
      sample.emplace(approximation, care = Care::thorough);
      audit = add();
    }
  }
  const double left = std::hypot(approximation.subjects.error, approximation.correction.error,
                                 audit.passes(tolerance) ? 0 : audit.spread);
  for (double& own : fit.integration.error) {
    if (own > 0) own = std::hypot(own, left);
  }
  fit.integration.subject_nodes =
      (care == Care::quick ? approximation.subjects.rule : approximation.subjects.reference).size();
}

void add_warnings(const Approximation& approximation, const OuterSample& sample, Fit& fit) {
  constexpr double kWorrying = 0.1;
  if (!approximation.peak.converged) {
    fit.warnings.emplace_back("INLA's search for the mode did not converge; check the fit by MCMC");
  }
  if (sample.degenerate()) {
    fit.warnings.push_back(
        fmt::format("the posterior is far from INLA's approximation ({} points are worth {:.0f}); "
                    "check the fit by MCMC",
                    sample.size(), sample.effective_size()));
  }
  std::string doubtful;
  for (size_t p = 0; p < fit.parameters.size(); ++p) {
    if (fit.integration.error[p] <= kWorrying) continue;
    doubtful += fmt::format("{}{} ({:.2f})", doubtful.empty() ? "" : ", ", fit.parameters[p].name,
                            fit.integration.error[p]);
  }
  if (!doubtful.empty()) {
    fit.warnings.push_back(fmt::format(
        "INLA estimates its own error at over {} posterior sd for {}; use MCMC for these",
        kWorrying, doubtful));
  }
}

}  // namespace

Fit fit_inla(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress) {
  Fit fit = start_fit(model, options);
  const auto integration = std::make_shared<Integration>();
  integration->approximation =
      approximate(model, options.tolerance, resolve_threads(options.threads), progress);
  const Approximation& approximation = *integration->approximation;
  integrate(approximation, integration->sample, fit, progress);
  const OuterSample& sample = *integration->sample;
  if (model->parameter_map().basket_prior())
    add_basket_marginals(approximation, sample, fit.marginals);

  fit.integration.optimiser_steps = approximation.peak.steps;
  fit.integration.points = sample.size();
  fit.integration.effective_points = sample.effective_size();
  fit.integration.log_marginal_likelihood =
      sample.log_evidence() + approximation.subjects.remainder;
  add_warnings(approximation, sample, fit);
  fit.draws = [integration, options = fit.options]() -> const JointDraws& {
    const std::lock_guard lock(integration->mutex);
    if (!integration->draws) {
      integration->draws =
          sample_jointly(*integration->approximation, *integration->sample, options);
    }
    return *integration->draws;
  };
  return fit;
}

}  // namespace tenon
