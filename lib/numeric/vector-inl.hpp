// The native vector of doubles, with arithmetic against plain numbers. Like every -inl header, this
// is compiled once per Highway target.
#if defined(TENON_NUMERIC_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_NUMERIC_VECTOR_INL
#undef TENON_NUMERIC_VECTOR_INL
#else
#define TENON_NUMERIC_VECTOR_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<double>;
using Vec = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
inline constexpr int kWidth = static_cast<int>(hn::MaxLanes(Tag()));

HWY_INLINE Vec splat(double x) { return hn::Set(Tag(), x); }
HWY_INLINE Vec select(Mask mask, Vec yes, Vec no) { return hn::IfThenElse(mask, yes, no); }

HWY_INLINE Vec operator-(Vec a) { return hn::Neg(a); }
HWY_INLINE Vec operator+(Vec a, double b) { return a + splat(b); }
HWY_INLINE Vec operator+(double a, Vec b) { return splat(a) + b; }
HWY_INLINE Vec operator-(Vec a, double b) { return a - splat(b); }
HWY_INLINE Vec operator-(double a, Vec b) { return splat(a) - b; }
HWY_INLINE Vec operator*(Vec a, double b) { return a * splat(b); }
HWY_INLINE Vec operator*(double a, Vec b) { return splat(a) * b; }
HWY_INLINE Vec operator/(double a, Vec b) { return splat(a) / b; }
HWY_INLINE Mask operator<(Vec a, double b) { return a < splat(b); }
HWY_INLINE Mask operator>(Vec a, double b) { return a > splat(b); }

// c[0] + c[1] x + ..., as two interleaved Horner chains to halve the latency.
template <int kCount>
HWY_INLINE Vec polynomial(Vec x, const double (&c)[kCount]) {
  const Vec square = x * x;
  Vec chain[2];
  chain[(kCount - 1) % 2] = splat(c[kCount - 1]);
  chain[kCount % 2] = splat(c[kCount - 2]);
#pragma GCC unroll 32
  for (int i = kCount - 3; i >= 0; --i)
    chain[i % 2] = hn::MulAdd(chain[i % 2], square, splat(c[i]));
  return hn::MulAdd(chain[1], x, chain[0]);
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
