#include "predict/per_draw.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/per_draw.cpp"
#include <hwy/foreach_target.h>

#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec load(const Pack* packs, int i) {
  return hn::Load(Tag(), reinterpret_cast<const double*>(packs) + i);
}

template <class Value>
HWY_INLINE void fill(Pack* out, int count, Value value) {
  for (int i = 0; i < count; i += kWidth) {
    hn::Store(value(i), Tag(), reinterpret_cast<double*>(out) + i);
  }
}

// Two terms a pass.
void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             Pack* out, int count) {
  for (size_t k = 0; k < terms.size(); k += 2) {
    const bool pair = k + 1 < terms.size();
    const Pack* a = inputs[terms[k].input];
    const Pack* b = pair ? inputs[terms[k + 1].input] : a;
    const Vec first = splat(terms[k].weight), second = splat(pair ? terms[k + 1].weight : 0);
    fill(out, count, [=](int i) HWY_ATTR {
      const Vec sum = k == 0 ? splat(offset) : load(out, i);
      return hn::MulAdd(second, load(b, i), hn::MulAdd(first, load(a, i), sum));
    });
  }
  if (terms.empty()) fill(out, count, [=](int) HWY_ATTR { return splat(offset); });
}

void add_scaled(double weight, const Pack* a, Pack* sum, int count) {
  fill(sum, count,
       [=](int i) HWY_ATTR { return hn::MulAdd(splat(weight), load(a, i), load(sum, i)); });
}

void add_product(double weight, const Pack* a, const Pack* b, Pack* sum, int count) {
  fill(sum, count,
       [=](int i) HWY_ATTR { return hn::MulAdd(weight * load(a, i), load(b, i), load(sum, i)); });
}

void multiply(const Pack* factor, Pack* x, int count) {
  fill(x, count, [=](int i) HWY_ATTR { return load(factor, i) * load(x, i); });
}

void exponentiate(double factor, Pack* x, int count) {
  fill(x, count, [=](int i) HWY_ATTR { return exp(factor * load(x, i)); });
}

void take_logarithm(double factor, Pack* x, int count) {
  fill(x, count, [=](int i) HWY_ATTR { return factor * log(load(x, i)); });
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(combine);
HWY_EXPORT(add_scaled);
HWY_EXPORT(add_product);
HWY_EXPORT(multiply);
HWY_EXPORT(exponentiate);
HWY_EXPORT(take_logarithm);

void combine(double offset, std::span<const WeightedInput> terms, const Pack* const* inputs,
             Pack* out, int packs) {
  HWY_DYNAMIC_DISPATCH(combine)(offset, terms, inputs, out, packs * kLanes);
}

void add_scaled(double weight, const Pack* a, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(weight, a, sum.packs(), sum.size());
}

void add_product(double weight, const PerDraw& a, const PerDraw& b, PerDraw& sum) {
  HWY_DYNAMIC_DISPATCH(add_product)(weight, a.packs(), b.packs(), sum.packs(), sum.size());
}

void multiply(const PerDraw& factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(multiply)(factor.packs(), x.packs(), x.size());
}

void exponentiate(double factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(exponentiate)(factor, x.packs(), x.size());
}

void take_logarithm(double factor, PerDraw& x) {
  HWY_DYNAMIC_DISPATCH(take_logarithm)(factor, x.packs(), x.size());
}

}  // namespace tenon
#endif
