// y ~ Gamma(shape, rate = shape / e^eta).
#include <algorithm>
#include <cmath>
#include <limits>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/gamma.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Relative to its value at mean = y.
struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> shape, Vec log_y) {
    const auto gap = log_y - eta;
    return shape * (gap - expm1(gap));
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);

RoughScale rough_scale(const Sample& sample) {
  if (sample.y.empty()) return {};
  return {.location = std::log(mean_and_sd(sample.y).location)};
}

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale /*eta*/) {
  return {concentration_parameter("shape", 1)};
}

void add_density(FamilyRows& rows) {
  const Expression log_shape = rows.own(0);
  add_term(log_gamma_normaliser(log_shape));
  add_term(call(kDensity, {rows.eta, exp(log_shape), rows.log_response()}));
  rows.add_free_term([](double y, double) { return -std::log(y); });
}

Expression log_tail(FamilyRows& rows, Censoring side) {
  return log_gamma_tail(rows.own(0), rows.log_response() - rows.eta, side);
}

// A draw too small for a double must still be positive.
double draw(const DrawInputs& row, Random& random) {
  const double shape = std::exp(row.own[0]);
  return std::max(row.mean * random.gamma(shape) / shape, std::numeric_limits<double>::min());
}

}  // namespace

extern constexpr Family kGamma{
    .name = "gamma",
    .domain = Domain::positive,
    .links = kLogLink,
    .rough_scale = rough_scale,
    .own_parameters = own_parameters,
    .add_density = add_density,
    .log_tail = log_tail,
    .mean = [](FamilyRows& rows) { return exp(rows.eta); },
    .eta_of_log_mean = [](FamilyRows&, Expression log_mean) { return log_mean; },
    .draw = draw,
};

}  // namespace tenon
#endif
