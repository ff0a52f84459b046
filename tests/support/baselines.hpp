// Each baseline of the outcome "e", written out from its definition.
#pragma once

#include <numbers>

#include "support/event_case.hpp"

namespace tenon::test {

inline const std::vector<std::string> kProportional = {"exponential", "weibull", "gompertz",
                                                       "piecewise", "spline"};
inline const std::vector<double> kCuts = {1, 2.5};

inline std::string cuts_key(const std::string& family) {
  return family == "piecewise" || family == "spline" ? "cuts = [1, 2.5]\n" : "";
}

// The Cox-de Boor recursion, continuous from the left.
inline double b_spline(const std::vector<double>& knots, int i, int degree, double t) {
  if (degree == 0) return knots[i] < t && t <= knots[i + 1] ? 1 : 0;
  const double left = knots[i + degree] - knots[i], right = knots[i + degree + 1] - knots[i + 1];
  return (left > 0 ? (t - knots[i]) / left * b_spline(knots, i, degree - 1, t) : 0) +
         (right > 0 ? (knots[i + degree + 1] - t) / right * b_spline(knots, i + 1, degree - 1, t)
                    : 0);
}

// The intercept included. `stratum` is empty, or as in "g=b".
inline Curve log_baseline(const EventCase& c, const std::string& family, double last_time,
                          const std::string& stratum = "") {
  const std::string prefix = stratum.empty() ? "[e" : "[e," + stratum;
  if (!cuts_key(family).empty()) {
    std::vector<double> values;
    for (int k = 1; k <= (family == "spline" ? 6 : 3); ++k) {
      values.push_back(c["log_hazard" + prefix + "," + std::to_string(k) + "]"]);
    }
    if (family == "piecewise") return [=](double t) { return values[(t > 1) + (t > 2.5)]; };
    const std::vector<double> knots{0, 0, 0, 0, 1, 2.5, last_time, last_time, last_time, last_time};
    return [=](double t) {
      double sum = 0;
      for (int k = 0; k < 6; ++k) sum += values[k] * b_spline(knots, k, 3, std::min(t, last_time));
      return sum;
    };
  }
  const double level = c["beta[e,Intercept]"] + (stratum == "g=b" ? c["beta[e,strata(g)=b]"] : 0);
  if (family == "exponential") return [=](double) { return level; };
  const double shape = c["shape" + prefix + "]"];
  if (family == "gompertz") return [=](double t) { return level + shape * t; };
  return [=](double t) { return level + std::log(shape) + (shape - 1) * std::log(t); };
}

// Of an accelerated failure time family.
inline Curve accelerated_log_hazard(const std::string& family, double eta, double sigma) {
  return [=](double t) {
    const double z = (std::log(t) - eta) / sigma;
    if (family == "loglogistic") return -std::log((1 + std::exp(-z)) * sigma * t);
    return -z * z / 2 - std::log(std::sqrt(std::numbers::pi / 2) * sigma * t *
                                 std::erfc(z / std::numbers::sqrt2));
  };
}

}  // namespace tenon::test
