#include "predict/hazard_kernels.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/hazard_kernels.cpp"
#include <hwy/foreach_target.h>

#include "predict/per_draw-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using Narrow = hn::Rebind<float, Tag>;  // as many as a Vec has
using Float = hn::Vec<Floats>;
constexpr int kFloatWidth = static_cast<int>(hn::MaxLanes(Floats()));
constexpr float kLn2 = std::numbers::ln2_v<float>;
// Powers of two stay so far inside a float's range that their sums and products do too.
constexpr float kLeastPower = -100, kMostPower = 100;

HWY_INLINE Float all(float x) { return hn::Set(Floats(), x); }
HWY_INLINE Float load_floats(const float* from) { return hn::Load(Floats(), from); }

// 2^x = 2^whole * (1 + excess)
struct Power {
  Float whole;
  Float excess;

  HWY_INLINE explicit Power(Float x) : whole(hn::Round(x)) {
    // A fit of (2^r - 1) / r for |r| <= 1/2
    const Float r = x - whole;
    Float sum = hn::MulAdd(r, all(0.00133908674F), all(0.00966637369F));
    sum = hn::MulAdd(r, sum, all(0.055503571F));
    sum = hn::MulAdd(r, sum, all(0.240223489F));
    excess = r * hn::MulAdd(r, sum, all(0.693147188F));
  }

  HWY_INLINE Float value() const {
    const Float fraction = excess + all(1);
#if HWY_TARGET == HWY_AVX3
    return {_mm512_maskz_scalef_ps(0xFFFF, fraction.raw, whole.raw)};
#else
    const hn::RebindToSigned<Floats> bits;
    return hn::BitCast(Floats(),
                       hn::BitCast(bits, fraction) + hn::ShiftLeft<23>(hn::ConvertTo(bits, whole)));
#endif
  }
};

HWY_INLINE Float power_of_two(Float x) {
  return Power(hn::Max(hn::Min(x, all(kMostPower)), all(kLeastPower))).value();
}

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

// With a number of shares that is known here, unless it is 0.
template <size_t kShares>
HWY_INLINE void add_node_with(FloatRows rows, float log_weight, std::span<const float> shares,
                              float* HWY_RESTRICT total) {
  const size_t count = kShares > 0 ? kShares : shares.size();
  for (size_t i = 0; i < rows.stride; i += kFloatWidth) {
    Float x = load_floats(rows.first + i) + all(log_weight);
#pragma GCC unroll 4
    for (size_t k = 0; k < count; ++k)
      x = hn::MulAdd(all(shares[k]), load_floats(rows.first + (k + 1) * rows.stride + i), x);
    hn::Store(load_floats(total + i) + power_of_two(x), Floats(), total + i);
  }
}

void add_node(FloatRows rows, float log_weight, std::span<const float> shares, float* total) {
  if (shares.size() == 2) return add_node_with<2>(rows, log_weight, shares, total);
  if (shares.size() == 3) return add_node_with<3>(rows, log_weight, shares, total);
  add_node_with<0>(rows, log_weight, shares, total);
}

// The mean is 2^middle sinh(d) / d, where d is half the rise in natural units. Nearly always its
// series serves.
void add_line(FloatRows rows, float log_weight, float at_end, float rise, float* total) {
  const float half = rise * kLn2 / 2, at_middle = at_end - rise / 2;
  for (size_t i = 0; i < rows.stride; i += kFloatWidth) {
    const Float level = load_floats(rows.first + i) + all(log_weight);
    const Float slope = load_floats(rows.first + rows.stride + i);
    const Float d = slope * all(half), square = d * d;
    const Float series =
        hn::MulAdd(square, hn::MulAdd(square, all(1 / 120.0F), all(1 / 6.0F)), all(1));
    Float mean = power_of_two(hn::MulAdd(slope, all(at_middle), level)) * series;
    const auto steep = square > all(0.1F);
    if (HWY_UNLIKELY(!hn::AllFalse(Floats(), steep))) {
      const Float end = hn::MulAdd(slope, all(at_end), level), whole = slope * all(rise);
      const Float top = power_of_two(end - hn::Min(whole, all(0)));
      const Float fall = all(1) - power_of_two(hn::Neg(hn::Abs(whole)));
      mean = hn::IfThenElse(steep, top * fall / hn::Abs(d + d), mean);
    }
    hn::Store(load_floats(total + i) + mean, Floats(), total + i);
  }
}

HWY_INLINE Vec load_widened(const float* from) {
  return hn::PromoteTo(Tag(), hn::Load(Narrow(), from));
}

// Near 1 a float would keep too little of survival, so there it holds survival - 1.
void survive(const float* total, Pack* survival, int count) {
  constexpr int kBlock = 16 * kFloatLanes;
  alignas(Pack) float block[kBlock];
  for (int first = 0; first < count; first += kBlock) {
    const int size = HWY_MIN(kBlock, count - first);
    for (int i = 0; i < size; i += kFloatWidth) {
      const Float x =
          hn::MulAdd(load_floats(total + first + i), all(-1 / kLn2), all(-0x1p-100F));  // below 0
      const auto alive = x > all(kLeastPower);
      const Power power(hn::Max(x, all(kLeastPower)));
      const Float value = hn::IfThenElse(power.whole == all(0), power.excess, power.value());
      hn::Store(hn::IfThenElseZero(alive, value), Floats(), block + i);
    }
    for (int i = 0; i < size; i += kWidth) {
      const Vec value = load_widened(block + i);
      store_draws(select(value < 0, value + 1.0, value), survival, first + i);
    }
  }
}

void widen(const float* total, Pack* doubles, int count) {
  for (int i = 0; i < count; i += kWidth) store_draws(load_widened(total + i), doubles, i);
}

void bound_hazard(Pack* step, int count) {
  constexpr double kHugeHazard = 1e300;  // stands for one that has overflowed
  for (int i = 0; i < count; i += kWidth) {
    const Vec hazard = load_draws(step, i);
    store_draws(hn::Max(select(hazard < kHugeHazard, hazard, splat(kHugeHazard)), splat(0)), step,
                i);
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
HWY_EXPORT(survive);
HWY_EXPORT(widen);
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

void add_line(FloatRows rows, float log_weight, float at_end, float rise, float* total) {
  HWY_DYNAMIC_DISPATCH(add_line)(rows, log_weight, at_end, rise, total);
}

void survive(const float* total, PerDraw& survival) {
  HWY_DYNAMIC_DISPATCH(survive)(total, survival.packs(), survival.size());
}

void widen(const float* total, PerDraw& doubles) {
  HWY_DYNAMIC_DISPATCH(widen)(total, doubles.packs(), doubles.size());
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
