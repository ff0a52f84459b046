#include "posterior/prior_marginal.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/log_sum.hpp"
#include "posterior/distribution.hpp"

namespace tenon {
namespace {

using Prior = std::optional<Marginal::Continuous>;

constexpr int kHalfNodes = 400;
constexpr double kNodeStep = 0.025;  // nodes are sinh-spaced, out to 11,000 spreads
constexpr double kFloor = -1e4;      // of a log density, below its peak
constexpr double kLogReach = 150;    // within which a positive parameter's mode is sought
constexpr int kHalvings = 60;

// The log density is that of the normal scale, up to a constant, and has one mode.
Marginal::Continuous tabulate(Support support, double mode, const ScalarFunction& log_density) {
  const double peak = log_density(mode);
  const auto is_near_peak = [&](double distance) {
    return std::min(log_density(mode - distance), log_density(mode + distance)) > peak - 0.5;
  };
  double spread = 1;
  while (is_near_peak(spread)) spread *= 2;
  for (int i = 0; i < kHalvings && !is_near_peak(spread); ++i) spread /= 2;
  spread = std::max(spread, 1e-12 * std::abs(mode));

  std::vector<double> nodes;
  std::vector<double> values;
  for (int i = -kHalfNodes; i <= kHalfNodes; ++i) {
    nodes.push_back(mode + spread * std::sinh(i * kNodeStep));
    values.push_back(std::fmax(log_density(nodes.back()) - peak, kFloor));
  }
  return {support, GridDensity(std::move(nodes), std::move(values))};
}

Marginal::Continuous positive_prior(const Kernel& kernel) {
  const auto at = [&](double z) { return kernel.at_log(std::exp(z), z); };
  double low = -kLogReach;
  double high = kLogReach;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    (at(middle).slope > 0 ? low : high) = middle;
  }
  return tabulate(Support::positive, low, [&](double z) { return at(z).value; });
}

Prior step_prior(const Step& step, std::span<const Step> steps) {
  if (step.prior.form == Kernel::Form::none || step.prior_shift >= 0) return {};
  if (step.kind == Step::Kind::positive || step.kind == Step::Kind::logged) {
    return positive_prior(step.prior);
  }
  // The first of several cuts is a linear step, but the order of the rest bears on its prior.
  const bool bounds_another = std::any_of(steps.begin(), steps.end(), [&](const Step& other) {
    return other.kind != Step::Kind::linear && !other.terms.empty() &&
           other.terms.front().value == step.value;
  });
  if (step.kind != Step::Kind::linear || bounds_another) return {};
  return tabulate(Support::real, step.prior.a, [&](double x) { return step.prior.at(x).value; });
}

// Under inv_wishart(df, S) in d dimensions, with k = (df - d + 1) / 2, a variance is
// inv_gamma(k, S_ii / 2). The atanh of a correlation r has density (1 - r^2)^k; under LKJ it has
// the power of the first partial correlations, which are correlations themselves.
Prior block_prior(const CovarianceBlock& block, int parameter) {
  const int d = static_cast<int>(block.sds.size());
  const bool wishart = !block.wishart_scale.empty();
  const double k = (block.wishart_df - d + 1) / 2;
  for (int i = 0; i < d; ++i) {
    if (block.sds[i].parameter != parameter) continue;
    if (!wishart) return positive_prior(block.sds[i].prior);
    return positive_prior({Kernel::Form::inv_gamma, k, block.wishart_scale[i] / 2, 0, true});
  }
  const int pair = parameter - block.first_pair_parameter;
  if (block.first_pair_coordinate < 0 || pair < 0 || pair >= d * (d - 1) / 2) return {};
  const double power = wishart ? k : block.pair_powers.front();
  return tabulate(Support::correlation, 0,
                  [&](double z) { return -2 * power * log_add_exp(z, -z); });
}

}  // namespace

Prior prior_marginal(const Layout& layout, int parameter) {
  if (layout.parameters[parameter].fixed) return {};
  for (const Step& step : layout.steps) {
    if (step.parameter == parameter) return step_prior(step, layout.steps);
  }
  std::vector<const CovarianceLayout*> covariances = {&layout.subject};
  for (const Layout::Factor& factor : layout.factors) covariances.push_back(&factor.covariance);
  for (const CovarianceLayout* covariance : covariances) {
    for (const CovarianceBlock& block : *covariance) {
      if (Prior prior = block_prior(block, parameter)) return prior;
    }
  }
  return {};
}

}  // namespace tenon
