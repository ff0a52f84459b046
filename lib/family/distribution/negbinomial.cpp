// A count with mean e^eta and variance mean + mean^2 / shape.
#include <cmath>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/negbinomial.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Relative to its value at mean = y: y log(mean / y) - (y + shape) log((mean + shape) / (y +
// shape)).
struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> shape, Vec y, Vec log_y) {
    const Vec gap = eta.value - log_y;
    const Vec mean = select(y > 0, y, splat(1)) * exp(gap);
    const Vec surplus = select(y > 0, y * expm1(gap), mean);  // mean - y
    const Vec total = y + shape.value;
    const Vec inverse_total = 1.0 / total;
    const Vec log_ratio = log((mean + shape.value) * inverse_total, surplus * inverse_total);
    const Vec share = surplus / (mean + shape.value);
    return chain(y * gap - total * log_ratio, -shape.value * share, eta, share - log_ratio, shape);
  }
};

// The log density at mean = y, less the Poisson's.
struct Saturated : RowKernel<Saturated> {
  static HWY_INLINE auto evaluate(Variable<0> shape, Vec y) {
    return stirling_error(shape + y) - stirling_error(shape) - 0.5 * log1p(y / shape);
  }
};

struct LogZero : RowKernel<LogZero> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> shape) {
    return -shape * log1p(exp(eta) / shape);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);
constexpr RowFunction kSaturated = TENON_ROW_FUNCTION(Saturated);
constexpr RowFunction kLogZero = TENON_ROW_FUNCTION(LogZero);

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale /*eta*/) {
  return {concentration_parameter("shape", 1)};
}

void add_density(FamilyRows& rows) {
  const Expression shape = exp(rows.own(0));
  const Expression y = rows.response();
  add_term(call(kSaturated, {shape, y}));
  add_term(call(kDensity, {rows.eta, shape, y, rows.log_response()}));
  rows.add_free_term([](double count, double) { return saturated_poisson(count); });
}

// P(Y < k) is the lower tail of Beta(shape, k) at shape / (shape + mean).
Expression log_tail(FamilyRows& rows, Censoring side) {
  const Expression log_shape = rows.own(0);
  const Expression logit_x = log_shape - rows.eta;
  return log_beta_tail(log_shape, rows.log_first_above(side), logit_x, side);
}

double draw_factor(std::span<const double> own, Random& random) {
  const double shape = std::exp(own[0]);
  return random.gamma(shape) / shape;
}

double draw(const DrawInputs& row, Random& random) {
  return random.poisson(row.mean * draw_factor(row.own, random));
}

}  // namespace

extern constexpr Family kNegativeBinomial{
    .name = "negbinomial",
    .domain = Domain::count,
    .links = kLogLink,
    .rough_scale = link_of_mean,
    .own_parameters = own_parameters,
    .add_density = add_density,
    .log_tail = log_tail,
    .log_zero =
        [](FamilyRows& rows) {
          return call(kLogZero, {rows.eta, exp(rows.own(0))});
        },
    .mean = [](FamilyRows& rows) { return exp(rows.eta); },
    .draw = draw,
    .draw_poisson_factor = draw_factor,
};

}  // namespace tenon
#endif
