// y ~ Beta(a, b), with logit(a / (a + b)) = eta and a + b = precision.
#include <algorithm>
#include <cmath>
#include <limits>

#include "family/family_rows.hpp"
#include "family/incomplete.hpp"
#include "family/probability.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/beta.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// With Stirling's formula taken out of each gamma function, what is left does not cancel.
struct Density : RowKernel<Density> {
  static HWY_INLINE auto evaluate(Variable<0> eta, Variable<1> precision, Vec log_y, Vec log_rest) {
    const auto log_p = log_expit(eta);
    const auto log_q = log_expit(-eta);
    const auto a = precision * expit(eta);
    const auto b = precision * expit(-eta);
    return a * (log_y - log_p) + b * (log_rest - log_q) + 0.5 * (log_p + log_q) -
           stirling_error(a) - stirling_error(b);
  }
};

struct Normaliser : RowKernel<Normaliser> {
  static HWY_INLINE auto evaluate(Variable<0> log_precision) {
    return 0.5 * log_precision - kLogSqrtTwoPi + stirling_error(exp(log_precision));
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
constexpr Link kLinks[] = {Link::logit};

std::vector<OwnParameter> own_parameters(const Sample& /*sample*/, RoughScale /*eta*/) {
  return {concentration_parameter("precision", 2)};
}

void add_density(FamilyRows& rows) {
  const Expression log_precision = rows.own(0);
  const Expression log_rest = rows.data([](double y, double) { return std::log1p(-y); });
  add_term(call(kNormaliser, {log_precision}));
  add_term(call(kDensity, {rows.eta, exp(log_precision), rows.log_response(), log_rest}));
  rows.add_free_term([](double y, double) { return -std::log(y) - std::log1p(-y); });
}

Expression log_tail(FamilyRows& rows, Censoring side) {
  const Expression log_precision = rows.own(0);
  const Expression log_a = log_success(Link::logit, rows.eta) + log_precision;
  const Expression log_b = log_failure(Link::logit, rows.eta) + log_precision;
  const Expression logit_y = rows.data([](double y, double) { return apply_link(Link::logit, y); });
  return log_beta_tail(log_a, log_b, logit_y, side);
}

// A draw that rounds to an end of the interval must still lie inside it.
double draw(const DrawInputs& row, Random& random) {
  const double precision = std::exp(row.own[0]);
  const double y = random.beta(precision * row.mean, precision / (1 + std::exp(row.eta)));
  return std::clamp(y, std::numeric_limits<double>::min(), std::nextafter(1.0, 0.0));
}

}  // namespace

extern constexpr Family kBeta{
    .name = "beta",
    .domain = Domain::proportion,
    .links = kLinks,
    .rough_scale = link_of_mean,
    .own_parameters = own_parameters,
    .add_density = add_density,
    .log_tail = log_tail,
    .mean = [](FamilyRows& rows) { return probability(Link::logit, rows.eta); },
    .draw = draw,
};

}  // namespace tenon
#endif
