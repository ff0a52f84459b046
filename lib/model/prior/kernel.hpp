// A prior's log density up to a constant, in the form that every gradient evaluates.
#pragma once

#include <cmath>

namespace tenon {

struct Kernel {
  enum class Form {
    none,
    normal,     // mean a, 1 / sd b
    student,    // location a, 1 / (scale * sqrt(df)) b, (df + 1) / 2 c
    gamma,      // shape a, rate b
    inv_gamma,  // shape a, scale b
    lognormal,  // as normal, of the log
  };
  struct Result {
    double value;
    double slope;
  };

  Form form = Form::none;
  double a = 0;
  double b = 0;
  double c = 0;
  bool squared = false;  // a density of the number's square, for at_log() only

  // The density of v, and its derivative.
  Result at(double v) const {
    const double z = (v - a) * b;
    switch (form) {
      case Form::none:
        return {0, 0};
      case Form::normal:
        return {-0.5 * z * z, -z * b};
      case Form::student:
        return {-c * std::log(1 + z * z), -2 * c * z * b / (1 + z * z)};
      default:
        const double log_v = std::log(v);
        const Result r = of_log(v, log_v);
        return {r.value - log_v, (r.slope - 1) / v};
    }
  }

  // The density of log v, and its derivative in log v.
  Result at_log(double v, double log_v) const {
    if (!squared) return of_log(v, log_v);
    const Result r = of_log(v * v, 2 * log_v);
    return {r.value, 2 * r.slope};
  }

 private:
  Result of_log(double v, double log_v) const {
    switch (form) {
      case Form::none:
        return {0, 0};
      case Form::gamma:
        return {a * log_v - b * v, a - b * v};
      case Form::inv_gamma:
        return {-a * log_v - b / v, b / v - a};
      case Form::lognormal:
        return {-0.5 * (log_v - a) * (log_v - a) * b * b, (a - log_v) * b * b};
      default:
        const Result r = at(v);
        return {r.value + log_v, r.slope * v + 1};
    }
  }
};

}  // namespace tenon
