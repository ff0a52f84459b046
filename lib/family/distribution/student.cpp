// (y - eta) / sigma has Student's t distribution with df degrees of freedom.
#include <cmath>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/student.cpp"
#include <hwy/foreach_target.h>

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

// log(Gamma((df + 1) / 2) / Gamma(df / 2) / sqrt(pi df) / sigma)
struct Normaliser : RowKernel<Normaliser> {
  static HWY_INLINE auto evaluate(Variable<0> log_sigma, Variable<1> df) {
    const auto half = 0.5 * df;
    return half * log1p(1.0 / df) + stirling_error(half + 0.5) - stirling_error(half) -
           (0.5 + kLogSqrtTwoPi) - log_sigma;
  }
};

// log(df / z^2). The nudge keeps it, and the derivatives that pass through it, finite at z = 0.
struct BetaArgument : RowKernel<BetaArgument> {
  static HWY_INLINE auto evaluate(Variable<0> z, Variable<1> log_df) {
    return log_df - 2.0 * log(select(z.value < 0, -z, z) + 1e-100);
  }
};

// One tail, from the two that lie beyond |z|.
struct OneTail : RowKernel<OneTail> {
  static HWY_INLINE auto evaluate(Variable<0> log_both, Variable<1> z, Vec side) {
    const auto log_half = log_both - std::numbers::ln2;
    return select(hn::Xor(z.value < 0, side < 0), log_half, log1m_exp(log_half));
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
constexpr RowFunction kBetaArgument = TENON_ROW_FUNCTION(BetaArgument);
constexpr RowFunction kOneTail = TENON_ROW_FUNCTION(OneTail);

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale eta) {
  return {sigma_parameter(eta), {"df", OwnParameter::Kind::positive, {"gamma", {2, 0.1}}, 10}};
}

void add_density(FamilyRows& rows) {
  const Expression log_sigma = rows.own(0);
  const Expression df = exp(rows.own(1));
  add_term(call(kNormaliser, {log_sigma, df}));
  add_term(call(kDensity, {rows.eta, exp_minus(log_sigma), df, rows.response()}));
}

// P(|T| > |z|) is the lower tail of Beta(df / 2, 1 / 2) at df / (df + z^2).
Expression log_tail(FamilyRows& rows, Censoring side) {
  const Expression residual = rows.response() - rows.eta;
  const Expression z = residual * exp_minus(rows.own(0));
  const Expression log_df = rows.own(1);
  const Expression log_half = constant(rows.sheet(), -std::numbers::ln2);
  const Expression logit_x = call(kBetaArgument, {z, log_df});
  const Expression log_both = log_beta_tail(log_df + log_half, log_half, logit_x, Censoring::below);
  return call(kOneTail, {log_both, z, side_sign(rows.sheet(), side)});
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
