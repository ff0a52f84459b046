// P(y <= k) = F(cut_k - eta). A category is an interval (lower, lower + width) of the latent noise.
// The last one is very wide, and the first, mirrored, is too; so all rows share one function.
#include <algorithm>
#include <cmath>

#include "family/design.hpp"
#include "family/family_rows.hpp"
#include "family/probability.hpp"
#include "numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/distribution/ordinal.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Keeps the logarithm finite in padding rows, whose width is zero.
constexpr double kLeastProbability = 1e-150;

// F(upper) - F(lower) = F(upper) F(-lower) (1 - e^-width), whose last factor is free of eta.
struct LogitEnds : RowKernel<LogitEnds> {
  static HWY_INLINE auto evaluate(Variable<0> lower, Variable<1> width) {
    return log_expit(lower + width) + log_expit(-lower);
  }
};

struct LogitWidth : RowKernel<LogitWidth> {
  static HWY_INLINE auto evaluate(Variable<0> width) {
    return log1m_exp(-width - kLeastProbability);
  }
};

// The interval is mirrored to (near, far) with far >= |near|, and measured in units of phi(near).
struct ProbitInterval : RowKernel<ProbitInterval> {
  static HWY_INLINE auto evaluate(Variable<0> lower, Variable<1> width) {
    const Vec upper = lower.value + width.value;
    const Vec middle = lower.value + 0.5 * width.value;
    const Mask mirrored = middle < 0;
    const Vec near = select(mirrored, -upper, lower.value);
    const Vec far = select(mirrored, -lower.value, upper);
    const Vec decay = exp(-width.value * hn::Abs(middle));  // phi(far) / phi(near)
    const Vec near_tail = mills_ratio(hn::Abs(near));
    const Vec far_tail = decay * mills_ratio(far);
    const Vec log_density = log_normal_pdf(near);
    const Vec density = exp(log_density);

    // An interval around zero is not small, and needs no units.
    const Mask central = near < 0;
    const Vec mass = select(central, 1.0 - density * (near_tail + far_tail), near_tail - far_tail) +
                     kLeastProbability;
    const Vec at_near = select(central, density, splat(1)) / mass;
    const Vec at_far = decay * at_near;
    const Vec at_upper = select(mirrored, at_near, at_far);
    return chain(hn::IfThenZeroElse(central, log_density) + log(mass),
                 at_upper - select(mirrored, at_far, at_near), lower, at_upper, width);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr RowFunction kLogitEnds = TENON_ROW_FUNCTION(LogitEnds);
constexpr RowFunction kLogitWidth = TENON_ROW_FUNCTION(LogitWidth);
constexpr RowFunction kProbitInterval = TENON_ROW_FUNCTION(ProbitInterval);
constexpr Link kLinks[] = {Link::logit, Link::probit};
constexpr double kOpenWidth = 1e100;

// Half a count in every category keeps the starting cuts finite and apart.
std::vector<OwnParameter> own_parameters(const Sample& sample, RoughScale /*eta*/) {
  std::vector<double> counts(sample.categories, 0.5);
  for (const double y : sample.y) ++counts[static_cast<size_t>(y)];
  const double total = static_cast<double>(sample.y.size()) + 0.5 * sample.categories;
  std::vector<OwnParameter> cuts;
  double below = 0;
  for (int k = 0; k + 1 < sample.categories; ++k) {
    below += counts[k];
    cuts.push_back({"cut",
                    OwnParameter::Kind::cut,
                    {"normal", {0, 5}},
                    apply_link(sample.link, below / total)});
  }
  return cuts;
}

// Turns eta's own column into the lower end of each row's interval, and returns the width.
Expression make_intervals(FamilyRows& rows) {
  const int last = static_cast<int>(rows.coefficients.size());
  Design::Lookup lower_end;
  Design width;
  width.lookup.resize(2);
  std::vector<double> eta_sign;
  for (const double y : rows.y) {
    const int category = static_cast<int>(y);
    const bool open = category == 0 || category == last;
    const int lower_cut = rows.coefficients[std::max(category - 1, 0)];
    eta_sign.push_back(category == 0 ? 1 : -1);
    lower_end.index.push_back(lower_cut);
    lower_end.values.push_back(-eta_sign.back());
    width.offset.push_back(open ? kOpenWidth : 0);
    width.lookup[0].index.push_back(open ? lower_cut : rows.coefficients[category]);
    width.lookup[0].values.push_back(open ? 0 : 1);
    width.lookup[1].index.push_back(lower_cut);
    width.lookup[1].values.push_back(open ? 0 : -1);
  }
  auto& lower = std::get<Design>(rows.sheet().columns[rows.eta.column]);
  scale_rows(lower, eta_sign);
  lower.lookup.push_back(std::move(lower_end));
  return {&rows.sheet(), rows.sheet().add(std::move(width))};
}

void add_density(FamilyRows& rows) {
  const Expression width = make_intervals(rows);
  if (rows.link == Link::probit) {
    add_term(call(kProbitInterval, {rows.eta, width}));
  } else {
    add_term(call(kLogitWidth, {width}));
    add_term(call(kLogitEnds, {rows.eta, width}));
  }
}

// The number of cuts that the latent value is expected to pass.
Expression mean(FamilyRows& rows) {
  Expression sum = probability(rows.link, rows.eta - rows.own(0));
  for (int k = 1; k < std::ssize(rows.coefficients); ++k) {
    sum = sum + probability(rows.link, rows.eta - rows.own(k));
  }
  return sum;
}

double draw(const DrawInputs& row, Random& random) {
  const double latent = row.eta + apply_link(row.link, random.uniform());
  return static_cast<double>(
      std::ranges::count_if(row.own, [&](double cut) { return cut < latent; }));
}

}  // namespace

extern constexpr Family kOrdinal{
    .name = "ordinal",
    .domain = Domain::category,
    .links = kLinks,
    .rough_scale = [](const Sample&) { return RoughScale{}; },
    .own_parameters = own_parameters,
    .add_density = add_density,
    .mean = mean,
    .draw = draw,
};

}  // namespace tenon
#endif
