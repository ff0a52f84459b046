#include "family/probability.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "family/probability.cpp"
#include <hwy/foreach_target.h>

#include "family/row_kernel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

using Eta = Variable<0>;

struct Logit {
  static HWY_INLINE Eta probability(Eta eta) { return expit(eta); }
  static HWY_INLINE auto log_probability(Eta eta, Vec sign) { return log_expit(sign * eta); }
  static HWY_INLINE Eta log_kernel(Eta eta, Vec successes, Vec failures) {
    const Logistic parts = logistic(eta.value);
    const Vec linear = select(eta.value < 0, successes, -failures) * eta.value;
    return chain(linear - (successes + failures) * parts.excess,
                 successes * parts.complement - failures * parts.expit, eta);
  }
};

struct Probit {
  static HWY_INLINE Eta probability(Eta eta) {
    const Vec density = exp(log_normal_pdf(eta.value));
    const Vec tail = density * mills_ratio(hn::Abs(eta.value));
    return chain(select(eta.value < 0, tail, 1.0 - tail), density, eta);
  }
  static HWY_INLINE auto log_probability(Eta eta, Vec sign) { return log_normal_cdf(sign * eta); }
  static HWY_INLINE Eta log_kernel(Eta eta, Vec successes, Vec failures) {
    return successes * log_normal_cdf(eta) + failures * log_normal_cdf(-eta);
  }
};

struct Cloglog {
  // Outside (-40, 40), log p is eta or 0 to the last digit, though e^eta may not be a double.
  static HWY_INLINE Eta log_success(Eta eta) {
    return select(eta.value < -40, eta, select(eta.value > 40, 0.0, log1m_exp(-exp(eta))));
  }
  static HWY_INLINE Eta probability(Eta eta) {
    return select(eta.value > 40, 1.0, -expm1(-exp(eta)));
  }
  static HWY_INLINE Eta log_probability(Eta eta, Vec sign) {
    return select(sign > 0, log_success(eta), -exp(eta));
  }
  static HWY_INLINE Eta log_kernel(Eta eta, Vec successes, Vec failures) {
    return successes * log_success(eta) - select(failures > 0, failures * exp(eta), 0.0);
  }
};

template <class Inverse>
struct Probability : RowKernel<Probability<Inverse>> {
  static HWY_INLINE Eta evaluate(Eta eta) { return Inverse::probability(eta); }
};

template <class Inverse>
struct LogProbability : RowKernel<LogProbability<Inverse>> {
  static HWY_INLINE auto evaluate(Eta eta, Vec sign) { return Inverse::log_probability(eta, sign); }
};

template <class Inverse>
struct LogKernel : RowKernel<LogKernel<Inverse>> {
  static HWY_INLINE Eta evaluate(Eta eta, Vec successes, Vec failures, Vec reference) {
    return Inverse::log_kernel(eta, successes, failures) - reference;
  }
};

template <class Inverse>
struct Kernels {
  using P = Probability<Inverse>;
  using LogP = LogProbability<Inverse>;
  using Counts = LogKernel<Inverse>;
};
using LogitKernels = Kernels<Logit>;
using ProbitKernels = Kernels<Probit>;
using CloglogKernels = Kernels<Cloglog>;

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {
namespace {

struct LinkFunctions {
  RowFunction probability;
  RowFunction log_probability;
  RowFunction log_kernel;
};

constexpr LinkFunctions kLogit = {TENON_ROW_FUNCTION(LogitKernels::P),
                                  TENON_ROW_FUNCTION(LogitKernels::LogP),
                                  TENON_ROW_FUNCTION(LogitKernels::Counts)};
constexpr LinkFunctions kProbit = {TENON_ROW_FUNCTION(ProbitKernels::P),
                                   TENON_ROW_FUNCTION(ProbitKernels::LogP),
                                   TENON_ROW_FUNCTION(ProbitKernels::Counts)};
constexpr LinkFunctions kCloglog = {TENON_ROW_FUNCTION(CloglogKernels::P),
                                    TENON_ROW_FUNCTION(CloglogKernels::LogP),
                                    TENON_ROW_FUNCTION(CloglogKernels::Counts)};

const LinkFunctions& functions_of(Link link) {
  if (link == Link::probit) return kProbit;
  return link == Link::cloglog ? kCloglog : kLogit;
}

}  // namespace

Expression probability(Link link, Expression eta) {
  return call(functions_of(link).probability, {eta});
}

Expression log_probability(Link link, Expression eta, Expression sign) {
  return call(functions_of(link).log_probability, {eta, sign});
}

Expression log_success(Link link, Expression eta) {
  return log_probability(link, eta, constant(*eta.sheet, 1.0));
}

Expression log_failure(Link link, Expression eta) {
  return log_probability(link, eta, constant(*eta.sheet, -1.0));
}

Expression log_binomial_kernel(Link link, Expression eta, Expression successes, Expression failures,
                               Expression reference) {
  return call(functions_of(link).log_kernel, {eta, successes, failures, reference});
}

}  // namespace tenon
#endif
