#include "family/event/hazard_columns.hpp"

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/event/hazard_columns.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// For the markers k = 0, 1, ...
template <bool kExponential, int... k>
struct Linked : RowKernel<Linked<kExponential, k...>> {
  static HWY_INLINE auto evaluate(Variable<0> base, Variable<1 + k>... alpha,
                                  Variable<1 + sizeof...(k) + k>... marker) {
    const auto sum = (base + ... + (alpha * marker));
    if constexpr (kExponential) {
      return exp(sum);
    } else {
      return sum;
    }
  }
};

// exp(m) sinh(d) / d. Nearly always the series serves, and saves an exponential and a division.
template <unsigned kMiddle, unsigned kRise>
HWY_INLINE auto mean_of_exp(const Dual<kMiddle>& m, const Dual<kRise>& d) {
  // 1 / (2 j + 1)!, and (2 j + 2) / (2 j + 3)! for the derivative
  static constexpr double kSeries[] = {1,
                                       1 / 6.0,
                                       1 / 120.0,
                                       1 / 5040.0,
                                       1 / 362880.0,
                                       1 / 39916800.0,
                                       1 / 6227020800.0,
                                       1 / 1307674368000.0,
                                       1 / 355687428096000.0,
                                       1 / 121645100408832000.0,
                                       1 / 51090942171709440000.0};
  static constexpr double kSlopeSeries[] = {
      2 * kSeries[1],  4 * kSeries[2],  6 * kSeries[3],  8 * kSeries[4],  10 * kSeries[5],
      12 * kSeries[6], 14 * kSeries[7], 16 * kSeries[8], 18 * kSeries[9], 20 * kSeries[10]};
  const Vec square = d.value * d.value;
  const Vec middle = exp(m.value);
  Vec value = middle * polynomial(square, kSeries);
  Vec slope = middle * d.value * polynomial(square, kSlopeSeries);
  const Mask steep = square > 4;
  if (!hn::AllFalse(Tag(), steep)) {
    const Vec up = exp(m.value + d.value);
    const Vec down = exp(m.value - d.value);
    const Vec inverse = 1.0 / d.value;
    value = select(steep, 0.5 * (up - down) * inverse, value);
    slope = select(steep, (0.5 * (up + down) - value) * inverse, slope);
  }
  return chain(value, value, m, slope, d);
}

struct Segment : RowKernel<Segment> {
  static HWY_INLINE auto evaluate(Variable<0> middle, Variable<1> rise) {
    return mean_of_exp(middle, rise);
  }
};

template <int... k>
struct LinkedSegment : RowKernel<LinkedSegment<k...>> {
  static HWY_INLINE auto evaluate(Variable<0> base, Variable<1 + k>... alpha,
                                  Variable<1 + sizeof...(k) + k>... marker,
                                  Variable<1 + 2 * sizeof...(k) + k>... rise) {
    return mean_of_exp((base + ... + (alpha * marker)), (... + (alpha * rise)));
  }
};

using Linked1 = Linked<false, 0>;
using Linked2 = Linked<false, 0, 1>;
using Linked3 = Linked<false, 0, 1, 2>;
using ExpLinked1 = Linked<true, 0>;
using ExpLinked2 = Linked<true, 0, 1>;
using ExpLinked3 = Linked<true, 0, 1, 2>;
using LinkedSegment1 = LinkedSegment<0>;
using LinkedSegment2 = LinkedSegment<0, 1>;
using LinkedSegment3 = LinkedSegment<0, 1, 2>;

struct ExpDifference : RowKernel<ExpDifference> {
  static HWY_INLINE auto evaluate(Variable<0> top, Variable<1> gap) {
    return -exp(top) * expm1(gap);
  }
};

struct LogEventProbability : RowKernel<LogEventProbability> {
  // The shift keeps the rows of padding finite, whose cumulative hazard is zero.
  static HWY_INLINE auto evaluate(Variable<0> cumulative) {
    return log1m_exp(-1e-300 - cumulative);
  }
};

struct LogUncured : RowKernel<LogUncured> {
  static HWY_INLINE auto evaluate(Variable<0> cure) { return log_expit(-cure); }
};

struct LogSurvivalWithCure : RowKernel<LogSurvivalWithCure> {
  static HWY_INLINE auto evaluate(Variable<0> cure, Variable<1> cumulative) {
    return log_add_exp(cure, -cumulative) - softplus(cure);
  }
};

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

constexpr size_t kFused = 3;
using Fused = std::array<RowFunction, kFused>;  // by the number of markers, from one

constexpr Fused kLinked{TENON_ROW_FUNCTION(Linked1), TENON_ROW_FUNCTION(Linked2),
                        TENON_ROW_FUNCTION(Linked3)};
constexpr Fused kExpLinked{TENON_ROW_FUNCTION(ExpLinked1), TENON_ROW_FUNCTION(ExpLinked2),
                           TENON_ROW_FUNCTION(ExpLinked3)};
constexpr Fused kLinkedSegment{TENON_ROW_FUNCTION(LinkedSegment1),
                               TENON_ROW_FUNCTION(LinkedSegment2),
                               TENON_ROW_FUNCTION(LinkedSegment3)};
constexpr RowFunction kSegment = TENON_ROW_FUNCTION(Segment);
constexpr RowFunction kExpDifference = TENON_ROW_FUNCTION(ExpDifference);
constexpr RowFunction kLogEventProbability = TENON_ROW_FUNCTION(LogEventProbability);
constexpr RowFunction kLogUncured = TENON_ROW_FUNCTION(LogUncured);
constexpr RowFunction kLogSurvivalWithCure = TENON_ROW_FUNCTION(LogSurvivalWithCure);

// The inputs are the base, then each of the given fields of every pull.
template <class T>
Expression fuse(const Fused& kernels, Expression base, std::span<const T> pulls,
                std::initializer_list<Expression T::*> fields) {
  Sheet::Function column{&kernels[pulls.size() - 1], {base.column}};
  for (const auto field : fields) {
    for (const T& pull : pulls) column.inputs.push_back((pull.*field).column);
  }
  return {base.sheet, base.sheet->add(std::move(column))};
}

Expression link_with(const Fused& last, Expression base, std::span<const Pull> pulls) {
  const size_t fused = std::min(pulls.size(), kFused);
  return fuse(last, linked(base, pulls.first(pulls.size() - fused)), pulls.last(fused),
              {&Pull::alpha, &Pull::marker});
}

}  // namespace

Expression linked(Expression base, std::span<const Pull> pulls) {
  return pulls.empty() ? base : link_with(kLinked, base, pulls);
}

Expression exp_linked(Expression base, std::span<const Pull> pulls) {
  return pulls.empty() ? exp(base) : link_with(kExpLinked, base, pulls);
}

Expression segment_mean(Expression base, std::optional<Expression> base_rise,
                        std::span<const RisingPull> pulls) {
  if (!base_rise && pulls.empty()) return exp(base);
  if (!base_rise && pulls.size() <= kFused) {
    return fuse(kLinkedSegment, base, pulls,
                {&RisingPull::alpha, &RisingPull::marker, &RisingPull::rise});
  }
  std::vector<Pull> middles;
  std::vector<Pull> rises;
  for (const RisingPull& pull : pulls) {
    middles.push_back({pull.alpha, pull.marker});
    rises.push_back({pull.alpha, pull.rise});
  }
  if (!base_rise) {
    base_rise = rises.back().alpha * rises.back().marker;
    rises.pop_back();
  }
  return call(kSegment, {linked(base, middles), linked(*base_rise, rises)});
}

Expression exp_difference(Expression top, Expression gap) {
  return call(kExpDifference, {top, gap});
}

Expression log_event_probability(Expression cumulative) {
  return call(kLogEventProbability, {cumulative});
}

Expression log_uncured(Expression cure) { return call(kLogUncured, {cure}); }

Expression log_survival_with_cure(Expression cure, Expression cumulative) {
  return call(kLogSurvivalWithCure, {cure, cumulative});
}

}  // namespace tenon
#endif
