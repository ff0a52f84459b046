// What the kernels over draws share.
#if defined(TENON_PREDICT_PER_DRAW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_PREDICT_PER_DRAW_INL
#undef TENON_PREDICT_PER_DRAW_INL
#else
#define TENON_PREDICT_PER_DRAW_INL
#endif

#include "numeric/vector_math-inl.hpp"
#include "predict/per_draw.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

HWY_INLINE Vec load_draws(const Pack* packs, int i) {
  return hn::Load(Tag(), reinterpret_cast<const double*>(packs) + i);
}

HWY_INLINE void store_draws(Vec values, Pack* packs, int i) {
  hn::Store(values, Tag(), reinterpret_cast<double*>(packs) + i);
}

// As many vectors as keep the processor's multipliers busy.
inline constexpr int kAbreast = 8;

// Of the N vectors from draw i on.
template <int N>
HWY_INLINE void combine_at(double offset, std::span<const WeightedInput> terms,
                           const Pack* const* inputs, int i, Vec (&sum)[N]) {
#pragma GCC unroll 8
  for (int k = 0; k < N; ++k) sum[k] = splat(offset);
  for (const WeightedInput& term : terms) {
    const double* from = reinterpret_cast<const double*>(inputs[term.input]) + i;
    const Vec weight = splat(term.weight);
#pragma GCC unroll 8
    for (int k = 0; k < N; ++k, from += kWidth)
      sum[k] = hn::MulAdd(weight, hn::Load(Tag(), from), sum[k]);
  }
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
