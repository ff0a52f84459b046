// Elementary and special functions of vectors, without branches. Relative errors are below 1e-14;
// NaN, infinities and arguments outside a domain give what <cmath> gives. The polynomials are
// Chebyshev fits of the functions named beside them.
#if defined(TENON_NUMERIC_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_NUMERIC_VECTOR_MATH_INL
#undef TENON_NUMERIC_VECTOR_MATH_INL
#else
#define TENON_NUMERIC_VECTOR_MATH_INL
#endif

#include <cstdint>
#include <limits>
#include <numbers>

#include "numeric/constants.hpp"
#include "numeric/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

inline constexpr double kVecInfinity = std::numeric_limits<double>::infinity();

// A function's value with its derivative.
struct Tangent {
  Vec value;
  Vec slope;
};

// One whose value is rest + log(factor), for a factor that is far from 0 and infinity.
struct LogTangent : Tangent {
  Vec rest;
  Vec factor;
};

namespace detail {

using Bits = hn::RebindToUnsigned<Tag>;

// exp(x) = half_scale * (2 + twice_excess); halving the power of two keeps it finite.
struct ExpParts {
  Vec half_scale;
  Vec twice_excess;
};

HWY_INLINE ExpParts exp_parts(Vec x) {
  // (e^r - 1 - r) / r^2 for |r| <= log(2) / 2
  static constexpr double kTail[] = {0.5000000000000001,     0.16666666666666669,
                                     0.04166666666662413,    0.008333333333330062,
                                     0.0013888888917213717,  0.00019841269863053618,
                                     2.4801521295954376e-05, 2.7557268459997064e-06,
                                     2.7620088445409746e-07, 2.510038549551032e-08};
  // Adding this rounds to a whole n, and leaves the biased exponent of 2^(n-1) in the low bits.
  constexpr double kRounder = 0x1.8p52 + 1022;
  const Vec rounded = hn::MulAdd(x, splat(std::numbers::log2e), splat(kRounder));
  const Vec n = rounded - kRounder;
  const Vec r = hn::NegMulAdd(n, splat(1.90821492927058770002e-10),
                              hn::NegMulAdd(n, splat(6.93147180369123816490e-01), x));
  const Vec excess = hn::MulAdd(r * r, polynomial(r, kTail), r);
  return {hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::BitCast(Bits(), rounded))), excess + excess};
}

// x = mantissa * 2^exponent, with the mantissa in [0.75, 1.5). The exponent is -inf, inf or NaN
// where log(x) is.
struct LogParts {
  Vec mantissa;
  Vec exponent;
};

HWY_INLINE LogParts log_parts(Vec x) {
#if HWY_TARGET == HWY_AVX3
  const Vec unsigned_zero = x + 0.0;
  const Vec mantissa{
      _mm512_maskz_getmant_pd(0xFF, unsigned_zero.raw, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan)};
  return {mantissa, Vec{_mm512_maskz_getexp_pd(0xFF, x.raw)} -
                        Vec{_mm512_maskz_getexp_pd(0xFF, mantissa.raw)}};
#else
  const Mask subnormal = x < 0x1p-1022;
  // Adding half the mantissa's range carries into the exponent from 1.5 on.
  const auto bits =
      hn::BitCast(Bits(), select(subnormal, x * 0x1p54, x)) + hn::Set(Bits(), uint64_t{1} << 51);
  const auto fraction = hn::And(bits, hn::Set(Bits(), (uint64_t{1} << 52) - 1));
  const Vec mantissa = hn::BitCast(Tag(), fraction + hn::BitCast(Bits(), splat(0.75)));
  const Vec exponent = hn::Or(hn::BitCast(Tag(), hn::ShiftRight<52>(bits)), splat(0x1p52)) -
                       select(subnormal, splat(0x1p52 + 1077), splat(0x1p52 + 1023));
  const Vec edge = select(x == splat(0), splat(-kVecInfinity),
                          select(x < 0, splat(std::numeric_limits<double>::quiet_NaN()), x));
  return {mantissa, select(hn::And(x > 0, x < kVecInfinity), exponent, edge)};
#endif
}

// log(2^exponent * (1 + f)) for f in [-0.25, 0.5], as 2 atanh(s) with s = f / (2 + f).
HWY_INLINE Vec log_reduced(Vec f, Vec exponent) {
  // (2 atanh(s) - 2 s) / s^3 in s^2, for |s| <= 1/5
  static constexpr double kTail[] = {0.6666666666666693,  0.3999999999934565,  0.2857142883267973,
                                     0.22222183180681265, 0.18184588603804439, 0.15284232657100633,
                                     0.151136808935312};
  const Vec s = f / (f + 2.0);
  const Vec square = s * s;
  return hn::MulAdd(exponent, splat(std::numbers::ln2),
                    s * hn::MulAdd(square, polynomial(square, kTail), splat(2)));
}

inline constexpr double kExpLowest = -707;
inline constexpr double kExpHighest = 709.782712893384;

}  // namespace detail

// Zero below e^-707, since subnormal results would be slow.
HWY_INLINE Vec exp(Vec x) {
  const detail::ExpParts parts = detail::exp_parts(x);
  const Vec inside = parts.half_scale * (parts.twice_excess + 2.0);
  return hn::IfThenZeroElse(x < detail::kExpLowest,
                            select(x > detail::kExpHighest, splat(kVecInfinity), inside));
}

// Shares nearly all of its work with exp(x), where both are wanted.
HWY_INLINE Vec expm1(Vec x) {
  const detail::ExpParts parts = detail::exp_parts(x);
  const Vec inside = hn::MulAdd(parts.half_scale, parts.twice_excess,
                                hn::MulSub(parts.half_scale, splat(2), splat(1)));
  return select(hn::Abs(x) < 40, inside, exp(x) - 1.0);
}

HWY_INLINE Vec log(Vec x) {
  const detail::LogParts parts = detail::log_parts(x);
  return detail::log_reduced(parts.mantissa - 1.0, parts.exponent);
}

// log(x), given also x - 1: accurate near 0 as the first is, and near 1 as the second is.
HWY_INLINE Vec log(Vec x, Vec x_minus_one) {
  const detail::LogParts parts = detail::log_parts(x);
  const Vec f = select(parts.exponent == splat(0), x_minus_one, parts.mantissa - 1.0);
  return detail::log_reduced(f, parts.exponent);
}

HWY_INLINE Vec log1p(Vec x) { return log(x + 1.0, x); }

// log(1 - e^x), for x <= 0.
HWY_INLINE Tangent log1m_exp(Vec x) {
  const Vec power = exp(x);
  const Vec minus_rest = expm1(x);
  return {log(-minus_rest, -power), power / minus_rest};
}

// What the logistic functions of x have in common.
struct Logistic {
  Vec excess;      // log(1 + e^-|x|)
  Vec expit;       // 1 / (1 + e^-x)
  Vec complement;  // 1 - expit
  Vec larger;      // of those two, which is e^-excess
};

HWY_INLINE Logistic logistic(Vec x) {
  // (2 atanh(s) - 2 s) / s^3 in s^2, for |s| <= 1/3
  static constexpr double kTail[] = {0.6666666666666697,  0.39999999999560126, 0.2857142867666099,
                                     0.22222212557929713, 0.18182261108419745, 0.15373274876358003,
                                     0.135023424717571,   0.10322669270499082, 0.1687070066109721};
  const Vec negative = -hn::Abs(x);
  const detail::ExpParts parts = detail::exp_parts(negative);
  const Vec e = hn::IfThenZeroElse(negative < detail::kExpLowest,
                                   parts.half_scale * (parts.twice_excess + 2.0));
  // One division gives both 1 / (1 + e) and s = e / (2 + e).
  const Vec inverse = 1.0 / ((e + 1.0) * (e + 2.0));
  const Vec larger = inverse * (e + 2.0);
  const Vec smaller = e * larger;
  const Vec s = e * (e + 1.0) * inverse;
  const Vec square = s * s;
  return {s * hn::MulAdd(square, polynomial(square, kTail), splat(2)),
          select(x < 0, smaller, larger), select(x < 0, larger, smaller), larger};
}

// log(1 + e^x); its slope is expit(x).
HWY_INLINE Tangent softplus(Vec x) {
  const Logistic parts = logistic(x);
  return {hn::IfThenZeroElse(x < 0, x) + parts.excess, parts.expit};
}

HWY_INLINE Vec log_normal_pdf(Vec z) { return hn::MulSub(z * -0.5, z, splat(kLogSqrtTwoPi)); }

// (1 - Phi(z)) / phi(z), for z >= 0.
HWY_INLINE Vec mills_ratio(Vec z) {
  // (z + 5) times the ratio, in (z - 5) / (z + 5)
  static constexpr double kScaled[] = {
      1.9280810471531578,      -1.6678665951889888,     1.2415470615739104,
      -0.7859110755444265,     0.4136447157294455,      -0.17325473413322579,
      0.052125502482600936,    -0.007503282358809736,   -0.001999962677058995,
      0.0013658565999337816,   -0.00014882918529688415, -0.0001247270507920554,
      4.180171633069977e-05,   9.956429010606643e-06,   -6.9179805616112204e-06,
      -8.10888036367098e-07,   1.0573006226025633e-06,  7.476919614349497e-08,
      -1.4573727205857554e-07, -5.9226128658589914e-09, 1.2912874213654849e-08};
  const Vec inverse = 1.0 / (z + 5.0);
  return inverse * polynomial(hn::NegMulAdd(inverse, splat(10), splat(1)), kScaled);
}

// log Phi(z); its slope is phi(z) / Phi(z).
HWY_INLINE LogTangent log_normal_cdf(Vec z) {
  const Mask left = z < 0;
  const Vec ratio = mills_ratio(hn::Abs(z));
  const Vec log_density = log_normal_pdf(z);
  const Vec density = exp(log_density);
  const Vec upper_tail = density * ratio;
  // Phi is density * ratio on the left, where the density stays in logarithms.
  const Vec factor = select(left, ratio, 1.0 - upper_tail);
  const Vec rest = hn::IfThenElseZero(left, log_density);
  return {{rest + log(factor, select(left, ratio - 1.0, -upper_tail)),
           select(left, splat(1), density) / factor},
          rest,
          factor};
}

// log Gamma(x) - ((x - 1/2) log x - x + log(2 pi) / 2), for x > 0, to an absolute 1e-14. Ratios of
// gamma functions written with it do not cancel when their arguments are large.
HWY_INLINE Tangent stirling_error(Vec x) {
  static constexpr double kSeries[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                       1.0 / 1188, -691.0 / 360360, 1.0 / 156};
  static constexpr double kSlopeSeries[] = {-1.0 / 12,  1.0 / 120,     -1.0 / 252, 1.0 / 240,
                                            -1.0 / 132, 691.0 / 32760, -1.0 / 12};
  // (x + 1) (x + 2) ... (x + 7), and its derivative
  static constexpr double kRising[] = {5040, 13068, 13132, 6769, 1960, 322, 28, 1};
  static constexpr double kRisingSlope[] = {13068, 26264, 20307, 7840, 1610, 168, 7};
  // The series needs x >= 8; a smaller x gets there by Gamma's recurrence.
  const Mask small = x < 8;
  const Vec shifted = select(small, x + 8.0, x);
  const Vec inverse = 1.0 / shifted;
  const Vec square = inverse * inverse;
  const Vec inverse_x = 1.0 / x;
  const Vec inverse_rising = 1.0 / polynomial(x, kRising);
  const Vec log_ratio = log(shifted * inverse_x);
  const Vec cube = shifted * shifted * shifted;
  const Vec shift = (x + 0.5) * log_ratio - 8.0 + log(cube * cube * shifted * inverse_rising);
  const Vec shift_slope = log_ratio + (x + 0.5) * (inverse - inverse_x) + 7.0 * inverse -
                          polynomial(x, kRisingSlope) * inverse_rising;
  return {inverse * polynomial(square, kSeries) + hn::IfThenElseZero(small, shift),
          square * polynomial(square, kSlopeSeries) + hn::IfThenElseZero(small, shift_slope)};
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
