// Several vectors of floats as one value. A function of one vector is a long chain of steps that
// wait for each other; the chains of several keep the processor busy.
#if defined(TENON_PREDICT_FLOATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_PREDICT_FLOATS_INL
#undef TENON_PREDICT_FLOATS_INL
#else
#define TENON_PREDICT_FLOATS_INL
#endif

#include "numeric/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

using FloatTag = hn::ScalableTag<float>;
using FloatBits = hn::RebindToSigned<FloatTag>;
using Float = hn::Vec<FloatTag>;
inline constexpr int kFloatWidth = static_cast<int>(hn::MaxLanes(FloatTag()));

HWY_INLINE Float all(float x) { return hn::Set(FloatTag(), x); }

struct Floats {
  static constexpr int kVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;  // as the registers allow
  static constexpr int kCount = kVectors * kFloatWidth;

  Float part[kVectors];
};

HWY_INLINE Float part_of(const Floats& x, int k) { return x.part[k]; }
HWY_INLINE Float part_of(float x, int) { return all(x); }
HWY_INLINE Float part_of(const float* from, int k) {
  return hn::Load(FloatTag(), from + static_cast<ptrdiff_t>(k) * kFloatWidth);
}

// f of the arguments' vectors. Each is Floats, one float for all, or the address of some.
template <class Function, class... Arguments>
HWY_INLINE Floats each(Function f, const Arguments&... arguments) {
  Floats result;
#pragma GCC unroll 4
  for (int k = 0; k < Floats::kVectors; ++k) result.part[k] = f(part_of(arguments, k)...);
  return result;
}

template <class X>
HWY_INLINE Floats floats(const X& x) {
  return each([](Float a) HWY_ATTR { return a; }, x);
}
template <class B>
HWY_INLINE Floats operator+(const Floats& a, const B& b) {
  return each([](Float x, Float y) HWY_ATTR { return x + y; }, a, b);
}
template <class B>
HWY_INLINE Floats operator-(const Floats& a, const B& b) {
  return each([](Float x, Float y) HWY_ATTR { return x - y; }, a, b);
}
template <class B>
HWY_INLINE Floats operator*(const Floats& a, const B& b) {
  return each([](Float x, Float y) HWY_ATTR { return x * y; }, a, b);
}
template <class A, class B, class C>
HWY_INLINE Floats mul_add(const A& a, const B& b, const C& c) {
  return each([](Float x, Float y, Float z) HWY_ATTR { return hn::MulAdd(x, y, z); }, a, b, c);
}

HWY_INLINE void store(const Floats& x, float* to) {
#pragma GCC unroll 4
  for (int k = 0; k < Floats::kVectors; ++k, to += kFloatWidth)
    hn::Store(x.part[k], FloatTag(), to);
}

// The sum of the vectors.
HWY_INLINE Float fold(const Floats& x) {
  Float sum = x.part[0];
#pragma GCC unroll 4
  for (int k = 1; k < Floats::kVectors; ++k) sum = sum + x.part[k];
  return sum;
}

template <int kCount>
HWY_INLINE Floats polynomial(const Floats& x, const float (&c)[kCount]) {
  Floats sum = floats(c[kCount - 1]);
#pragma GCC unroll 8
  for (int k = kCount - 2; k >= 0; --k) sum = mul_add(sum, x, c[k]);
  return sum;
}

// Powers of two stay so far inside a float's range that their sums do too.
inline constexpr float kLeastPower = -100, kMostPower = 100;

// 2^x = 2^whole * (1 + excess), for x within those limits.
struct PowerOfTwo {
  Floats whole;
  Floats excess;

  HWY_INLINE explicit PowerOfTwo(const Floats& x)
      : whole(each([](Float a) HWY_ATTR { return hn::Round(a); }, x)) {
    // (2^r - 1) / r for |r| <= 1/2, to a relative 5e-7
    static constexpr float kFit[] = {0.693147188F, 0.240223489F, 0.055503571F, 0.00966637369F,
                                     0.00133908674F};
    const Floats r = x - whole;
    excess = polynomial(r, kFit) * r;
  }

  HWY_INLINE Floats whole_times(const Floats& factor) const {
    const auto scale = [](Float fraction, Float power) HWY_ATTR -> Float {
#if HWY_TARGET == HWY_AVX3
      return {_mm512_maskz_scalef_ps(0xFFFF, fraction.raw, power.raw)};
#else
      return hn::BitCast(FloatTag(), hn::BitCast(FloatBits(), fraction) +
                                         hn::ShiftLeft<23>(hn::ConvertTo(FloatBits(), power)));
#endif
    };
    return each(scale, factor, whole);
  }
  HWY_INLINE Floats value() const { return whole_times(excess + 1.0F); }
};

HWY_INLINE Floats exp2(const Floats& x) {
  const auto clamp = [](Float a) HWY_ATTR {
    return hn::Max(hn::Min(a, all(kMostPower)), all(kLeastPower));
  };
  return PowerOfTwo(each(clamp, x)).value();
}

// log2(x) + shift, to 2e-5, for x that are positive and not subnormal.
HWY_INLINE Floats log2_plus(const Floats& x, float shift) {
  const auto exponent = [](Float a) HWY_ATTR -> Float {
#if HWY_TARGET == HWY_AVX3
    return {_mm512_maskz_getexp_ps(0xFFFF, a.raw)};
#else
    return hn::ConvertTo(FloatTag(), hn::ShiftRight<23>(hn::BitCast(FloatBits(), a))) - all(127);
#endif
  };
  const auto mantissa = [](Float a) HWY_ATTR {
    return hn::OrAnd(all(1), a, hn::BitCast(FloatTag(), hn::Set(FloatBits(), (1 << 23) - 1)));
  };
  // On [1, 2]
  const float fit[] = {shift - 2.79415368F, 5.06975632F,   -3.52021884F,
                       1.61017755F,         -0.409475586F, 0.0439286278F};
  return polynomial(each(mantissa, x), fit) + each(exponent, x);
}

// log(x), to a relative 3e-7, for the same x. Near 1 it takes its digits from excess = x - 1.
HWY_INLINE Floats log_near_one(const Floats& x, const Floats& excess) {
  const auto exponent = [](Float a) HWY_ATTR {
    const auto least = hn::BitCast(FloatBits(), all(0.707106781F));
    return hn::ShiftRight<23>(hn::BitCast(FloatBits(), a) - least);
  };
  const auto fraction = [=](Float a, Float given) HWY_ATTR {
    const Float scaled =
        hn::BitCast(FloatTag(), hn::BitCast(FloatBits(), a) - hn::ShiftLeft<23>(exponent(a)));
    return hn::IfThenElse(scaled == a, given, scaled - all(1));
  };
  const auto whole = [=](Float a) HWY_ATTR { return hn::ConvertTo(FloatTag(), exponent(a)); };
  // log(1 + f) / f, from f = sqrt(1/2) - 1 to sqrt(2) - 1
  static constexpr float kFit[] = {1.0F,         -0.500003755F, 0.333345503F, -0.249687806F,
                                   0.199150026F, -0.17281653F,  0.161141679F, -0.0986878574F};
  const Floats f = each(fraction, x, excess);
  return mul_add(polynomial(f, kFit), f, each(whole, x) * 0.693147181F);
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
