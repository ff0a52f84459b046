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

// log((x + 1) ... (x + n - 1)), in the lanes where n is not 0.
HWY_INLINE Variable<0> log_product(const Variable<0>& x, Vec n) {
  Vec product = splat(1), slope = splat(0);
  for (double k = 1; !hn::AllFalse(Tag(), n > k); ++k) {
    const Vec factor = select(n > k, x.value + k, splat(1));
    slope = hn::MulAdd(slope, factor, hn::IfThenElseZero(n > k, product));
    product = product * factor;
  }
  return log(chain(product, slope, x));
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

struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> log_p, Variable<1> log_q, Variable<2> log_precision,
                                  Vec successes, Vec failures) {
    return log_rising(log_p + log_precision, successes) +
           log_rising(log_q + log_precision, failures);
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
constexpr RowFunction kNormaliser = TENON_ROW_FUNCTION(Normaliser);
constexpr RowFunction kLogZero = TENON_ROW_FUNCTION(LogZero);
constexpr RowFunction kTailOverZero = TENON_ROW_FUNCTION(TailOverZero);

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale /*eta*/) {
  return {concentration_parameter("precision", 2)};
}

void add_density(FamilyRows& rows) {
  const Expression log_precision = rows.own(0);
  add_term(call(kNormaliser, {log_precision, constant(rows.sheet(), rows.trials)}));
  add_term(call(kDensity, {log_success(rows.link, rows.eta), log_failure(rows.link, rows.eta),
                           log_precision, rows.response(), rows.failures()}));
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
