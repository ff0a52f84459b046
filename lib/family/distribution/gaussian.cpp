// y ~ N(eta, sigma^2).
#include "family/distribution/gaussian.hpp"

#include <cmath>

#include "family/incomplete.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/gaussian.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> log_sigma, Vec y) {
    const auto z = (y - eta) * exp(-log_sigma);
    return -0.5 * z * z - log_sigma;
  }
};

struct Tail : RowKernel<Tail> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> inverse_sigma, Vec y, Vec side) {
    return log_normal_cdf(side * (y - eta) * inverse_sigma);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

void add_normal_density(FamilyRows& rows, Expression y) {
  static constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);
  add_term(call(kDensity, {rows.eta, rows.own(0), y}));
  rows.add_free_term([](double, double) { return -kLogSqrtTwoPi; });
}

Expression log_normal_tail(FamilyRows& rows, Expression y, Censoring side) {
  static constexpr RowFunction kTail = TENON_ROW_FUNCTION(Tail);
  return call(kTail, {rows.eta, exp_minus(rows.own(0)), y, side_sign(rows.sheet(), side)});
}

extern constexpr Family kGaussian{
    .name = "gaussian",
    .domain = Domain::real,
    .links = kIdentityLink,
    .has_sigma = true,
    .normal = true,
    .rough_scale = [](const Sample& sample) { return mean_and_sd(sample.y); },
    .own_parameters = [](const Sample&,
                         RoughScale eta) { return std::vector{sigma_parameter(eta)}; },
    .add_density = [](FamilyRows& rows) { add_normal_density(rows, rows.response()); },
    .log_tail = [](FamilyRows& rows,
                   Censoring side) { return log_normal_tail(rows, rows.response(), side); },
    .mean = [](FamilyRows& rows) { return rows.eta; },
    .draw = [](const DrawInputs& row,
               Random& random) { return row.eta + std::exp(row.own[0]) * random.normal(); },
};

}  // namespace tenon
#endif
