// Functions of a variable that has a density, without sampling.
#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "numeric/quadrature.hpp"
#include "posterior/distribution.hpp"

namespace tenon {
namespace {

constexpr int kPointsPerCell = 4;
constexpr int kBisections = 64;
// g is examined at this many quantiles, so a feature that it misses holds less than one's share.
constexpr int kProbes = 2048;
// A function may saturate, as expit does, where there is less mass than this.
constexpr double kNegligibleMass = 1e-6;

// Where `holds` stops being true, given that it is at `low` and is not at `high`.
template <typename Predicate>
double boundary(double low, double high, Predicate holds) {
  for (int step = 0; step < kBisections; ++step) {
    const double middle = low + (high - low) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

// The top of the parabola through points i - 1, i and i + 1, of which i is the highest.
double vertex(const std::vector<double>& x, const std::vector<double>& y, size_t i) {
  const double left = (y[i] - y[i - 1]) / (x[i] - x[i - 1]);
  const double right = (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
  if (!std::isfinite(left - right) || left == right) return x[i];
  return (x[i - 1] + x[i]) / 2 + (x[i + 1] - x[i - 1]) / 2 * left / (left - right);
}

class Monotone final : public Distribution {
 public:
  Monotone(const GridDensity& density, ScalarFunction g)
      : z_(density),
        g_(std::move(g)),
        first_(density.nodes().front()),
        last_(density.nodes().back()),
        step_(1e-4 * (density.quantile(0.75) - density.quantile(0.25))),
        rising_(g_(last_) > g_(first_)),
        lowest_(Monotone::quantile(0)),
        highest_(Monotone::quantile(1)) {}

  double mean() const override { return moments().first; }
  double sd() const override { return moments().second; }

  double mode() const override {
    const std::vector<double>& nodes = z_.nodes();
    std::vector<double> height(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      const double value = z_.node_log_density()[i] - std::log(stretch(nodes[i]));
      height[i] = std::isfinite(value) ? value : -std::numeric_limits<double>::infinity();
    }
    const size_t top = std::max_element(height.begin(), height.end()) - height.begin();
    return g_(top == 0 || top + 1 == nodes.size() ? nodes[top] : vertex(nodes, height, top));
  }

  double density(double x) const override {
    if (x < lowest_ || x > highest_) return 0;
    const double z = inverse(x);
    const double slope = stretch(z);
    return slope > 0 ? std::exp(z_.log_density(z)) / slope : 0;
  }

  double cdf(double x) const override {
    if (x >= highest_) return 1;
    if (x <= lowest_) return 0;
    const double below = z_.cdf(inverse(x));
    return rising_ ? below : 1 - below;
  }

  double quantile(double probability) const override {
    return g_(z_.quantile(rising_ ? probability : 1 - probability));
  }

 private:
  // A figure asks for none.
  const std::pair<double, double>& moments() const {
    std::call_once(moments_flag_, [&] { moments_ = integrate_moments(); });
    return moments_;
  }

  // Sums run about the median, so that a large mean costs the variance no digits.
  std::pair<double, double> integrate_moments() const {
    const Quadrature rule = gauss_legendre(kPointsPerCell);
    const std::vector<double>& nodes = z_.nodes();
    const std::vector<double>& log_density = z_.node_log_density();
    const double median = quantile(0.5);
    double mass = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i + 1 < nodes.size(); ++i) {
      const double width = nodes[i + 1] - nodes[i];
      const double rise = log_density[i + 1] - log_density[i];
      for (int k = 0; k < kPointsPerCell; ++k) {
        const double share = rule.nodes[k];
        const double weight = rule.weights[k] * width * std::exp(log_density[i] + share * rise);
        const double deviation = g_(nodes[i] + share * width) - median;
        mass += weight;
        sum += weight * deviation;
        squares += weight * deviation * deviation;
      }
    }
    const double shift = sum / mass;
    return {median + shift, std::sqrt(std::max(0.0, squares / mass - shift * shift))};
  }

  // |g'(z)|
  double stretch(double z) const {
    const double low = std::max(first_, z - step_);
    const double high = std::min(last_, z + step_);
    return std::abs(g_(high) - g_(low)) / (high - low);
  }

  // Between two nodes g is nearly straight, unless it overflows.
  double inverse(double x) const {
    const auto excess = [&](double z) { return rising_ ? g_(z) - x : x - g_(z); };
    const auto is_before = [&](double z) { return excess(z) <= 0; };
    const std::vector<double>& nodes = z_.nodes();
    const auto next = std::partition_point(nodes.begin() + 1, nodes.end() - 1, is_before);
    const double low = excess(next[-1]), high = excess(*next);
    if (!(low < 0 && high > 0 && std::isfinite(high - low)))
      return boundary(next[-1], *next, is_before);
    uintmax_t steps = kBisections;
    const auto is_close = [&](double a, double b) { return b - a < 1e-9 * step_; };
    return boost::math::tools::toms748_solve(excess, next[-1], *next, low, high, is_close, steps)
        .first;
  }

  const GridDensity& z_;
  ScalarFunction g_;
  double first_;
  double last_;
  double step_;
  bool rising_;
  double lowest_;
  double highest_;
  mutable std::once_flag moments_flag_;
  mutable std::pair<double, double> moments_;  // the mean and the standard deviation
};

struct Probe {
  double z;
  double value;
};

std::vector<Probe> probe(const GridDensity& density, const ScalarFunction& g) {
  std::vector<double> places = density.nodes();
  for (int k = 1; k < kProbes; ++k) places.push_back(density.quantile(k / double{kProbes}));
  std::sort(places.begin(), places.end());
  std::vector<Probe> probes;
  probes.reserve(places.size());
  for (const double z : places) probes.push_back({z, g(z)});
  return probes;
}

bool strictly_monotone(const GridDensity& density, const std::vector<Probe>& probes) {
  const double direction = probes.back().value > probes.front().value ? 1 : -1;
  double flat_mass = 0;
  for (size_t i = 0; i + 1 < probes.size(); ++i) {
    const double change = direction * (probes[i + 1].value - probes[i].value);
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::abs(probes[i].value);
    if (!std::isfinite(change) || change < -rounding) return false;
    if (change <= 0) flat_mass += density.cdf(probes[i + 1].z) - density.cdf(probes[i].z);
  }
  return flat_mass < kNegligibleMass;
}

// From g at the far right, each step of g corrects for the mass to the left of it.
double probability_of_one(const GridDensity& density, const ScalarFunction& g,
                          const std::vector<Probe>& probes) {
  double probability = probes.back().value;
  for (size_t i = 0; i + 1 < probes.size(); ++i) {
    const double before = probes[i].value;
    if (before == probes[i + 1].value) continue;
    const double z =
        boundary(probes[i].z, probes[i + 1].z, [&](double t) { return g(t) == before; });
    probability += (before - probes[i + 1].value) * density.cdf(z);
  }
  return std::clamp(probability, 0.0, 1.0);
}

}  // namespace

std::unique_ptr<Distribution> monotone_distribution(const GridDensity& density, ScalarFunction g) {
  return std::make_unique<Monotone>(density, std::move(g));
}

std::unique_ptr<Distribution> exact_distribution(const GridDensity& density,
                                                 const ScalarFunction& g) {
  const std::vector<Probe> probes = probe(density, g);
  const auto is_truth_value = [](const Probe& p) { return p.value == 0 || p.value == 1; };
  if (std::all_of(probes.begin(), probes.end(), is_truth_value)) {
    return two_point_distribution(0, 1, probability_of_one(density, g, probes));
  }
  return strictly_monotone(density, probes) ? monotone_distribution(density, g) : nullptr;
}

}  // namespace tenon
