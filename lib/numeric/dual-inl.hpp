// Forward-mode first derivatives over vectors. A type records which partials can be nonzero, so no
// time is spent on the others. Duals mix freely with Vec and double.
#if defined(TENON_NUMERIC_DUAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_NUMERIC_DUAL_INL
#undef TENON_NUMERIC_DUAL_INL
#else
#define TENON_NUMERIC_DUAL_INL
#endif

#include <bit>

#include "numeric/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

// partial[k] exists where bit k of kUsed is set.
template <unsigned kUsed>
struct Dual {
  static constexpr int kSize = std::bit_width(kUsed | 1);
  static constexpr bool has(int k) { return (kUsed >> k & 1) != 0; }

  Vec value;
  Vec partial[kSize];
};

template <int k>
using Variable = Dual<1U << k>;

// A dual whose value is also known as rest + kSign log(factor). A sum of many then needs only one
// logarithm, of the factors' product; the compiler drops whichever form goes unused.
template <unsigned kUsed, int kSign>
struct Logged : Dual<kUsed> {
  static constexpr double kLogWeight = kSign;

  Vec rest;
  Vec factor;
};

template <class T>
inline constexpr bool kIsDual = false;
template <unsigned kUsed>
inline constexpr bool kIsDual<Dual<kUsed>> = true;
template <unsigned kUsed, int kSign>
inline constexpr bool kIsDual<Logged<kUsed, kSign>> = true;

template <class A, class B>
concept EitherDual = kIsDual<A> || kIsDual<B>;

template <unsigned kUsed>
HWY_INLINE Dual<kUsed> lift(const Dual<kUsed>& x) {
  return x;
}
HWY_INLINE Dual<0> lift(Vec x) { return {x, {splat(0)}}; }
HWY_INLINE Dual<0> lift(double x) { return lift(splat(x)); }

template <unsigned kUsed>
HWY_INLINE Vec partial(const Dual<kUsed>& x, int k) {
  return x.has(k) ? x.partial[k] : splat(0);
}

// The same number in a type with room for more partials.
template <unsigned kUsed, class T>
HWY_INLINE Dual<kUsed> widen(const T& x) {
  Dual<kUsed> result;
  result.value = lift(x).value;
#pragma GCC unroll 16
  for (int k = 0; k < result.kSize; ++k) result.partial[k] = partial(lift(x), k);
  return result;
}

// The chain rule: a function's value, then its slope in each argument beside that argument.
template <unsigned kA, unsigned kB>
HWY_INLINE Dual<kA | kB> chain(Vec value, Vec slope_a, const Dual<kA>& a, Vec slope_b,
                               const Dual<kB>& b) {
  Dual<kA | kB> result;
  result.value = value;
#pragma GCC unroll 16
  for (int k = 0; k < result.kSize; ++k) {
    if (a.has(k) && b.has(k)) {
      result.partial[k] = slope_a * a.partial[k] + slope_b * b.partial[k];
    } else if (a.has(k)) {
      result.partial[k] = slope_a * a.partial[k];
    } else {
      result.partial[k] = b.has(k) ? slope_b * b.partial[k] : splat(0);
    }
  }
  return result;
}
template <unsigned kA>
HWY_INLINE Dual<kA> chain(Vec value, Vec slope, const Dual<kA>& a) {
  return chain(value, slope, a, slope, lift(0.0));
}
template <unsigned kA>
HWY_INLINE Dual<kA> chain(Tangent tangent, const Dual<kA>& a) {
  return chain(tangent.value, tangent.slope, a);
}

template <unsigned kA>
HWY_INLINE Dual<kA> operator-(const Dual<kA>& a) {
  return chain(-a.value, splat(-1), a);
}
template <class A, class B>
requires EitherDual<A, B> HWY_INLINE auto operator+(const A& a, const B& b) {
  return chain(lift(a).value + lift(b).value, splat(1), lift(a), splat(1), lift(b));
}
template <class A, class B>
requires EitherDual<A, B> HWY_INLINE auto operator-(const A& a, const B& b) {
  return chain(lift(a).value - lift(b).value, splat(1), lift(a), splat(-1), lift(b));
}
template <class A, class B>
requires EitherDual<A, B> HWY_INLINE auto operator*(const A& a, const B& b) {
  return chain(lift(a).value * lift(b).value, lift(b).value, lift(a), lift(a).value, lift(b));
}
template <class A, class B>
requires EitherDual<A, B> HWY_INLINE auto operator/(const A& a, const B& b) {
  const Vec inverse = 1.0 / lift(b).value;
  const Vec ratio = lift(a).value * inverse;
  return chain(ratio, inverse, lift(a), -ratio * inverse, lift(b));
}

template <unsigned kA, int kSign>
HWY_INLINE Logged<kA, -kSign> operator-(const Logged<kA, kSign>& a) {
  return {-lift(a), -a.rest, a.factor};
}
template <unsigned kA, unsigned kB, int kSign>
HWY_INLINE Logged<kA | kB, kSign> operator+(const Logged<kA, kSign>& a,
                                            const Logged<kB, kSign>& b) {
  return {lift(a) + lift(b), a.rest + b.rest, a.factor * b.factor};
}

// A NaN or an infinity in the argument that is not chosen does no harm.
template <class A, class B>
requires EitherDual<A, B> HWY_INLINE auto select(Mask mask, const A& yes, const B& no) {
  decltype(lift(yes) + lift(no)) result;
  result.value = select(mask, lift(yes).value, lift(no).value);
#pragma GCC unroll 16
  for (int k = 0; k < result.kSize; ++k) {
    result.partial[k] = select(mask, partial(lift(yes), k), partial(lift(no), k));
  }
  return result;
}

template <unsigned kA>
HWY_INLINE Dual<kA> exp(const Dual<kA>& x) {
  const Vec power = exp(x.value);
  return chain(power, power, x);
}
template <unsigned kA>
HWY_INLINE Dual<kA> expm1(const Dual<kA>& x) {
  return chain(expm1(x.value), exp(x.value), x);
}
template <unsigned kA>
HWY_INLINE Dual<kA> log(const Dual<kA>& x) {
  return chain(log(x.value), 1.0 / x.value, x);
}
template <unsigned kA>
HWY_INLINE Dual<kA> log1p(const Dual<kA>& x) {
  return chain(log1p(x.value), 1.0 / (x.value + 1.0), x);
}
template <unsigned kA>
HWY_INLINE Dual<kA> log1m_exp(const Dual<kA>& x) {
  return chain(log1m_exp(x.value), x);
}
template <unsigned kA>
HWY_INLINE Dual<kA> expit(const Dual<kA>& x) {
  const Logistic parts = logistic(x.value);
  return chain(parts.expit, parts.expit * parts.complement, x);
}
template <unsigned kA>
HWY_INLINE Logged<kA, 1> log_expit(const Dual<kA>& x) {
  const Logistic parts = logistic(x.value);
  const Vec rest = hn::IfThenElseZero(x.value < 0, x.value);
  return {chain(rest - parts.excess, parts.complement, x), rest, parts.larger};
}
template <unsigned kA>
HWY_INLINE Logged<kA, -1> softplus(const Dual<kA>& x) {
  return -log_expit(-x);
}
template <unsigned kA>
HWY_INLINE Logged<kA, 1> log_normal_cdf(const Dual<kA>& z) {
  const LogTangent parts = log_normal_cdf(z.value);
  return {chain(parts, z), parts.rest, parts.factor};
}
template <unsigned kA>
HWY_INLINE Dual<kA> stirling_error(const Dual<kA>& x) {
  return chain(stirling_error(x.value), x);
}

// log(e^a + e^b); one of them may be -inf.
template <unsigned kA, unsigned kB>
HWY_INLINE Logged<kA | kB, -1> log_add_exp(const Dual<kA>& a, const Dual<kB>& b) {
  const Logistic parts = logistic(a.value - b.value);
  const Vec rest = select(a.value > b.value, a.value, b.value);
  return {chain(rest + parts.excess, parts.expit, a, parts.complement, b), rest, parts.larger};
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
