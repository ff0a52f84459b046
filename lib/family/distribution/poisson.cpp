// y ~ Poisson(e^eta).
#include <cmath>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "numeric/poisson_draws.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/poisson.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Relative to its value at mean = y, so that large counts lose no digits.
struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Vec y, Vec log_y) {
    const Vec gap = eta.value - log_y;
    const Vec surplus = select(y > 0, y * expm1(gap), exp(gap));  // mean - y
    return chain(y * gap - surplus, -surplus, eta);
  }
};

struct LogZero : RowKernel<LogZero> {
  static HWY_INLINE auto evaluate(Variable<0> eta) { return -exp(eta); }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kDensity = TENON_ROW_FUNCTION(Density);
constexpr RowFunction kLogZero = TENON_ROW_FUNCTION(LogZero);

void add_density(FamilyRows& rows) {
  add_term(call(kDensity, {rows.eta, rows.response(), rows.log_response()}));
  rows.add_free_term([](double y, double) { return saturated_poisson(y); });
}

// Y >= k when the k-th arrival of a unit Poisson process comes before the mean.
Expression log_tail(FamilyRows& rows, Censoring side) {
  std::vector<double> arrivals = rows.y;
  for (double& k : arrivals) k = first_above(k, side);
  return log_whole_gamma_tail(arrivals, rows.eta, opposite(side));
}

}  // namespace

extern constexpr Family kPoisson{
    .name = "poisson",
    .domain = Domain::count,
    .links = kLogLink,
    .rough_scale = link_of_mean,
    .add_density = add_density,
    .log_tail = log_tail,
    .log_zero = [](FamilyRows& rows) { return call(kLogZero, {rows.eta}); },
    .mean = [](FamilyRows& rows) { return exp(rows.eta); },
    .draw = [](const DrawInputs& row, Random& random) { return random.poisson(row.mean); },
    .draw_poisson_factor = [](std::span<const double>, Random&) { return 1.0; },
    .draw_all = draw_poissons,
};

}  // namespace tenon
#endif
