// A model's parameters and priors as plain data: all that a ParameterMap is made from.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/covariance.hpp"
#include "model/parameter.hpp"
#include "model/prior/kernel.hpp"

namespace tenon {

// The EXNEX prior. Baskets are the subjects, with one effect each: it is N(coefficient[mean],
// subject covariance) with probability `exchangeable`, and otherwise N(own_location(), own_sd^2).
struct BasketPrior {
  struct Basket {
    double exchangeable;
    double own_mean;
    double own_sd;
    int effect_parameter;     // theta, in ParameterMap::parameters()
    int indicator_parameter;  // ex
    bool centred = false;     // whether own_mean is of the effect plus the centring's sum
  };
  struct Term {
    int coefficient;
    double weight;
  };

  int mean;
  std::vector<Basket> baskets;
  std::vector<Term> centring{};  // moves an effect to the means of the covariates

  double own_location(const Basket& basket, std::span<const double> coefficients) const {
    double location = basket.own_mean;
    if (!basket.centred) return location;
    for (const Term& term : centring) location -= term.weight * coefficients[term.coefficient];
    return location;
  }
};

// Computes one value from earlier ones and from at most one entry of the point. With
//   raw = offset + scale * point[coordinate]   and   base = sum of weight * value over the terms,
// a sequence of steps is a triangular change of variables.
struct Step {
  enum class Kind {
    linear,    // base + raw
    positive,  // exp(raw)
    logged,    // exp(raw), whose coefficient is raw
    above,     // base + exp(raw)
    below,     // limit - exp(raw)
    between,   // base + (limit - base) / (1 + exp(-raw))
  };
  struct Term {
    int value;
    double weight;
  };

  Kind kind = Kind::linear;
  int value = 0;        // the one computed; the coefficients come first
  int coordinate = -1;  // or none
  double offset = 0;
  double scale = 1;
  double limit = 0;
  std::vector<Term> terms{};
  Kernel prior{};
  int prior_shift = -1;  // a value that is added to this one to give the prior's argument
  int parameter = -1;    // where it is reported
};

struct Layout {
  // Shared effects, in u's order: random walks, then grouping factors.
  struct Factor {
    int levels;
    CovarianceLayout covariance;
    bool walk;
  };
  struct Constant {
    int parameter;
    double value;
  };

  int free_count = 0;  // x starts at zero
  int coefficient_count = 0;
  std::vector<Step> steps;  // one per value
  CovarianceLayout subject;
  std::vector<Factor> factors;
  std::vector<double> initial_steps;  // of the random walks
  std::optional<BasketPrior> baskets;
  double log_constant = 0;  // normalises the prior of x

  std::vector<Parameter> parameters;
  std::vector<Constant> fixed;  // reported as typed, free of rounding
};

}  // namespace tenon
