// Each function finds the smaller tail by an expansion that converges there, and the other as its
// complement. The expansions run over dual numbers, which gives the derivatives in the shapes.
#include "family/incomplete.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/incomplete.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// An expansion takes up to about 8 sqrt(shape) steps; one that needs more than this gives NaN.
constexpr int kMostSteps = 200'000;

// Adds terms to `sum` in the active lanes. Each lane stops on its own, so none affects another.
template <class Number, class Terms>
HWY_INLINE Number sum_to_convergence(Number sum, Terms terms, Mask active) {
  for (int n = 1; n <= kMostSteps && !hn::AllFalse(Tag(), active); ++n) {
    const Number term = terms.next(n);
    sum = select(active, sum + term, sum);
    Vec size = hn::Abs(term.value);
    for (const Vec slope : term.partial) size = size + hn::Abs(slope);
    active = hn::And(active, size > 1e-16 * hn::Abs(sum.value));
  }
  return select(active, std::numeric_limits<double>::quiet_NaN(), sum);
}

// Steed's method: the differences between successive convergents of a1 / (b1 + a2 / (b2 + ...)).
template <unsigned kUsed>
struct Convergents {
  Dual<kUsed> ratio;
  Dual<kUsed> carry;

  static HWY_INLINE Convergents start() { return {widen<kUsed>(0.0), widen<kUsed>(-1.0)}; }
  HWY_INLINE Dual<kUsed> next(const Dual<kUsed>& a, const Dual<kUsed>& b) {
    ratio = 1.0 / (b + a * ratio);
    const Dual<kUsed> difference = -a * ratio * carry;
    carry = ratio * difference;
    return difference;
  }
};

template <class Number>
HWY_INLINE Number choose_tail(const Number& smaller, Mask smaller_is_lower, Vec side) {
  return select(hn::Xor(smaller_is_lower, side < 0), smaller, log1m_exp(smaller));
}

using Two = Dual<0b11>;

// x^n / ((a + 1) ... (a + n))
struct LowerGammaTerms {
  Two a, x, term;
  HWY_INLINE Two next(double n) { return term = term * x / (a + n); }
};

// Legendre's continued fraction.
struct UpperGammaTerms {
  Two a, x;
  Convergents<0b11> fraction;
  HWY_INLINE Two next(double n) { return fraction.next(n * (a - n), x - a + (2 * n + 1)); }
};

struct GammaTail : RowKernel<GammaTail> {
  static HWY_INLINE Two evaluate(Variable<0> log_a, Variable<1> log_x, Vec side) {
    const Two a = widen<0b11>(exp(log_a));
    const Two x = widen<0b11>(exp(log_x));
    const Mask lower = x.value < a.value + 1.0;
    const Two one = widen<0b11>(1.0);
    const Two series = sum_to_convergence(one, LowerGammaTerms{a, x, one}, lower);
    const Two fraction = sum_to_convergence(
        x - a + 1.0, UpperGammaTerms{a, x, Convergents<0b11>::start()}, hn::Not(lower));
    // log(x^a e^-x / Gamma(a))
    const Two gap = log_x - log_a;
    const Two front = a * (gap - expm1(gap)) + 0.5 * log_a - kLogSqrtTwoPi - stirling_error(a);
    return choose_tail(front - log(select(lower, a / series, fraction)), lower, side);
  }
};

using Three = Dual<0b111>;

// The continued fraction of DiDonato and Morris (1992), in which nothing cancels for large a.
struct BetaTerms {
  Three a, b, x;
  Three lambda;  // a (1 - x) - b x + 1
  Convergents<0b111> fraction;

  HWY_INLINE Three next(double n) {
    const Three step = x / (a + (2 * n - 1));
    const Three shared = n * (b - n) * step;
    return fraction.next(shared * step * (a + (n - 1)) * (a + b + (n - 1)),
                         n + shared + (a + n) * (lambda + n * (2.0 - x)) / (a + (2 * n + 1)));
  }
};

// log(expit(s) / expit(t)), without cancellation where they are close: large shapes multiply it.
HWY_INLINE Three log_expit_ratio(const Variable<2>& s, const Two& t) {
  const Three gap = t - s;
  return select(hn::Abs(gap.value) < 0.5, -log1p(expit(-t) * expm1(gap)),
                log_expit(s) - log_expit(t));
}

struct BetaTail : RowKernel<BetaTail> {
  static HWY_INLINE Three evaluate(Variable<0> log_a, Variable<1> log_b, Variable<2> logit_x,
                                   Vec side) {
    const auto a = exp(log_a);
    const auto b = exp(log_b);
    const auto x = expit(logit_x);
    const auto y = expit(-logit_x);
    // log(x^a y^b / B(a, b)), by way of the mean p = a / (a + b) and q = 1 - p
    const Two logit_p = log_a - log_b;
    const Three front = a * log_expit_ratio(logit_x, logit_p) +
                        b * log_expit_ratio(-logit_x, -logit_p) +
                        0.5 * (log_a + log_expit(-logit_p)) - kLogSqrtTwoPi +
                        stirling_error(a + b) - stirling_error(a) - stirling_error(b);

    // The upper tail is the lower one of the mirrored distribution.
    const Mask lower = x.value * (b.value + 1.0) < y.value * (a.value + 1.0);
    const Three balance = a * y - b * x;
    const BetaTerms terms{widen<0b111>(select(lower, a, b)), widen<0b111>(select(lower, b, a)),
                          widen<0b111>(select(lower, x, y)), select(lower, balance, -balance) + 1.0,
                          Convergents<0b111>::start()};
    const Three fraction = sum_to_convergence(terms.a * terms.lambda / (terms.a + 1.0), terms,
                                              hn::FirstN(Tag(), kWidth));
    return choose_tail(front - log(fraction), lower, side);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

Expression log_gamma_tail(Expression log_shape, Expression log_x, Censoring side) {
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(GammaTail);
  return call(kTail, {log_shape, log_x, side_sign(*log_x.sheet, side)});
}

Expression log_beta_tail(Expression log_a, Expression log_b, Expression logit_x, Censoring side) {
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(BetaTail);
  return call(kTail, {log_a, log_b, logit_x, side_sign(*logit_x.sheet, side)});
}

}  // namespace tenon
#endif
