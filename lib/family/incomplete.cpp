// Each function finds one tail by an expansion that converges there, and the other as its
// complement. A tail's slope in x is the density, so only those in the shapes need the expansion's.
// Arguments are measured from the mean, and what depends on the shapes alone is a column of its
// own.
#include "family/incomplete.hpp"

#include <algorithm>
#include <cmath>

#include "family/family_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/incomplete.cpp"
#include <hwy/foreach_target.h>

#include "family/expansions-inl.hpp"
#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

template <class Number>
HWY_INLINE Number choose_tail(const Number& found, Mask found_is_lower, Vec side) {
  const Mask wanted = hn::Xor(found_is_lower, side < 0);
  return hn::AllTrue(Tag(), wanted) ? found : select(wanted, found, log1m_exp(found));
}

// x^n / ((a + 1) ... (a + n))
template <unsigned kUsed>
struct LowerGammaTerms {
  static constexpr int kRun = 8;

  Dual<kUsed> a;
  Vec x;
  Dual<kUsed> term = widen<kUsed>(1.0);

  HWY_INLINE RunOfTerms<Dual<kUsed>> next(double n) {
    Dual<kUsed> top = widen<kUsed>(x), bottom = a + n;
    Vec power = x;
#pragma GCC unroll 8
    for (int k = 1; k < kRun; ++k) {
      const Dual<kUsed> factor = (a + n) + static_cast<double>(k);
      power = power * x;
      top = top * factor + power;
      bottom = bottom * factor;
    }
    const Dual<kUsed> scale = term * (1.0 / bottom);
    term = scale * power;
    return {scale * top, term};
  }
};

// Of Legendre's continued fraction.
template <class Number>
struct UpperGammaParts {
  Number a;
  Vec x;
  HWY_INLINE std::pair<Number, Number> at(double n) { return {n * (a - n), x - a + (2 * n + 1)}; }
};

// At x = a e^gap. The normaliser is log(a^a e^-a / Gamma(a)).
template <unsigned kA, unsigned kNormaliser>
HWY_INLINE auto gamma_tail(const Variable<0>& gap, const Dual<kA>& a,
                           const Dual<kNormaliser>& normaliser, Vec side) {
  // Further out, the fraction's later parts would overflow, and are lost in rounding anyway.
  constexpr double kFar = 1e60;
  const Vec x = a.value * exp(gap.value);
  // The series is the quicker, and serves for longer where its tail is the one wanted.
  const Mask lower = x < a.value + select(side > 0, splat(8), splat(1));
  const Dual<kA> series = sum_to_convergence(widen<kA>(1.0), LowerGammaTerms<kA>{a, x}, lower);
  const ContinuedFraction<kA, UpperGammaParts<Dual<kA>>> upper{{a, hn::Min(x, splat(kFar))}};
  const Dual<kA> fraction =
      select(lower, a / series, sum_to_convergence(x - a + 1.0, upper, hn::Not(lower)));
  // The tail is x^a e^-x / (Gamma(a) fraction).
  const Vec by_log_x = select(lower, fraction.value, -fraction.value);
  const auto front = chain(a.value * (gap.value - expm1(gap.value)), by_log_x, gap,
                           gap.value + by_log_x / a.value, a);
  return choose_tail(front + normaliser - log(fraction), lower, side);
}

struct GammaTail : RowKernel<GammaTail> {
  static HWY_INLINE auto evaluate(Variable<0> gap, Variable<1> a, Variable<2> normaliser,
                                  Vec side) {
    return gamma_tail(gap, a, normaliser, side);
  }
};

struct GammaNormaliser : RowKernel<GammaNormaliser> {
  static HWY_INLINE auto evaluate(Variable<0> log_a) {
    return 0.5 * log_a - kLogSqrtTwoPi - stirling_error(exp(log_a));
  }
};

struct WholeGammaTail : RowKernel<WholeGammaTail> {
  static HWY_INLINE auto evaluate(Variable<0> log_x, Vec a, Vec log_a, Vec normaliser, Vec side) {
    return gamma_tail(log_x - log_a, lift(a), lift(normaliser), side);
  }
};

// The upper tail is e^-x (1 + x + ... + x^(a - 1) / (a - 1)!).
struct ShortGammaTail : RowKernel<ShortGammaTail> {
  static constexpr double kLongest = 16;

  static HWY_INLINE auto evaluate(Variable<0> log_x, Vec a) {
    const Vec x = exp(log_x.value);
    // Further out, the sum would overflow, and is lost in the rounding of x anyway.
    const Vec near = hn::Min(x, splat(1e19));
    Vec term = splat(1), rest = splat(0);
    for (double k = 1; !hn::AllFalse(Tag(), a > k); ++k) {
      term = select(a > k, term * (near * (1 / k)), term);
      rest = select(a > k, rest + term, rest);
    }
    return chain(log1p(rest) - x, -x * (term / (rest + 1.0)), log_x);
  }
};

// log(p^a q^b / B(a, b)), with the mean p = a / (a + b) and q = 1 - p
struct BetaNormaliser : RowKernel<BetaNormaliser> {
  static HWY_INLINE auto evaluate(Variable<0> log_a, Variable<1> log_b) {
    const auto a = exp(log_a);
    const auto b = exp(log_b);
    return 0.5 * (log_a + log_expit(log_b - log_a)) - kLogSqrtTwoPi + stirling_error(a + b) -
           stirling_error(a) - stirling_error(b);
  }
};

// At logit x = logit p + gap.
template <unsigned kB>
HWY_INLINE auto beta_tail(const Variable<0>& a, const Dual<kB>& b, const Variable<1>& gap,
                          const Variable<2>& normaliser, Vec side) {
  constexpr double kFar = 600;  // beyond which e^gap or its inverse may overflow
  const Vec inverse = 1.0 / (a.value + b.value), g = gap.value;
  const Vec p = a.value * inverse, q = b.value * inverse;
  const Vec rise = exp(g), fall = 1.0 / rise;
  const Vec p_over_x = p + q * fall, q_over_y = q + p * rise;
  // log(x / p) and log(y / q), which large shapes multiply, so nothing may cancel near the mean.
  const Vec of_x = -log(p_over_x, q * select(hn::Abs(g) < 1, -fall * expm1(g), fall - 1.0));
  const Vec of_y = -log(q_over_y, p * expm1(g));
  const Vec log_x_ratio = select(g < -kFar, of_y + g, of_x);
  const Vec log_y_ratio = select(g > kFar, of_x - g, of_y);

  const auto [lower, fraction] = beta_fraction(a, b, p / p_over_x, q / q_over_y);
  const Vec by_logit = select(lower, fraction.value, -fraction.value);
  const Vec front = a.value * log_x_ratio + b.value * log_y_ratio;
  const auto by_shapes =
      chain(front, log_x_ratio + by_logit / a.value, a, log_y_ratio - by_logit / b.value, b);
  return choose_tail(chain(front, splat(1), by_shapes, by_logit, gap) + normaliser - log(fraction),
                     lower, side);
}

struct BetaTail : RowKernel<BetaTail> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> gap, Variable<2> normaliser,
                                  Variable<3> b, Vec side) {
    return beta_tail(a, b, gap, normaliser, side);
  }
};

struct BetaTailOfKnownB : RowKernel<BetaTailOfKnownB> {
  static HWY_INLINE auto evaluate(Variable<0> a, Variable<1> gap, Variable<2> normaliser, Vec b,
                                  Vec side) {
    return beta_tail(a, lift(b), gap, normaliser, side);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

template <class Function>
Expression column_of(Sheet& sheet, std::vector<double> values, Function f) {
  for (double& value : values) value = f(value);
  return constant(sheet, std::move(values));
}

}  // namespace

Expression log_gamma_normaliser(Expression log_shape) {
  static constexpr RowFunction kNormaliser = TENON_ROW_FUNCTION(GammaNormaliser);
  return call(kNormaliser, {log_shape});
}

Expression log_gamma_tail(Expression log_shape, Expression log_ratio, Censoring side) {
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(GammaTail);
  return call(kTail, {log_ratio, exp(log_shape), log_gamma_normaliser(log_shape),
                      side_sign(*log_ratio.sheet, side)});
}

Expression log_whole_gamma_tail(const std::vector<double>& shapes, Expression log_x,
                                Censoring side) {
  static constexpr RowFunction kShort = TENON_ROW_FUNCTION(ShortGammaTail);
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(WholeGammaTail);
  Sheet& sheet = *log_x.sheet;
  const Expression a = constant(sheet, shapes);
  const auto is_short = [](double k) { return k <= HWY_NAMESPACE::ShortGammaTail::kLongest; };
  if (side == Censoring::above && std::ranges::all_of(shapes, is_short)) {
    return call(kShort, {log_x, a});
  }
  return call(
      kTail, {log_x, a, column_of(sheet, shapes, [](double k) { return std::log(k); }),
              column_of(sheet, shapes, [](double k) { return saturated_poisson(k) + std::log(k); }),
              side_sign(sheet, side)});
}

Expression log_beta_tail(Expression log_a, Expression log_b, Expression logit_x, Censoring side) {
  static constexpr RowFunction kNormaliser = TENON_ROW_FUNCTION(BetaNormaliser);
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(BetaTail);
  static constexpr RowFunction kOfKnownB = TENON_ROW_FUNCTION(BetaTailOfKnownB);
  Sheet& sheet = *logit_x.sheet;
  const auto* known = std::get_if<Sheet::Constant>(&sheet.columns[log_b.column]);
  const RowFunction& tail = known ? kOfKnownB : kTail;
  const Expression b =
      known ? column_of(sheet, known->values, [](double x) { return std::exp(x); }) : exp(log_b);
  return call(tail, {exp(log_a), logit_x - (log_a - log_b), call(kNormaliser, {log_a, log_b}), b,
                     side_sign(sheet, side)});
}

}  // namespace tenon
#endif
