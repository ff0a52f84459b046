// (y - eta) / sigma has Student's t distribution with df degrees of freedom.
#include <cmath>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/student.cpp"
#include <hwy/foreach_target.h>

#include "family/expansions-inl.hpp"
#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> inverse_sigma, Variable<2> df,
                                  Vec y) {
    const auto z = (y - eta) * inverse_sigma;
    return -0.5 * (df + 1.0) * log1p(z * z / df);
  }
};

// log(Gamma((df + 1) / 2) / Gamma(df / 2) / sqrt(pi df))
struct Peak : RowKernel<Peak> {
  static HWY_INLINE auto evaluate(Variable<0> df) {
    const auto half = 0.5 * df;
    return half * log1p(1.0 / df) + stirling_error(half + 0.5) - stirling_error(half) -
           (0.5 + kLogSqrtTwoPi);
  }
};

// P(|T| > |z|) is the lower tail of Beta(df / 2, 1 / 2) at x = df / (df + z^2). With f the density,
// m = |z| f(z) / (2 fraction) is the mass beyond |z| if that is the fraction's tail, and else the
// mass between 0 and |z|.
struct Tail : RowKernel<Tail> {
  static HWY_INLINE auto evaluate(Variable<0> df, Variable<1> log_peak, Variable<2> eta,
                                  Variable<3> inverse_sigma, Vec limit, Vec side) {
    const auto z = side * (limit - eta) * inverse_sigma;  // P(T <= z) is wanted
    const Vec inverse_df = 1.0 / df.value;
    const Vec odds = z.value * z.value * inverse_df;
    const Vec x = 1.0 / (odds + 1.0), log_x = -log1p(odds);
    const Vec log_density = log_peak.value + 0.5 * (df.value + 1.0) * log_x;
    const auto [outer, fraction] = beta_fraction(0.5 * df, lift(0.5), x, odds * x);
    const Vec inverse_fraction = 1.0 / fraction.value;
    const Vec ratio = -0.5 * z.value * inverse_fraction;  // m / f, negative where z is positive
    const Vec log_m_by_df = 0.5 * (log_x + inverse_df) - fraction.partial[0] * inverse_fraction +
                            select(outer, fraction.value, -fraction.value) * inverse_df;
    // Where the tail is m itself, the density stays a logarithm.
    const Mask far = hn::And(outer, z.value < 0);
    const Vec density = select(far, splat(1), exp(log_density));
    const Vec part = select(outer, ratio, -ratio) * density;
    const Vec base = select(far, splat(0), select(outer, splat(1), splat(0.5)));
    const Vec inverse_tail = 1.0 / (base + part), share = part * inverse_tail;
    const Vec value = hn::IfThenElseZero(far, log_density) + log(base + part, (base - 1.0) + part);
    return chain(value, density * inverse_tail, z, share,
                 chain(value, log_m_by_df, df, splat(1), log_peak));
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);
constexpr RowFunction kPeak = TENON_ROW_FUNCTION(Peak);
constexpr RowFunction kTail = TENON_ROW_FUNCTION(Tail);

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale eta) {
  return {sigma_parameter(eta), {"df", OwnParameter::Kind::positive, {"gamma", {2, 0.1}}, 10}};
}

void add_density(FamilyRows& rows) {
  const Expression log_sigma = rows.own(0);
  const Expression df = exp(rows.own(1));
  add_term(call(kPeak, {df}) - log_sigma);
  add_term(call(kDensity, {rows.eta, exp_minus(log_sigma), df, rows.response()}));
}

Expression log_tail(FamilyRows& rows, Censoring side) {
  const Expression df = exp(rows.own(1));
  return call(kTail, {df, call(kPeak, {df}), rows.eta, exp_minus(rows.own(0)), rows.response(),
                      side_sign(rows.sheet(), side)});
}

double draw(const DrawInputs& row, Random& random) {
  const double half_df = std::exp(row.own[1]) / 2;
  const double scale = std::exp(row.own[0]) * std::sqrt(half_df / random.gamma(half_df));
  return row.eta + scale * random.normal();
}

}  // namespace

extern constexpr Family kStudent{
    .name = "student",
    .domain = Domain::real,
    .links = kIdentityLink,
    .has_sigma = true,
    .rough_scale = [](const Sample& sample) { return mean_and_sd(sample.y); },
    .own_parameters = own_parameters,
    .add_density = add_density,
    .log_tail = log_tail,
    .mean = [](FamilyRows& rows) { return rows.eta; },
    .draw = draw,
};

}  // namespace tenon
#endif
