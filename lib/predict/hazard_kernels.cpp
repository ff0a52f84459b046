#include "predict/hazard_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/hazard_kernels.cpp"
#include <hwy/foreach_target.h>

#include "predict/floats-inl.hpp"
#include "predict/per_draw-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

using Narrow = hn::Rebind<float, Tag>;  // as many as a Vec has
constexpr float kLn2 = std::numbers::ln2_v<float>;
static_assert(kFloatLanes % Floats::kCount == 0);

template <int N>
HWY_INLINE int evaluate_blocks(const ProductSums& sums, const Pack* const* inputs, int i, int count,
                               float* out, size_t stride) {
  for (; i + N * kWidth <= count; i += N * kWidth) {
    const ProductSums::Summand* summand = sums.all.data();
    for (int row = 0; row < sums.rows; ++row) {
      Vec total[N];
      combine_at(0, {}, inputs, i, total);
      for (int s = 0; s < sums.summands; ++s, ++summand) {
        Vec sum[N];
        combine_at(summand->offset,
                   {sums.terms.data() + summand->first_term, sums.terms.data() + summand->end_term},
                   inputs, i, sum);
        const Pack* factor = summand->factor < 0 ? nullptr : inputs[summand->factor];
#pragma GCC unroll 8
        for (int k = 0; k < N; ++k) {
          total[k] = factor ? hn::MulAdd(load_draws(factor, i + k * kWidth), sum[k], total[k])
                            : sum[k] + total[k];
        }
      }
      float* to = out + row * stride + i;
#pragma GCC unroll 8
      for (int k = 0; k < N; ++k, to += kWidth)
        hn::Store(hn::DemoteTo(Narrow(), total[k]), Narrow(), to);
    }
  }
  return i;
}

void evaluate_as_floats(const ProductSums& sums, const Pack* const* inputs, int count, float* out,
                        size_t stride) {
  const int done = evaluate_blocks<kAbreast>(sums, inputs, 0, count, out, stride);
  evaluate_blocks<1>(sums, inputs, done, count, out, stride);
}

void add_node(FloatRows rows, float log_weight, std::span<const float> shares, float* total) {
  for (size_t i = 0; i < rows.stride; i += Floats::kCount) {
    const float* row = rows.first + i;
    Floats x = floats(row) + log_weight;
    for (const float share : shares) x = mul_add(share, row += rows.stride, x);
    store(exp2(x) + (total + i), total + i);
  }
}

// The mean is 2^middle sinh(d) / d, where d is half the rise in natural units. Nearly always its
// series serves.
void add_line(FloatRows rows, float log_weight, float at_end, float rise, float* last,
              float* total) {
  constexpr float kSteep = 0.1F;
  const float half = rise * kLn2 / 2, at_middle = at_end - rise / 2;
  for (size_t i = 0; i < rows.stride; i += Floats::kCount) {
    const Floats level = floats(rows.first + i) + log_weight;
    const Floats slope = floats(rows.first + rows.stride + i);
    const Floats d = slope * half, square = d * d;
    Floats mean = exp2(mul_add(slope, at_middle, level)) *
                  mul_add(square, mul_add(square, 1 / 120.0F, 1 / 6.0F), 1.0F);
    if (HWY_UNLIKELY(!hn::AllFalse(FloatTag(), fold(square) > all(kSteep)))) {
      const Floats whole = slope * rise;
      const Floats drop = each([](Float x) HWY_ATTR { return hn::Neg(hn::Abs(x)); }, whole);
      const Floats top = mul_add(slope, at_end, level) - (whole + drop) * 0.5F;
      const auto choose = [](Float size, Float rest, Float scale, Float gentle) HWY_ATTR {
        return hn::IfThenElse(size > all(kSteep), rest / scale, gentle);
      };
      mean = each(choose, square, exp2(top) * (exp2(drop) - 1.0F), drop * kLn2, mean);
    }
    store(mean, last + i);
    store(mean + (total + i), total + i);
  }
}

bool find_ratio(FloatRows rows, float rise, float* ratio) {
  constexpr float kMostPowerOfRatio = -kLeastPower / 2 / kLongestSeries;
  const auto larger = [](Float a, Float b) HWY_ATTR { return hn::Max(a, b); };
  Floats most = floats(0.0F);
  for (size_t i = 0; i < rows.stride; i += Floats::kCount) {
    const Floats power = floats(rows.first + rows.stride + i) * rise;
    most = each(larger, most, power);
    store(exp2(power), ratio + i);
  }
  return std::ranges::all_of(most.part, [](Float x) HWY_ATTR {
    return hn::AllTrue(FloatTag(), x < all(kMostPowerOfRatio));
  });
}

void add_next_term(const float* ratio, float* last, std::span<float> total) {
  for (size_t i = 0; i < total.size(); i += Floats::kCount) {
    const Floats term = floats(last + i) * (ratio + i);
    store(term, last + i);
    store(term + &total[i], &total[i]);
  }
}

HWY_INLINE Floats size_of(const Floats& x) {
  return each([](Float a) HWY_ATTR { return hn::Abs(a); }, x);
}

// The tail beyond |z| is exp(-z^2 / 2) times a ratio. On the right that power stays in logarithms.
HWY_INLINE Floats normal_hazard(const Floats& z) {
  // The ratio over t, to a relative 2e-7
  static constexpr float kFit[] = {0.0997355655F,  0.0997365415F, 0.0934627876F,  0.0816472769F,
                                   0.0587072074F,  0.0645957142F, -0.0334528238F, 0.0975287557F,
                                   -0.0820237398F, 0.020062726F};
  const Floats t = each([](Float a) HWY_ATTR { return all(4) / a; }, size_of(z) + 4.0F);
  const Floats ratio = polynomial(t, kFit) * t, square = z * z;
  const Floats loss = exp2(square * (-0.5F / kLn2)) * (ratio * -1.0F);
  const auto by_side = [](Float at, Float left, Float right)
                           HWY_ATTR { return hn::IfThenElse(at < all(0), left, right); };
  return each(by_side, z, 0.0F, square * 0.5F) -
         log_near_one(each(by_side, z, loss + 1.0F, ratio), loss);
}

HWY_INLINE Floats logistic_hazard(const Floats& z) {
  const Floats size = size_of(z), odds = exp2(size * (-1 / kLn2));
  return mul_add(z + size, 0.5F, log_near_one(odds + 1.0F, odds));
}

void find_noise_hazard(bool normal, FloatRows rows, float share, const float* before,
                       float* hazard) {
  for (size_t i = 0; i < rows.stride; i += Floats::kCount) {
    const Floats z = mul_add(rows.first + rows.stride + i, share, rows.first + i);
    const Floats rise = (normal ? normal_hazard(z) : logistic_hazard(z)) - (before + i);
    store(each([](Float a) HWY_ATTR { return hn::Max(a, all(0)); }, rise), hazard + i);
  }
}

HWY_INLINE Vec load_widened(const float* from) {
  return hn::PromoteTo(Tag(), hn::Load(Narrow(), from));
}

// Near 1 a float would keep too little of survival, so there this is survival - 1, and below zero.
HWY_INLINE Floats survival_or_loss(const float* hazard) {
  const Floats x = mul_add(hazard, -1 / kLn2, -0x1p-100F);
  const PowerOfTwo power(each([](Float a) HWY_ATTR { return hn::Max(a, all(kLeastPower)); }, x));
  const auto choose = [](Float a, Float whole, Float excess, Float value) HWY_ATTR {
    return hn::IfThenElse(whole == all(0), excess, hn::IfThenElseZero(a > all(kLeastPower), value));
  };
  return each(choose, x, power.whole, power.excess, power.value());
}

template <class Use>
HWY_INLINE void use_survival(const float* hazard, int count, Use use) {
  constexpr int kBlock = 4 * kFloatLanes;
  alignas(Pack) float block[kBlock];
  for (int first = 0; first < count; first += kBlock) {
    const int size = std::min(kBlock, count - first);
    for (int i = 0; i < size; i += Floats::kCount)
      store(survival_or_loss(hazard + first + i), block + i);
#pragma GCC unroll 4
    for (int i = 0; i < size; i += kWidth) {
      const Vec value = load_widened(block + i);
      use(first + i, select(value < 0, value + 1.0, value));
    }
  }
}

void get_survival(const float* hazard, Pack* survival, int count) {
  use_survival(hazard, count, [=](int i, Vec value) HWY_ATTR { store_draws(value, survival, i); });
}

void add_survival(double weight, const float* hazard, Pack* sum, int count) {
  use_survival(hazard, count, [=](int i, Vec value) HWY_ATTR {
    store_draws(hn::MulAdd(splat(weight), value, load_draws(sum, i)), sum, i);
  });
}

HWY_INLINE double mean_over(const Floats& sums, int count) {
  return static_cast<double>(hn::GetLane(hn::SumOfLanes(FloatTag(), fold(sums)))) / count;
}

HWY_INLINE PowerOfTwo survival_power(const float* hazard) {
  const auto bound = [](Float a) HWY_ATTR { return hn::Max(a, all(kLeastPower)); };
  return PowerOfTwo(each(bound, floats(hazard) * (-1 / kLn2)));
}

// Deviations are from the first draw, and are scaled so that their squares do not underflow. Near 1
// the power's whole part cancels exactly, and leaves all the digits of its excess.
HWY_INLINE Spread spread_of_survival(const float* hazard, int count) {
  constexpr float kScale = 0x1p50F;
  const float origin = hn::GetLane(survival_power(hazard).value().part[0]) * kScale;
  Floats sum = floats(0.0F), squares = sum;
  for (int i = 0; i < count; i += Floats::kCount) {
    const PowerOfTwo power = survival_power(hazard + i);
    const Floats whole = power.whole_times(floats(kScale));
    const Floats deviation = mul_add(whole, power.excess, whole - origin);
    sum = sum + deviation;
    squares = mul_add(deviation, deviation, squares);
  }
  const double mean = mean_over(sum, count), variance = mean_over(squares, count) - mean * mean;
  return {std::clamp((origin + mean) / kScale, 0.0, 1.0),
          std::sqrt(std::max(variance, 0.0) * count / (count - 1)) / kScale};
}

HazardMoments moments_of(const float* hazard, int count) {
  const float origin = hn::GetLane(log2_plus(floats(hazard), 0).part[0]);
  Floats first = floats(0.0F), second = first, third = first, fourth = first;
  for (int i = 0; i < count; i += Floats::kCount) {
    const Floats x = log2_plus(floats(hazard + i), -origin), square = x * x;
    first = first + x;
    second = second + square;
    third = mul_add(square, x, third);
    fourth = mul_add(square, square, fourth);
  }
  return {spread_of_survival(hazard, count),
          origin,
          {mean_over(first, count), mean_over(second, count), mean_over(third, count),
           mean_over(fourth, count)}};
}

HWY_INLINE Vec bounded(Vec hazard) {
  constexpr double kHugeHazard = 1e300;  // stands for one that has overflowed
  return hn::Max(select(hazard < kHugeHazard, hazard, splat(kHugeHazard)), splat(0));
}

void bound_hazard(Pack* step, int count) {
  for (int i = 0; i < count; i += kWidth) store_draws(bounded(load_draws(step, i)), step, i);
}

void take_floats(float* hazard, Pack* step, int count) {
  for (int i = 0; i < count; i += kWidth) {
    store_draws(bounded(load_widened(hazard + i)), step, i);
    hn::Store(hn::Zero(Narrow()), Narrow(), hazard + i);
  }
}

void mix_with_cured(Pack* cured_log_odds, Pack* step, int count) {
  for (int i = 0; i < count; i += kWidth) {
    const Vec before = load_draws(cured_log_odds, i), after = before + load_draws(step, i);
    store_draws(after, cured_log_odds, i);
    store_draws(softplus(-before).value - softplus(-after).value, step, i);
  }
}

void lower_survival(Pack* hazard, Pack* survival, bool with_fall, int count) {
  for (int i = 0; i < count; i += kWidth) {
    const Vec step = load_draws(hazard, i), before = load_draws(survival, i);
    const Vec after = before * exp(-step);
    store_draws(after, survival, i);
    // The least double keeps 0 / 0 away.
    if (with_fall) store_draws((before - after) / (step + 1e-300), hazard, i);
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(evaluate_as_floats);
HWY_EXPORT(add_node);
HWY_EXPORT(add_line);
HWY_EXPORT(find_ratio);
HWY_EXPORT(add_next_term);
HWY_EXPORT(find_noise_hazard);
HWY_EXPORT(get_survival);
HWY_EXPORT(add_survival);
HWY_EXPORT(moments_of);
HWY_EXPORT(take_floats);
HWY_EXPORT(bound_hazard);
HWY_EXPORT(mix_with_cured);
HWY_EXPORT(lower_survival);

void evaluate_as_floats(const ProductSums& sums, const Pack* const* inputs, int count, float* out,
                        size_t stride) {
  HWY_DYNAMIC_DISPATCH(evaluate_as_floats)(sums, inputs, count, out, stride);
}

void add_node(FloatRows rows, float log_weight, std::span<const float> shares, float* total) {
  HWY_DYNAMIC_DISPATCH(add_node)(rows, log_weight, shares, total);
}

void add_line(FloatRows rows, float log_weight, float at_end, float rise, float* last,
              float* total) {
  HWY_DYNAMIC_DISPATCH(add_line)(rows, log_weight, at_end, rise, last, total);
}

bool find_ratio(FloatRows rows, float rise, float* ratio) {
  return HWY_DYNAMIC_DISPATCH(find_ratio)(rows, rise, ratio);
}

void add_next_term(const float* ratio, float* last, std::span<float> total) {
  HWY_DYNAMIC_DISPATCH(add_next_term)(ratio, last, total);
}

void find_noise_hazard(bool normal, FloatRows rows, float share, const float* before,
                       float* hazard) {
  HWY_DYNAMIC_DISPATCH(find_noise_hazard)(normal, rows, share, before, hazard);
}

void take_floats(float* hazard, PerDraw& step) {
  HWY_DYNAMIC_DISPATCH(take_floats)(hazard, step.packs(), step.size());
}

void get_survival(FloatHazard hazard, PerDraw& survival) {
  HWY_DYNAMIC_DISPATCH(get_survival)(hazard.values, survival.packs(), hazard.draws);
}

void add_survival(double weight, FloatHazard hazard, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_survival)(weight, hazard.values, sum.packs(), hazard.draws);
}

HazardMoments moments_of(FloatHazard hazard) {
  return HWY_DYNAMIC_DISPATCH(moments_of)(hazard.values, hazard.draws);
}

void bound_hazard(PerDraw& step) { HWY_DYNAMIC_DISPATCH(bound_hazard)(step.packs(), step.size()); }

void mix_with_cured(PerDraw& cured_log_odds, PerDraw& step) {
  HWY_DYNAMIC_DISPATCH(mix_with_cured)(cured_log_odds.packs(), step.packs(), step.size());
}

void lower_survival(PerDraw& hazard, PerDraw& survival, bool with_fall) {
  HWY_DYNAMIC_DISPATCH(lower_survival)
  (hazard.packs(), survival.packs(), with_fall, survival.size());
}

}  // namespace tenon
#endif
