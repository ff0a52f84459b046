#include "numeric/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>

#include "numeric/normal.hpp"

namespace tenon {
namespace {

// Counts with a mean below this are found by inversion, in time proportional to the mean.
constexpr double kInversionLimit = 32;

[[gnu::always_inline]] inline philox4x64_ctr_t philox_block(uint64_t seed, uint64_t stream,
                                                            uint64_t block) {
  const philox4x64_ctr_t counter = {{block, 0, 0, 0}};
  const philox4x64_key_t key = {{seed, stream}};
  return philox4x64(counter, key);
}

// The count at which the distribution function reaches u, where ratio(k) = P(k + 1) / P(k).
template <class Ratio>
double invert_count(double u, double probability_of_zero, Ratio ratio) {
  double count = 0;
  for (double mass = probability_of_zero; u > mass; ++count) {
    u -= mass;
    mass *= ratio(count);
    if (mass < 0x1p-64) break;  // what is left of u is rounding error
  }
  return count;
}

}  // namespace

Random::Random(uint64_t seed, uint64_t stream, uint64_t position)
    : seed_(seed), stream_(stream), position_(position) {
  if (position_ % kBlock != 0) load_block();
}

void Random::load_block() {
  const philox4x64_ctr_t words = philox_block(seed_, stream_, position_ / kBlock);
  std::copy(words.begin(), words.end(), block_.begin());
}

uint64_t Random::below(uint64_t n) {
  const uint64_t surplus = (0 - n) % n;  // 2^64 mod n
  uint64_t word = bits();
  while (word < surplus) word = bits();
  return word % n;
}

void Random::fill_uniform(std::span<double> values) {
  size_t i = 0;
  for (; i < values.size() && position_ % kBlock != 0; ++i) values[i] = uniform();
  // Two blocks at a time, since each one's rounds wait for one another.
  for (; i + 2 * kBlock <= values.size(); i += 2 * kBlock, position_ += 2 * kBlock) {
    const philox4x64_ctr_t first = philox_block(seed_, stream_, position_ / kBlock);
    const philox4x64_ctr_t second = philox_block(seed_, stream_, position_ / kBlock + 1);
#pragma GCC unroll 4
    for (size_t k = 0; k < kBlock; ++k) {
      values[i + k] = to_uniform(first[k]);
      values[i + kBlock + k] = to_uniform(second[k]);
    }
  }
  for (; i < values.size(); ++i) values[i] = uniform();
}

double Random::normal() { return normal_quantile(uniform()); }

void Random::fill_normal(std::span<double> values) {
  fill_uniform(values);
  normal_quantiles(values);
}

double Random::exponential() { return -std::log(uniform()); }

// Marsaglia and Tsang (2000).
double Random::gamma(double shape) {
  if (!std::isfinite(shape)) return shape;
  if (shape < 1) return std::exp(log_of_gamma(shape));
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double z = normal();
    const double root = 1 + c * z;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = uniform();
    if (u < 1 - 0.0331 * (z * z) * (z * z)) return d * v;
    if (std::log(u) < 0.5 * z * z + d * (1 - v + std::log(v))) return d * v;
  }
}

// Gamma(a) is Gamma(a + 1) U^(1/a), which underflows for small a unless kept as a logarithm.
double Random::log_of_gamma(double shape) {
  if (shape >= 1) return std::log(gamma(shape));
  const double raised = gamma(std::max(shape, 0.0) + 1);
  return std::log(raised) - exponential() / shape;
}

double Random::beta(double a, double b) {
  const double log_x = log_of_gamma(a);
  return 1 / (1 + std::exp(log_of_gamma(b) - log_x));
}

// A large mean is cut down exactly by drawing the time of a unit Poisson process's k-th arrival.
double Random::poisson(double mean) {
  if (!std::isfinite(mean)) return mean;
  double count = 0;
  while (mean > kInversionLimit) {
    const double k = std::floor(0.875 * mean);
    const double arrival = gamma(k);
    if (arrival > mean) return count + binomial(k - 1, mean / arrival);
    count += k;
    mean -= arrival;
  }
  return count + invert_count(uniform(), std::exp(-mean), [&](double k) { return mean / (k + 1); });
}

// Many trials are halved exactly by drawing the median of their uniforms.
double Random::binomial(double trials, double probability) {
  if (!std::isfinite(trials + probability)) return trials + probability;
  if (probability > 0.5) return trials - binomial(trials, 1 - probability);
  if (trials == 1) return uniform() > 1 - probability ? 1 : 0;
  if (trials * probability <= kInversionLimit) {
    const double odds = probability / (1 - probability);
    return invert_count(uniform(), std::exp(trials * std::log1p(-probability)),
                        [&](double k) { return odds * (trials - k) / (k + 1); });
  }
  const double rank = std::floor(trials / 2) + 1;
  const double median = beta(rank, trials + 1 - rank);
  if (median > probability) return binomial(rank - 1, probability / median);
  return rank + binomial(trials - rank, (probability - median) / (1 - median));
}

}  // namespace tenon
