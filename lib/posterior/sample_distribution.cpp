#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "numeric/log_sum.hpp"
#include "numeric/sort.hpp"
#include "posterior/distribution.hpp"
#include "posterior/marginal.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

constexpr double kKernelReach = 7;  // in bandwidths
constexpr int kModeCandidates = 32;
constexpr int kModeBits = 16;

// Silverman's rule of thumb.
double bandwidth_of(const std::vector<double>& sorted) {
  const double sd = sd_of(sorted);
  const double robust_sd =
      (quantile_of_sorted(sorted, 0.75) - quantile_of_sorted(sorted, 0.25)) / 1.34;
  const double spread = robust_sd > 0 ? std::min(sd, robust_sd) : sd;
  return 0.9 * spread * std::pow(static_cast<double>(sorted.size()), -0.2);
}

// The derivative of to_normal_scale.
double jacobian(Support support, double x) {
  if (support == Support::positive) return 1 / x;
  return support == Support::correlation ? 1 / (1 - x * x) : 1;
}

class Sampled final : public Distribution {
 public:
  Sampled(std::vector<double> sorted, Support support)
      : sorted_(std::move(sorted)), support_(support) {
    for (const double x : sorted_) {
      const double z = to_normal_scale(support_, x);
      if (std::isfinite(z)) normal_scale_.push_back(z);
    }
    bandwidth_ = normal_scale_.size() > 1 ? bandwidth_of(normal_scale_) : 1;
  }

  double mean() const override { return mean_of(sorted_); }
  double sd() const override { return sd_of(sorted_); }
  double quantile(double probability) const override {
    return quantile_of_sorted(sorted_, probability);
  }

  double cdf(double x) const override {
    const auto count = std::upper_bound(sorted_.begin(), sorted_.end(), x) - sorted_.begin();
    return static_cast<double>(count) / static_cast<double>(sorted_.size());
  }

  double density(double x) const override {
    const double z = to_normal_scale(support_, x);
    if (!std::isfinite(z)) return 0;
    const double reach = kKernelReach * bandwidth_;
    std::vector<double> exponents(std::ranges::lower_bound(normal_scale_, z - reach),
                                  std::ranges::upper_bound(normal_scale_, z + reach));
    if (exponents.empty()) return 0;
    const double factor = -0.5 / (bandwidth_ * bandwidth_);
    for (double& draw : exponents) draw = factor * (draw - z) * (draw - z);
    const double sum = std::exp(log_sum_exp(exponents));
    const double kernel_mass = bandwidth_ * std::sqrt(2 * std::numbers::pi);
    return sum * jacobian(support_, x) / (kernel_mass * static_cast<double>(sorted_.size()));
  }

  // The best of some quantiles, refined between its neighbours.
  double mode() const override {
    const auto candidate = [&](double k) { return quantile(k / kModeCandidates); };
    const auto depth = [&](double k) { return -density(candidate(k)); };
    std::vector<double> depths;
    for (int k = 1; k < kModeCandidates; ++k) depths.push_back(depth(k));
    const auto best =
        static_cast<double>(std::min_element(depths.begin(), depths.end()) - depths.begin() + 1);
    return candidate(
        boost::math::tools::brent_find_minima(depth, best - 1, best + 1, kModeBits).first);
  }

 private:
  std::vector<double> sorted_;
  Support support_;
  std::vector<double> normal_scale_;  // ascending
  double bandwidth_;
};

}  // namespace

std::unique_ptr<Distribution> sample_distribution(std::vector<double> draws, Support support) {
  const std::vector<IndexedValue> sorted = sort_with_indices(draws);
  std::transform(sorted.begin(), sorted.end(), draws.begin(), std::mem_fn(&IndexedValue::value));
  const auto lows = std::count(draws.begin(), draws.end(), draws.front());
  const auto highs = std::count(draws.begin() + lows, draws.end(), draws.back());
  const auto count = static_cast<ptrdiff_t>(draws.size());
  if (lows + highs < count) return std::make_unique<Sampled>(std::move(draws), support);
  return two_point_distribution(draws.front(), draws.back(),
                                static_cast<double>(highs) / static_cast<double>(count));
}

}  // namespace tenon
