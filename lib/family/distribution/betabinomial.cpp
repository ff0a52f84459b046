// A binomial whose probability is Beta(a, b), with a / (a + b) = p and a + b = precision.
#include <cmath>
#include <utility>

#include "family/family_rows.hpp"
#include "family/probability.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/betabinomial.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Up to these, a product of the factors is quicker than Stirling's series, and cannot overflow.
constexpr double kFewFactors = 24;
constexpr double kLargestLogFactor = 25;

// One step of (x + 1) ... (x + n - 1), and of its slope.
HWY_INLINE void take_factor(Vec x, double k, Vec n, Tangent& product) {
  const Vec factor = x + k;
  product.slope = select(n > k, hn::MulAdd(product.slope, factor, product.value), product.slope);
  product.value = select(n > k, product.value * factor, product.value);
}

// log((x + 1) ... (x + n - 1)), in the lanes where n is not 0.
HWY_INLINE Variable<0> log_product(const Variable<0>& x, Vec n) {
  Tangent product{splat(1), splat(0)};
  for (double k = 1; !hn::AllFalse(Tag(), n > k); ++k) take_factor(x.value, k, n, product);
  return log(chain(product, x));
}

// The same for any n.
HWY_INLINE Variable<0> log_gamma_ratio(const Variable<0>& x, Vec n) {
  const auto first = x + 1.0;
  const Vec rest = n - 1.0;
  return (first - 0.5) * log1p(rest / first) + rest * (log(first + rest) - 1.0) +
         stirling_error(first + rest) - stirling_error(first);
}

// log(x (x + 1) ... (x + n - 1)). The first factor stays a logarithm, since x may underflow.
HWY_NOINLINE void log_rising(const Vec& log_x, const Vec& n, Tangent& result) {
  const Variable<0> variable{log_x, {splat(1)}};
  const Variable<0> x = exp(variable);
  const Mask is_long = hn::Or(n > kFewFactors, log_x > kLargestLogFactor);
  Variable<0> rest = widen<1>(0.0);
  if (!hn::AllTrue(Tag(), is_long)) rest = log_product(x, hn::IfThenZeroElse(is_long, n));
  if (!hn::AllFalse(Tag(), is_long)) rest = select(is_long, log_gamma_ratio(x, n), rest);
  const Variable<0> all = variable + rest;
  result = {hn::IfThenElseZero(n > 0, all.value), hn::IfThenElseZero(n > 0, all.partial[0])};
}

template <class Number>
HWY_INLINE Number log_rising(const Number& log_x, Vec n) {
  Tangent tangent;
  log_rising(log_x.value, n, tangent);
  return chain(tangent, log_x);
}

// log_rising() of a, for the successes, plus that of b. Few trials need only one logarithm.
template <class LogA, class LogB, class A, class B>
HWY_INLINE auto log_both_rising(const LogA& log_a, const LogB& log_b, const A& a, const B& b,
                                Vec successes, Vec failures) {
  const Vec trials = successes + failures;
  const Mask is_long =
      hn::Or(trials > kFewFactors, hn::Max(log_a.value, log_b.value) > kLargestLogFactor);
  Tangent of_a{splat(1), splat(0)}, of_b = of_a;
  for (double k = 1; !hn::AllFalse(Tag(), hn::AndNot(is_long, trials > k)); ++k) {
    take_factor(a.value, k, successes, of_a);
    take_factor(b.value, k, failures, of_b);
  }
  const auto few = select(successes > 0, log_a, 0.0) + select(failures > 0, log_b, 0.0) +
                   log(chain(of_a, a) * chain(of_b, b));
  if (hn::AllFalse(Tag(), is_long)) return few;
  return select(is_long, log_rising(log_a, successes) + log_rising(log_b, failures), few);
}

struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> log_p, Variable<1> log_q, Variable<2> log_precision,
                                  Vec successes, Vec failures) {
    const auto log_a = log_p + log_precision;
    const auto log_b = log_q + log_precision;
    return log_both_rising(log_a, log_b, exp(log_a), exp(log_b), successes, failures);
  }
};

// Under this link, p, q and their logarithms come from one exponential.
struct LogitDensity : RowKernel<LogitDensity> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> log_precision, Variable<2> precision,
                                  Vec successes, Vec failures) {
    const auto [excess, p, q, larger] = logistic(eta.value);
    const auto log_p = chain(hn::IfThenElseZero(eta.value < 0, eta.value) - excess, q, eta);
    const auto log_q = chain(hn::IfThenZeroElse(eta.value < 0, -eta.value) - excess, -p, eta);
    return log_both_rising(log_p + log_precision, log_q + log_precision,
                           chain(p, p * q, eta) * precision, chain(q, -p * q, eta) * precision,
                           successes, failures);
  }
};

struct Normaliser : RowKernel<Normaliser> {
  static HWY_INLINE auto evaluate(Variable<0> log_precision, Vec trials) {
    return -log_rising(log_precision, trials);
  }
};

// log_rising(e^end) - log_rising(e^(end - width)) for a small width, by the two-point Gauss rule.
HWY_INLINE Vec short_rise(Vec end, Vec width, Vec n) {
  constexpr double kNode = 0.5 * (1 - std::numbers::inv_sqrt3);
  Tangent first, second;
  log_rising(end - kNode * width, n, first);
  log_rising(end - (1 - kNode) * width, n, second);
  return 0.5 * width * (first.slope + second.slope);
}

// A hurdle divides by 1 - P(0), so log P(0) needs relative accuracy, though for a small p it is a
// difference that cancels. Its value is then an integral of the slope. Further down its derivatives
// cancel too, but there it is proportional to p, and is scaled from where they still hold.
struct LogZero : RowKernel<LogZero> {
  static HWY_INLINE auto evaluate(Variable<0> log_p, Variable<1> log_q, Variable<2> log_precision,
                                  Vec trials) {
    constexpr double kFloor = 0x1p-23;
    const auto shortfall = log_p + 23 * std::numbers::ln2;
    const Mask tiny = shortfall.value < 0;
    const auto width = -select(tiny, log1p(splat(-kFloor)), log_q);
    auto rise = log_rising(log_precision, trials) - log_rising(log_precision - width, trials);
    rise.value = select(width.value < 0.01, short_rise(log_precision.value, width.value, trials),
                        rise.value);
    return -rise * exp(select(tiny, shortfall, 0.0));
  }
};

// log(P(Y <= y) / P(0)), for y < trials, by summing from 0 upward.
struct TailOverZero : RowKernel<TailOverZero> {
  static HWY_INLINE auto evaluate(Variable<0> log_p, Variable<1> log_q, Variable<2> log_precision,
                                  Vec y, Vec trials) {
    const auto log_a = log_p + log_precision;
    const auto a = exp(log_a);
    const auto b = exp(log_q + log_precision);
    auto term = widen<0b111>(0.0);
    auto sum = term;
    for (double k = 0; !hn::AllFalse(Tag(), y > k); ++k) {
      term = term + (k == 0 ? log_a : log(a + k)) +
             log((trials - k) / ((k + 1) * (b + (trials - (k + 1)))));
      sum = select(y > k, log_add_exp(sum, term), sum);
    }
    return sum;
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);
constexpr RowFunction kLogitDensity = TENON_ROW_FUNCTION(LogitDensity);
constexpr RowFunction kNormaliser = TENON_ROW_FUNCTION(Normaliser);
constexpr RowFunction kLogZero = TENON_ROW_FUNCTION(LogZero);
constexpr RowFunction kTailOverZero = TENON_ROW_FUNCTION(TailOverZero);

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale /*eta*/) {
  return {concentration_parameter("precision", 2)};
}

void add_density(FamilyRows& rows) {
  const Expression log_precision = rows.own(0);
  add_term(call(kNormaliser, {log_precision, constant(rows.sheet(), rows.trials)}));
  const Expression y = rows.response(), failures = rows.failures();
  if (rows.link == Link::logit) {
    add_term(call(kLogitDensity, {rows.eta, log_precision, exp(log_precision), y, failures}));
  } else {
    add_term(call(kDensity, {log_success(rows.link, rows.eta), log_failure(rows.link, rows.eta),
                             log_precision, y, failures}));
  }
  rows.add_free_term([](double y, double trials) {
    return saturated_binomial(y, trials) - saturated_binomial_kernel(y, trials);
  });
}

// The upper tail of the successes is the lower tail of the failures.
Expression log_tail(FamilyRows& rows, Censoring side) {
  Expression log_p = log_success(rows.link, rows.eta);
  Expression log_q = log_failure(rows.link, rows.eta);
  if (side == Censoring::above) std::swap(log_p, log_q);
  const Expression y = side == Censoring::above ? rows.failures() : rows.response();
  const Expression trials = constant(rows.sheet(), rows.trials);
  const Expression log_precision = rows.own(0);
  const Expression log_first = call(kLogZero, {log_p, log_q, log_precision, trials});
  return log_first + call(kTailOverZero, {log_p, log_q, log_precision, y, trials});
}

Expression log_zero(FamilyRows& rows) {
  return call(kLogZero, {log_success(rows.link, rows.eta), log_failure(rows.link, rows.eta),
                         rows.own(0), constant(rows.sheet(), rows.trials)});
}

double draw(const DrawInputs& row, Random& random) {
  if (row.mean == 0 || row.mean == 1) return row.trials * row.mean;
  const double precision = std::exp(row.own[0]);
  return random.binomial(row.trials, random.beta(row.mean * precision, (1 - row.mean) * precision));
}

}  // namespace

extern constexpr Family kBetaBinomial{
    .name = "betabinomial",
    .domain = Domain::successes,
    .links = kProbabilityLinks,
    .rough_scale = link_of_mean,
    .own_parameters = own_parameters,
    .add_density = add_density,
    .log_tail = log_tail,
    .log_zero = log_zero,
    .mean = [](FamilyRows& rows) { return probability(rows.link, rows.eta); },
    .draw = draw,
};

}  // namespace tenon
#endif
