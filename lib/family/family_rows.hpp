// What a family is given to write a sheet with, and the pieces that several families share.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "family/expression.hpp"
#include "family/family.hpp"

namespace tenon {

// The tail of a count that is censored at y is Y >= k or its complement; this is k.
inline double first_above(double y, Censoring side) { return side == Censoring::below ? y + 1 : y; }

struct FamilyRows {
  Link link;
  Expression eta;
  std::span<const int> coefficients;  // of the own parameters, but for a sigma with a predictor
  std::optional<Expression> log_sigma{};
  // Per row. Categories are numbered from 0. There is no y where only the mean is asked for.
  std::vector<double> y{};
  std::vector<double> trials{};
  std::vector<double> free_terms{};  // the part of the log density that has no parameters

  Sheet& sheet() const { return *eta.sheet; }

  // A column of own parameter k: the logarithm of a positive one.
  Expression own(int k) const {
    if (log_sigma && k == 0) return *log_sigma;
    return coefficient(sheet(), coefficients[log_sigma ? k - 1 : k]);
  }

  // A column of f(y, trials).
  template <class Function>
  Expression data(Function f) const {
    std::vector<double> values(y.size());
    for (size_t row = 0; row < y.size(); ++row) values[row] = f(y[row], trials[row]);
    return constant(sheet(), std::move(values));
  }
  Expression response() const { return constant(sheet(), y); }
  Expression log_response() const;  // 0 for a count of 0
  Expression failures() const;
  Expression log_first_above(Censoring side) const;

  template <class Function>
  void add_free_term(Function f) {
    for (size_t row = 0; row < y.size(); ++row) free_terms[row] += f(y[row], trials[row]);
  }
};

// The log density of a Poisson count at the mean that equals it: y log y - y - log y!.
double saturated_poisson(double y);
// The largest value of y log p + (trials - y) log(1 - p).
double saturated_binomial_kernel(double y, double trials);
// That plus the log of the binomial coefficient, without their cancellation.
double saturated_binomial(double y, double trials);

RoughScale mean_and_sd(std::span<const double> values);
// The link of the responses' total over that of the trials, kept off the ends of its range.
RoughScale link_of_mean(const Sample& sample);

OwnParameter sigma_parameter(RoughScale eta);
// A shape or a precision. Its prior is log-normal and spans several orders of magnitude.
OwnParameter concentration_parameter(const char* name, double typical_log);

}  // namespace tenon
