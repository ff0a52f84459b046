// The prior of one number.
#pragma once

#include <string>

namespace tenon {

// A distribution with its arguments in the order that a model file gives them.
struct Density {
  enum class Kind {
    normal,
    student,
    half_normal,
    half_student,
    exponential,
    gamma,
    inv_gamma,
    lognormal,
    pc,
  };
  Kind kind = Kind::normal;
  double a = 0;
  double b = 1;
  double c = 0;

  static Density normal(double mean, double sd) { return {Kind::normal, mean, sd}; }
  static Density half_student(double df, double scale) { return {Kind::half_student, df, scale}; }
  static Density gamma(double shape, double rate) { return {Kind::gamma, shape, rate}; }
  static Density inv_gamma(double shape, double scale) { return {Kind::inv_gamma, shape, scale}; }
  static Density lognormal(double mean, double sd) { return {Kind::lognormal, mean, sd}; }
  static Density pc(double u, double p) { return {Kind::pc, u, p}; }

  // Whether all its mass is above zero.
  bool positive() const { return kind != Kind::normal && kind != Kind::student; }
  // P(X > x).
  double survival(double x) const;
  // The x with P(X > x) = p.
  double upper_quantile(double p) const;
  // What normalises its LogKernel, on its own support or truncated to positive numbers.
  double log_constant(bool truncated) const;
  // As a model file would give it, to four digits.
  std::string text() const;
};

}  // namespace tenon
