#include "numeric/poisson_draws.hpp"

#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/poisson_draws.cpp"
#include <hwy/foreach_target.h>

#include "numeric/pack.hpp"
#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Inversion takes as many steps as the largest count in a vector.
constexpr double kLargestInverted = 64;

HWY_INLINE Vec poisson_quantile(Vec mean, Vec left) {
  constexpr int kStepsPerTest = 6;
  Vec mass = exp(-mean), count = splat(0);
  left = left - mass;
  // Once the mass is spent, what is left is rounding error.
  for (int k = 1; !hn::AllFalse(Tag(), hn::And(left > 0, hn::Or(mass > 0x1p-64, mean > k)));) {
#pragma GCC unroll 6
    for (int step = 0; step < kStepsPerTest; ++step, ++k) {
      count = select(left > 0, count + 1.0, count);
      mass = mass * (mean * (1.0 / k));
      left = left - mass;
    }
  }
  return count;
}

void poisson_counts(std::span<const double> means, Random& random, std::span<double> counts) {
  random.fill_uniform(counts);
  size_t first = 0;
  for (; first + kLanes <= means.size(); first += kLanes) {
    for (size_t i = first; i < first + kLanes; i += kWidth) {
      const Vec mean = hn::LoadU(Tag(), &means[i]);
      const Mask is_small = mean < kLargestInverted;
      const Vec uniform = hn::LoadU(Tag(), &counts[i]);
      hn::StoreU(poisson_quantile(hn::IfThenElseZero(is_small, mean), uniform), Tag(), &counts[i]);
      for (size_t j = i; !hn::AllTrue(Tag(), is_small) && j < i + kWidth; ++j) {
        if (!(means[j] < kLargestInverted)) counts[j] = random.poisson(means[j]);
      }
    }
  }
  for (; first < means.size(); ++first) counts[first] = random.poisson(means[first]);
}

// The normal expansion of the incomplete gamma function's inverse, to the order 1 / mean.
HWY_INLINE Vec expanded_quantile(Vec mean, Vec score) {
  const Vec root = hn::Sqrt(mean), inverse = 1.0 / root, square = score * score;
  const Vec last = square * (square * (1 / 270.0) + 7 / 810.0) - 8 / 405.0;
  const Vec rest = inverse * (inverse * last - score * (square + 2.0) * (1 / 72.0));
  return hn::Floor(root * (root + score) + (square + 2.0) * (1 / 6.0) + rest);
}

void poisson_quantiles(const double* probabilities, const double* scores, std::span<double> means) {
  constexpr double kLeastExpanded = 10;
  for (size_t i = 0; i < means.size(); i += kWidth) {
    const Vec mean = hn::LoadU(Tag(), &means[i]);
    const Mask is_small = mean < kLeastExpanded;
    Vec count = mean;
    if (!hn::AllTrue(Tag(), is_small)) {
      count = expanded_quantile(mean, hn::LoadU(Tag(), scores + i));
      count = hn::IfThenZeroElse(count < 0, count);
    }
    if (!hn::AllFalse(Tag(), is_small)) {
      const Vec probability = hn::LoadU(Tag(), probabilities + i);
      count = select(is_small, poisson_quantile(hn::IfThenElseZero(is_small, mean), probability),
                     count);
    }
    hn::StoreU(count, Tag(), &means[i]);
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(poisson_counts);
HWY_EXPORT(poisson_quantiles);

void take_poisson_quantiles(std::span<const double> probabilities, std::span<const double> scores,
                            std::span<double> means) {
  HWY_DYNAMIC_DISPATCH(poisson_quantiles)(probabilities.data(), scores.data(), means);
}

void draw_poissons(std::span<const double> means, Random& random, std::span<double> counts) {
  HWY_DYNAMIC_DISPATCH(poisson_counts)(means, random, counts);
}

}  // namespace tenon
#endif
