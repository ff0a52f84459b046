#include "model/prior/density.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numbers>
#include <vector>

#include "family/family.hpp"
#include "numeric/constants.hpp"
#include "numeric/error.hpp"
#include "numeric/log_gamma.hpp"
#include "numeric/random.hpp"
#include "spec/prior_spec.hpp"

namespace tenon {
namespace {

using DensityKind = Density::Kind;
using Form = Kernel::Form;
using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

struct Spelling {
  std::string_view name;
  PriorKind written;
  int arguments;
};
// In the order of Density::Kind.
constexpr Spelling kSpellings[] = {{"normal", PriorKind::normal, 2},
                                   {"student", PriorKind::student, 3},
                                   {"half_normal", PriorKind::half_normal, 1},
                                   {"half_student", PriorKind::half_student, 2},
                                   {"exponential", PriorKind::exponential, 1},
                                   {"gamma", PriorKind::gamma, 2},
                                   {"inv_gamma", PriorKind::inv_gamma, 2},
                                   {"lognormal", PriorKind::lognormal, 2},
                                   {"pc", PriorKind::pc, 2}};

template <class Matches>
std::optional<Density> find_density(Matches matches, std::vector<double> arguments) {
  const Spelling* found = std::find_if(std::begin(kSpellings), std::end(kSpellings), matches);
  if (found == std::end(kSpellings)) return std::nullopt;
  arguments.resize(3);
  return Density{static_cast<DensityKind>(found - kSpellings), arguments[0], arguments[1],
                 arguments[2]};
}

double log_normal_cdf(double z) {
  if (z > -30) return std::log(0.5 * std::erfc(-z / std::numbers::sqrt2));
  const double t = 1 / (z * z);
  return -0.5 * z * z - std::log(-z) - kLogSqrtTwoPi + std::log1p(t * (-1 + t * (3 - 15 * t)));
}

double log_student_cdf(double df, double z) {
  if (z == 0) return -std::numbers::ln2;
  return std::log(cdf(boost::math::students_t_distribution<double, Policy>(df), z));
}

// Points that resolve the bulk and the tails of every density, from `lower` to `upper`.
std::vector<double> covering_grid(std::span<const Density> densities, double lower, double upper) {
  constexpr int kSide = 4000;
  std::vector<double> grid;
  const auto add = [&](double x) {
    if (std::isfinite(x) && x >= lower && x <= upper) grid.push_back(x);
  };
  add(lower);
  add(upper);
  for (auto d = densities.begin(); d != densities.end(); ++d) {
    if (std::find(densities.begin(), d, *d) != d) continue;
    const Density::Bulk bulk = d->bulk(false);
    const double reach = d->positive() ? 4.5 : 16;
    for (int i = -kSide; i <= kSide; ++i) {
      const double distance = bulk.spread * std::sinh(reach * i / kSide);
      add(d->positive() ? bulk.centre * std::exp(distance) : bulk.centre + distance);
    }
  }
  std::sort(grid.begin(), grid.end());
  return grid;
}

// G_k(x) = P(lower < X_1 < ... < X_k < x) is the integral of G_{k-1} times X_k's density. Turns
// G_{k-1} on the grid into G_k over its last value, which it returns.
double integrate_next(const Density& density, std::span<const double> grid,
                      std::vector<double>& below) {
  const Kernel kernel = density.kernel();
  const double constant = density.log_constant(false);
  double total = 0;
  double previous = 0;
  for (size_t i = 0; i < grid.size(); ++i) {
    const bool outside = density.positive() && grid[i] <= 0;
    const double height = outside ? 0 : below[i] * std::exp(kernel.at(grid[i]).value + constant);
    if (i > 0) total += (grid[i] - grid[i - 1]) * (height + previous) / 2;
    previous = height;
    below[i] = total;
  }
  for (double& value : below) value /= total;
  return total;
}

bool are_alike(std::span<const Density> densities) {
  return std::equal(densities.begin() + 1, densities.end(), densities.begin());
}

double draw_one(const Density& density, Random& random) {
  const Kernel k = density.kernel();
  if (k.form == Form::gamma) return random.gamma(k.a) / k.b;
  if (k.form == Form::inv_gamma) return k.b / random.gamma(k.a);
  double z = random.normal();
  if (k.form == Form::student) z /= std::sqrt(2 * random.gamma(k.c - 0.5));
  if (k.form == Form::lognormal) return std::exp(k.a + z / k.b);
  return density.positive() ? std::abs(z) / k.b : k.a + z / k.b;
}

// Piecewise linear through (x, y), where x ascends.
double interpolate(std::span<const double> x, std::span<const double> y, double at) {
  const size_t i = std::lower_bound(x.begin() + 1, x.end() - 1, at) - x.begin();
  const double width = x[i] - x[i - 1];
  return y[i - 1] + (width > 0 ? (y[i] - y[i - 1]) * (at - x[i - 1]) / width : 0);
}

// From the last to the first: below X_{k+1}, X_k's distribution function is proportional to G_k.
std::vector<double> invert_order(std::span<const Density> densities, double lower, double upper,
                                 Random& random) {
  const std::vector<double> grid = covering_grid(densities, lower, upper);
  std::vector<std::vector<double>> tables;
  std::vector<double> below(grid.size(), 1.0);
  for (const Density& density : densities) {
    if (grid.size() < 2 || !(integrate_next(density, grid, below) > 0)) {
      throw Error(Status::numerical, fmt::format("{} has too little mass where its parameter can "
                                                 "lie to be drawn from.",
                                                 density.text()));
    }
    tables.push_back(below);
  }
  std::vector<double> draws(densities.size());
  double ceiling = grid.back();
  for (size_t k = draws.size(); k-- > 0;) {
    const double share = random.uniform() * interpolate(grid, tables[k], ceiling);
    ceiling = draws[k] = interpolate(tables[k], grid, share);
  }
  return draws;
}

}  // namespace

std::optional<Density> Density::from(const PriorSpec& prior) {
  return find_density([&](const Spelling& s) { return s.written == prior.kind; }, prior.arguments);
}

Density Density::from(const DefaultPrior& prior) {
  return find_density([&](const Spelling& s) { return s.name == prior.distribution; },
                      prior.arguments)
      .value();
}

Density Density::from(const Kernel& k) {
  if (k.form == Form::gamma) return gamma(k.a, k.b);
  if (k.form == Form::inv_gamma) return inv_gamma(k.a, k.b);
  if (k.form == Form::lognormal) return lognormal(k.a, 1 / k.b);
  if (k.form != Form::student) return normal(k.a, 1 / k.b);
  const double df = 2 * k.c - 1;
  return {DensityKind::student, df, k.a, 1 / (k.b * std::sqrt(df))};
}

void Density::move(double by, double noise_sd) {
  (kind == DensityKind::normal ? a : b) += by;
  double& scale = kind == DensityKind::normal ? b : c;
  scale = std::hypot(scale, noise_sd);
}

Kernel Density::kernel() const {
  switch (kind) {
    case DensityKind::normal:
      return {Form::normal, a, 1 / b};
    case DensityKind::half_normal:
      return {Form::normal, 0, 1 / a};
    case DensityKind::student:
      return {Form::student, b, 1 / (c * std::sqrt(a)), (a + 1) / 2};
    case DensityKind::half_student:
      return {Form::student, 0, 1 / (b * std::sqrt(a)), (a + 1) / 2};
    case DensityKind::exponential:
      return {Form::gamma, 1, a};
    case DensityKind::pc:
      return {Form::gamma, 1, -std::log(b) / a};
    case DensityKind::gamma:
      return {Form::gamma, a, b};
    case DensityKind::inv_gamma:
      return {Form::inv_gamma, a, b};
    case DensityKind::lognormal:
      break;
  }
  return {Form::lognormal, a, 1 / b};
}

double Density::log_constant(bool truncated) const {
  const Kernel k = kernel();
  if (k.form == Form::gamma || k.form == Form::inv_gamma)
    return k.a * std::log(k.b) - log_gamma(k.a);
  const bool cut = k.form != Form::lognormal && (truncated || positive());
  if (k.form != Form::student)
    return std::log(k.b) - kLogSqrtTwoPi - (cut ? log_normal_cdf(k.a * k.b) : 0);
  const double df = a;
  return log_gamma(k.c) - log_gamma(df / 2) + std::log(k.b * std::numbers::inv_sqrtpi) -
         (cut ? log_student_cdf(df, k.a * k.b * std::sqrt(df)) : 0);
}

Density::Bulk Density::bulk(bool truncated) const {
  const Kernel k = kernel();
  if (k.form == Form::gamma) return {k.a / k.b, 1 / std::sqrt(k.a)};
  if (k.form == Form::inv_gamma) return {k.b / k.a, 1 / std::sqrt(k.a)};
  if (k.form == Form::lognormal) return {std::exp(a), b};
  const double scale = k.form == Form::student ? 1 / (k.b * std::sqrt(a)) : 1 / k.b;
  if (!truncated && !positive()) return {k.a, scale};
  return k.a > scale ? Bulk{k.a, scale / k.a} : Bulk{scale, 1};
}

std::string Density::text() const {
  const Spelling& spelling = kSpellings[static_cast<int>(kind)];
  const double arguments[] = {a, b, c};
  std::string text(spelling.name);
  for (int k = 0; k < spelling.arguments; ++k)
    text += fmt::format("{}{:.4g}", k == 0 ? "(" : ", ", arguments[k]);
  return text + ")";
}

double log_probability_of_order(std::span<const Density> densities, double lower, double upper) {
  if (densities.empty()) return 0;
  if (are_alike(densities) && std::isinf(lower) && std::isinf(upper))
    return -log_gamma(static_cast<double>(densities.size()) + 1);

  const std::vector<double> grid = covering_grid(densities, lower, upper);
  std::vector<double> below(grid.size(), 1.0);
  double log_scale = 0;
  for (const Density& density : densities) {
    const double total = integrate_next(density, grid, below);
    if (!(total > 0)) return -HUGE_VAL;
    log_scale += std::log(total);
  }
  return log_scale;
}

std::vector<double> draw_in_order(std::span<const Density> densities, double lower, double upper,
                                  Random& random) {
  constexpr int kRejections = 100;
  const bool alike = are_alike(densities);
  std::vector<double> draws(densities.size());
  for (int attempt = 0; attempt < kRejections; ++attempt) {
    for (size_t k = 0; k < draws.size(); ++k) draws[k] = draw_one(densities[k], random);
    if (alike) std::sort(draws.begin(), draws.end());
    if (lower <= draws.front() && draws.back() <= upper &&
        std::is_sorted(draws.begin(), draws.end()))
      return draws;
  }
  return invert_order(densities, lower, upper, random);
}

}  // namespace tenon
