// Wichura's rational approximations (algorithm AS 241, 1988), in three regions.
#include "numeric/normal.hpp"

#include <algorithm>
#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/normal.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Coefficients from the highest power down.
struct Rational {
  std::array<double, 8> numerator, denominator;
};

constexpr double kCentreWidth = 0.425;
constexpr Rational kCentre = {
    {2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608},
    {5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1}};
constexpr double kTailOrigin = 1.6;
constexpr Rational kTail = {
    {7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
     1.42343711074968357734},
    {1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
     1}};
// The tail's approximation holds down to exp(-25), a little below this.
constexpr double kSmallestVectorTail = 1.4e-11;

using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;

HWY_INLINE Vector polynomial(const std::array<double, 8>& coefficients, Vector x) {
  Vector sum = hn::Set(Doubles(), coefficients[0]);
#pragma GCC unroll 8
  for (int i = 1; i < 8; ++i) sum = hn::MulAdd(sum, x, hn::Set(Doubles(), coefficients[i]));
  return sum;
}

HWY_INLINE void quantiles_of_one_vector(double* values) {
  const Doubles d;
  const Vector p = hn::LoadU(d, values);
  const Vector tail = hn::Min(p, hn::Set(d, 1) - p);
  if (HWY_UNLIKELY(!hn::AllTrue(d, tail > hn::Set(d, kSmallestVectorTail)))) {
    for (size_t i = 0; i < hn::Lanes(d); ++i) values[i] = normal_quantile(values[i]);
    return;
  }
  const Vector q = p - hn::Set(d, 0.5);
  const auto central = hn::Abs(q) <= hn::Set(d, kCentreWidth);
  const Vector r = hn::NegMulAdd(q, q, hn::Set(d, kCentreWidth * kCentreWidth));
  Vector numerator = q * polynomial(kCentre.numerator, r);
  Vector denominator = polynomial(kCentre.denominator, r);
  if (!hn::AllTrue(d, central)) {
    const Vector t = hn::Sqrt(hn::Neg(hn::Log(d, tail))) - hn::Set(d, kTailOrigin);
    numerator = hn::IfThenElse(central, numerator, hn::CopySign(polynomial(kTail.numerator, t), q));
    denominator = hn::IfThenElse(central, denominator, polynomial(kTail.denominator, t));
  }
  hn::StoreU(numerator / denominator, d, values);
}

void quantiles_in_place(double* values, size_t count) {
  constexpr size_t kWidth = hn::MaxLanes(Doubles());
  size_t i = 0;
  for (; i + kWidth <= count; i += kWidth) quantiles_of_one_vector(values + i);
  for (; i < count; ++i) values[i] = normal_quantile(values[i]);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

using HWY_NAMESPACE::kCentre;
using HWY_NAMESPACE::kCentreWidth;
using HWY_NAMESPACE::kTail;
using HWY_NAMESPACE::kTailOrigin;
using HWY_NAMESPACE::Rational;

constexpr double kFarTailOrigin = 5;
constexpr Rational kFarTail = {
    {2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772},
    {2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1}};

double evaluate(const Rational& f, double x) {
  double numerator = f.numerator[0], denominator = f.denominator[0];
#pragma GCC unroll 8
  for (int i = 1; i < 8; ++i) {
    numerator = numerator * x + f.numerator[i];
    denominator = denominator * x + f.denominator[i];
  }
  return numerator / denominator;
}

HWY_EXPORT(quantiles_in_place);

}  // namespace

double normal_quantile(double p) {
  const double q = p - 0.5;
  if (std::abs(q) <= kCentreWidth) {
    return q * evaluate(kCentre, kCentreWidth * kCentreWidth - q * q);
  }
  const double tail = std::min(p, 1 - p);
  if (tail == 0) return std::copysign(std::numeric_limits<double>::infinity(), q);
  const double r = std::sqrt(-std::log(tail));
  return std::copysign(r <= kFarTailOrigin ? evaluate(kTail, r - kTailOrigin)
                                           : evaluate(kFarTail, r - kFarTailOrigin),
                       q);
}

void normal_quantiles(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(quantiles_in_place)(values.data(), values.size());
}

}  // namespace tenon
#endif
