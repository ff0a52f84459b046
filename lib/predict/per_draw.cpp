#include "predict/per_draw.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/per_draw.cpp"
#include <hwy/foreach_target.h>

#include "predict/per_draw-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

template <class Value>
HWY_INLINE void set_each(Pack* out, int count, Value value) {
#pragma GCC unroll 2
  for (int i = 0; i < count; i += kWidth) store_draws(value(i), out, i);
}

template <int N>
HWY_INLINE int combine_blocks(double offset, std::span<const WeightedInput> terms,
                              const Pack* const* inputs, int first, Pack* out, int i, int count) {
  for (; i + N * kWidth <= count; i += N * kWidth) {
    Vec sum[N];
    combine_at(offset, terms, inputs, first + i, sum);
#pragma GCC unroll 8
    for (int k = 0; k < N; ++k) store_draws(sum[k], out, i + k * kWidth);
  }
  return i;
}

void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             int first, Pack* out, int count) {
  const int done = combine_blocks<kAbreast>(offset, terms, inputs, first, out, 0, count);
  combine_blocks<1>(offset, terms, inputs, first, out, done, count);
}

void add_scaled(double weight, const Pack* a, Pack* sum, int count) {
  set_each(sum, count, [=](int i) HWY_ATTR {
    return hn::MulAdd(splat(weight), load_draws(a, i), load_draws(sum, i));
  });
}

void add_product(double weight, const Pack* a, const Pack* b, Pack* sum, int count) {
  set_each(sum, count, [=](int i) HWY_ATTR {
    return hn::MulAdd(weight * load_draws(a, i), load_draws(b, i), load_draws(sum, i));
  });
}

void add_constant(double value, Pack* sum, int count) {
  set_each(sum, count, [=](int i) HWY_ATTR { return load_draws(sum, i) + value; });
}

void fill(double value, Pack* x, int count) {
  set_each(x, count, [=](int) HWY_ATTR { return splat(value); });
}

void multiply(const Pack* factor, Pack* x, int count) {
  set_each(x, count, [=](int i) HWY_ATTR { return load_draws(factor, i) * load_draws(x, i); });
}

void exponentiate(double factor, Pack* x, int count) {
  set_each(x, count, [=](int i) HWY_ATTR { return exp(factor * load_draws(x, i)); });
}

void take_logarithm(double factor, Pack* x, int count) {
  set_each(x, count, [=](int i) HWY_ATTR { return factor * log(load_draws(x, i)); });
}

void take_inverse_root(Pack* x, int count) {
  set_each(x, count, [=](int i) HWY_ATTR { return 1.0 / hn::Sqrt(load_draws(x, i)); });
}

void keep_gains(const Pack* gain, const Pack* offered, Pack* held, int count) {
  set_each(held, count, [=](int i) HWY_ATTR {
    return select(load_draws(gain, i) > 0, load_draws(offered, i), load_draws(held, i));
  });
}

// Keeps 32 partial sums of each kind, whatever the width. `add(i, sums)` adds the vector at i.
template <int kKinds, class Add>
HWY_INLINE std::array<double, kKinds> sum_over(int count, Add add) {
  constexpr int kSums = 4 * kLanes, kVectors = kSums / kWidth;
  Vec sums[kVectors][kKinds];
#pragma GCC unroll 8
  for (int k = 0; k < kVectors * kKinds; ++k) sums[k / kKinds][k % kKinds] = splat(0);
  int i = 0;
  for (; i + kSums <= count; i += kSums) {
#pragma GCC unroll 8
    for (int k = 0; k < kVectors; ++k) add(i + k * kWidth, sums[k]);
  }
  constexpr int kPerPack = kLanes / kWidth;
  for (; i < count; i += kLanes) {
#pragma GCC unroll 8
    for (int k = 0; k < kPerPack; ++k) add(i + k * kWidth, sums[k]);
  }
  std::array<double, kKinds> totals{};
#pragma GCC unroll 2
  for (int kind = 0; kind < kKinds; ++kind) {
    Pack lanes{};
#pragma GCC unroll 8
    for (int k = 0; k < kPerPack; ++k) {
      store_draws((sums[k][kind] + sums[k + kPerPack][kind]) +
                      (sums[k + 2 * kPerPack][kind] + sums[k + 3 * kPerPack][kind]),
                  &lanes, k * kWidth);
    }
    totals[kind] = lane_sum(lanes);
  }
  return totals;
}

double sum_products(const Pack* a, const Pack* b, int count) {
  return sum_over<1>(count, [=](int i, Vec* sum) HWY_ATTR {
    sum[0] = hn::MulAdd(load_draws(a, i), load_draws(b, i), sum[0]);
  })[0];
}

std::array<double, 2> sum_deviations(const Pack* x, double origin, int count) {
  return sum_over<2>(count, [=](int i, Vec* sum) HWY_ATTR {
    const Vec deviation = load_draws(x, i) - origin;
    sum[0] = sum[0] + deviation;
    sum[1] = hn::MulAdd(deviation, deviation, sum[1]);
  });
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(combine);
HWY_EXPORT(add_scaled);
HWY_EXPORT(add_product);
HWY_EXPORT(add_constant);
HWY_EXPORT(fill);
HWY_EXPORT(multiply);
HWY_EXPORT(exponentiate);
HWY_EXPORT(take_logarithm);
HWY_EXPORT(take_inverse_root);
HWY_EXPORT(keep_gains);
HWY_EXPORT(sum_products);
HWY_EXPORT(sum_deviations);

void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             int first, std::span<Pack> out) {
  const int count = static_cast<int>(out.size()) * kLanes;
  HWY_DYNAMIC_DISPATCH(combine)(offset, terms, inputs, first * kLanes, out.data(), count);
}

PerDraw combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
                int count) {
  PerDraw out = PerDraw::unset(count);
  HWY_DYNAMIC_DISPATCH(combine)(offset, terms, inputs, 0, out.packs(), out.size());
  return out;
}

void add_scaled(double weight, const Pack* a, std::span<Pack> sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(weight, a, sum.data(), static_cast<int>(sum.size()) * kLanes);
}

void add_scaled(double weight, const Pack* a, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(weight, a, sum.packs(), sum.size());
}

void add_product(double weight, const PerDraw& a, const PerDraw& b, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_product)(weight, a.packs(), b.packs(), sum.packs(), sum.size());
}

void add_constant(double value, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_constant)(value, sum.packs(), sum.size());
}

void fill(double value, PerDraw& x) { HWY_DYNAMIC_DISPATCH(fill)(value, x.packs(), x.size()); }

void multiply(const PerDraw& factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(multiply)(factor.packs(), x.packs(), x.size());
}

void exponentiate(double factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(exponentiate)(factor, x.packs(), x.size());
}

void take_logarithm(double factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(take_logarithm)(factor, x.packs(), x.size());
}

void take_inverse_root(PerDraw& x) { HWY_DYNAMIC_DISPATCH(take_inverse_root)(x.packs(), x.size()); }

void keep_gains(const PerDraw& gain, const PerDraw& offered, PerDraw& held) {
  HWY_DYNAMIC_DISPATCH(keep_gains)(gain.packs(), offered.packs(), held.packs(), held.size());
}

double mean_product(const PerDraw& a, const PerDraw& b) {
  return HWY_DYNAMIC_DISPATCH(sum_products)(a.packs(), b.packs(), a.size()) / a.size();
}

// Deviations are from one of the values, so little cancels and a constant is its own mean.
Spread spread_of(const PerDraw& values) {
  const int count = values.size();
  const auto [sum, squares] =
      HWY_DYNAMIC_DISPATCH(sum_deviations)(values.packs(), values[0], count);
  return {values[0] + sum / count,
          std::sqrt(std::max(squares - sum * sum / count, 0.0) / (count - 1))};
}

double PerDraw::mean() const {
  const double quick = spread_of(*this).mean;
  return std::isfinite(quick) ? quick : mean_of({begin(), end()});
}

}  // namespace tenon
#endif
