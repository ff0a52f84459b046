// The vector functions against <cmath> in long double, on every target that this processor runs.
#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "support/test.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "unit/numeric/vector_math.cpp"
#include <hwy/foreach_target.h>

#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// In the order of the enumeration below.
std::vector<double> all_functions(double argument) {
  const Vec x = splat(argument);
  const Vec results[] = {exp(x),
                         expm1(x),
                         log(x),
                         log1p(x),
                         log1m_exp(x).value,
                         softplus(x).value,
                         softplus(x).slope,
                         log_normal_cdf(x).value,
                         log_normal_cdf(x).slope,
                         stirling_error(x).value,
                         stirling_error(x).slope};
  std::vector<double> values;
  for (const Vec& result : results) values.push_back(hn::GetLane(result));
  return values;
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

HWY_EXPORT(all_functions);

enum Function {
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kLog1mExp,
  kSoftplus,
  kExpit,
  kLogCdf,
  kLogCdfSlope,
  kStirling,
  kStirlingSlope
};

using Wide = long double;
constexpr double kInf = std::numeric_limits<double>::infinity();

std::vector<double> arguments() {
  std::vector<double> values = {0,     1,      0.75,   1.5,     8,    709.7,
                                709.8, 5e-324, 1e-310, 1.7e308, kInf, std::nan("")};
  for (double x = 1e-300; x < 1e300; x *= 1e7) values.push_back(x);
  for (double x = 1e-4; x < 800; x *= 1.02) values.push_back(x);
  for (double x = 1e-15; x < 1; x *= 10) values.insert(values.end(), {1 - x, 1 + x});
  for (const double x : std::vector(values)) values.push_back(-x);
  return values;
}

// `exact` is compared from `lowest` to `highest`, and at NaN.
void compare(Function function, Wide (*exact)(Wide), double relative, double absolute = 1e-306,
             double lowest = -kInf, double highest = kInf) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const double x : arguments()) {
      if (x < lowest || x > highest) continue;
      const double actual = HWY_DYNAMIC_DISPATCH(all_functions)(x)[function];
      const auto expected = static_cast<double>(exact(x));
      const auto what =
          fmt::format("function {} at {} on {}", int{function}, x, hwy::TargetName(target));
      if (std::isfinite(expected)) {
        test::check_near(actual, expected, relative * std::abs(expected) + absolute, what, __FILE__,
                         __LINE__);
      } else {
        test::check(std::isnan(expected) ? std::isnan(actual) : actual == expected, what, __FILE__,
                    __LINE__);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

constexpr Wide kLogTwoPi = 1.837877066409345483560659472811235L;

// Far to the left, Phi(z) / phi(z) by its asymptotic series.
Wide far_ratio(Wide z) {
  const Wide w = 1 / (z * z);
  return (1 - w * (1 - 3 * w * (1 - 5 * w * (1 - 7 * w)))) / -z;
}

Wide log_cdf(Wide z) {
  if (z < -100) return -(z * z + kLogTwoPi) / 2 + std::log(far_ratio(z));
  const Wide tail = std::erfc(std::abs(z) / std::numbers::sqrt2_v<Wide>) / 2;
  return z < 0 ? std::log(tail) : std::log1p(-tail);
}

Wide log_cdf_slope(Wide z) {
  return z < -100 ? 1 / far_ratio(z) : std::exp(-(z * z + kLogTwoPi) / 2 - log_cdf(z));
}

Wide stirling(Wide x) {
  if (x > 1000) return (1 - 1 / (30 * x * x)) / (12 * x);
  return std::lgamma(x) - (x - 0.5L) * std::log(x) + x - kLogTwoPi / 2;
}

// From digamma(x) = digamma(x + n) - sum of 1 / (x + j).
Wide stirling_slope(Wide x) {
  constexpr int kShift = 1000;
  const Wide far = x + kShift;
  Wide slope = std::log1p(kShift / x) - 1 / (2 * far) -
               (1 - 1 / (10 * far * far)) / (12 * far * far) + 1 / (2 * x);
  for (int j = kShift - 1; j >= 0; --j) slope -= 1 / (x + j);
  return slope;
}

}  // namespace

TEST(exponentials) {
  compare(
      kExp, [](Wide x) { return std::exp(x); }, 1e-14);
  compare(
      kExpm1, [](Wide x) { return std::expm1(x); }, 1e-14);
}

TEST(logarithms) {
  compare(
      kLog, [](Wide x) { return std::log(x); }, 1e-14);
  compare(
      kLog1p, [](Wide x) { return std::log1p(x); }, 1e-14);
  compare(
      kLog1mExp,
      [](Wide x) { return x < -1 ? std::log1p(-std::exp(x)) : std::log(-std::expm1(x)); }, 1e-14);
}

TEST(logistic_functions) {
  compare(
      kSoftplus, [](Wide x) { return x > 100 ? x : std::log1p(std::exp(x)); }, 1e-14);
  compare(
      kExpit, [](Wide x) { return 1 / (1 + std::exp(-x)); }, 1e-14);
}

TEST(normal_tails) {
  compare(kLogCdf, log_cdf, 1e-14, 1e-306, -kInf, 8);
  compare(kLogCdfSlope, log_cdf_slope, 1e-14, 1e-306, -1e300, 8);
  // Further right they are as exact as z * z is.
  compare(kLogCdf, log_cdf, 1e-13, 1e-306, 8);
  compare(kLogCdfSlope, log_cdf_slope, 1e-13, 1e-306, 8);
}

TEST(gamma_functions) {
  compare(kStirling, stirling, 1e-14, 1e-14, 1e-300);
  compare(kStirlingSlope, stirling_slope, 1e-14, 1e-14, 1e-300);
}

}  // namespace tenon
#endif
