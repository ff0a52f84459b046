// Series and continued fractions over dual numbers, which gives their derivatives in a shape. Terms
// come in runs with one division each, since a division takes as long as all the rest of a term.
#if defined(TENON_FAMILY_EXPANSIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FAMILY_EXPANSIONS_INL
#undef TENON_FAMILY_EXPANSIONS_INL
#else
#define TENON_FAMILY_EXPANSIONS_INL
#endif

#include <limits>
#include <utility>

#include "numeric/dual-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

template <class Number>
struct RunOfTerms {
  Number sum;
  Number last;
};

// Adds terms to `sum` in the active lanes. Each lane stops on its own, so none affects another.
// terms.next(n) gives the run of Terms::kRun that starts with term n.
template <class Number, class Terms>
HWY_INLINE Number sum_to_convergence(Number sum, Terms terms, Mask active) {
  // An expansion takes up to about 8 sqrt(shape) steps; one that needs more than this gives NaN.
  constexpr double kMostSteps = 200'000;
  for (double n = 1; n <= kMostSteps && !hn::AllFalse(Tag(), active); n += Terms::kRun) {
    const RunOfTerms<Number> run = terms.next(n);
    sum = select(active, sum + run.sum, sum);
    Vec size = hn::Abs(run.last.value);
    for (const Vec slope : run.last.partial) size = size + hn::Abs(slope);
    active = hn::And(active, size > 1e-16 * hn::Abs(sum.value));
  }
  return select(active, std::numeric_limits<double>::quiet_NaN(), sum);
}

// The differences between the convergents A / B of f + a1 / (b1 + a2 / (b2 + ...)), where
// parts.at(n) gives a_n and b_n. A and B follow Wallis's recurrence. After each run, A gives up the
// convergent so far and both are divided by B, which leaves them at 0 and 1.
template <unsigned kUsed, class Parts>
struct ContinuedFraction {
  using Number = Dual<kUsed>;
  static constexpr int kRun = 4;

  Parts parts;
  // One step before the last.
  Number a_before = widen<kUsed>(1.0);
  Number b_before = widen<kUsed>(0.0);

  HWY_INLINE RunOfTerms<Number> next(double n) {
    const auto [top1, bottom1] = parts.at(n);
    a_before = top1 * a_before;
    b_before = top1 * b_before + bottom1;
    const auto [top2, bottom2] = parts.at(n + 1);
    Number a = bottom2 * a_before;
    Number b = bottom2 * b_before + top2;
#pragma GCC unroll 8
    for (int k = 2; k < kRun; ++k) {
      const auto [top, bottom] = parts.at(n + k);
      a_before = std::exchange(a, bottom * a + top * a_before);
      b_before = std::exchange(b, bottom * b + top * b_before);
    }
    const Number inverse = 1.0 / b;
    const Number sum = a * inverse;
    b_before = b_before * inverse;
    a_before = a_before * inverse - sum * b_before;
    return {sum, a_before / b_before};
  }
};

// Those of DiDonato and Morris (1992), in which nothing cancels for large a.
template <class Number>
struct BetaParts {
  Number a, b;
  Vec x;
  Number lambda;   // a (1 - x) - b x + 1
  Number inverse;  // 1 / (a + 2 n - 1)

  HWY_INLINE std::pair<Number, Number> at(double n) {
    const Number step = x * inverse;
    const Number shared = n * (b - n) * step;
    inverse = 1.0 / (a + (2 * n + 1));
    return {shared * step * (a + (n - 1)) * (a + b + (n - 1)),
            n + shared + (a + n) * (lambda + n * (2.0 - x)) * inverse};
  }
};

// Of Beta(a, b) at x = 1 - y, the tail away from the middle is x^a y^b / (B(a, b) fraction). So its
// logarithm rises with logit x at the rate of the fraction, or for an upper tail falls.
template <unsigned kUsed>
struct BetaFraction {
  Mask lower;
  Dual<kUsed> fraction;  // with derivatives in the shapes at a fixed x
};

template <unsigned kA, unsigned kB>
HWY_INLINE BetaFraction<kA | kB> beta_fraction(const Dual<kA>& a, const Dual<kB>& b, Vec x, Vec y) {
  using Number = Dual<kA | kB>;
  // The upper tail is the lower one of the mirrored distribution.
  const Mask lower = x * (b.value + 1.0) < y * (a.value + 1.0);
  const Number first = select(lower, a, b), balance = a * y - b * x;
  const BetaParts<Number> parts{first, select(lower, b, a), select(lower, x, y),
                                select(lower, balance, -balance) + 1.0, 1.0 / (first + 1.0)};
  return {lower, sum_to_convergence(first * parts.lambda * parts.inverse,
                                    ContinuedFraction<kA | kB, BetaParts<Number>>{parts},
                                    hn::FirstN(Tag(), kWidth))};
}

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
