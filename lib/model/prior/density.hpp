// The prior of one number.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/prior/kernel.hpp"

namespace tenon {

class Random;
struct DefaultPrior;
struct PriorSpec;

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
  struct Bulk {
    double centre;
    double spread;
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

  // Empty for lkj, inv_wishart, bernoulli and fixed.
  static std::optional<Density> from(const PriorSpec& prior);
  static Density from(const DefaultPrior& prior);
  // One whose kernel() this is, before any truncation.
  static Density from(const Kernel& kernel);

  // Moves a normal or a student, and widens it as adding independent noise would.
  void move(double by, double noise_sd = 0);
  // Whether all its mass is above zero.
  bool positive() const { return kind != Kind::normal && kind != Kind::student; }
  Kernel kernel() const;
  // What normalises the kernel, on its own support or truncated to positive numbers.
  double log_constant(bool truncated) const;
  // Roughly where it lies. If it is truncated or positive, the spread is that of the log.
  Bulk bulk(bool truncated) const;
  // As a model file would give it, to four digits.
  std::string text() const;

  bool operator==(const Density&) const = default;
};

// The log probability that independent draws from `densities` increase from `lower` to `upper`.
double log_probability_of_order(std::span<const Density> densities, double lower, double upper);
// Independent draws, given that they do.
std::vector<double> draw_in_order(std::span<const Density> densities, double lower, double upper,
                                  Random& random);

}  // namespace tenon
