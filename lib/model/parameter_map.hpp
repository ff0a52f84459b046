// From the engines' unconstrained coordinates to what the likelihood reads, with the log prior.
//
// A *point* is (x, u). x holds one unconstrained, centred and scaled number per free parameter, so
// that the posterior has a spread of about one or less. u holds the *shared effects*, unscaled:
// those of every grouping factor but the subjects', and the steps of random walks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/covariance.hpp"
#include "model/parameter.hpp"

namespace tenon {

// Shared effects that are independent N(0, covariance) from level to level. Effect k of level j is
// u[offset + j * covariance.size() + k].
struct SharedFactor {
  int offset;
  int levels;
  Covariance covariance;
  bool feeds_coefficients;  // a random walk, which no Design::cluster reads
};

// The EXNEX prior. Baskets are the subjects, with one effect each: it is N(coefficient[mean],
// subject covariance) with probability `exchangeable`, and otherwise N(own_mean, own_sd^2).
struct BasketPrior {
  struct Basket {
    double exchangeable;
    double own_mean;
    double own_sd;
    int effect_parameter;     // theta, in ParameterMap::parameters()
    int indicator_parameter;  // ex
  };
  int mean;
  std::vector<Basket> baskets;
};

// What the likelihood reads, or the gradient of a function with respect to it.
struct Natural {
  std::vector<double> coefficients;
  std::vector<double> precision;  // of a subject's effects: full, symmetric, size() squared
  double log_det_precision = 0;
  std::vector<double> scratch;  // ParameterMap's own, kept from forward() for backward()
};

// Immutable. Once a Natural has been sized by make_natural(), no method that takes it allocates.
class ParameterMap {
 public:
  int free_count() const;    // of x
  int shared_count() const;  // of u
  int size() const { return free_count() + shared_count(); }
  int coefficient_count() const;

  const Covariance& subject_covariance() const;  // of size zero if subjects have no effects
  const std::vector<SharedFactor>& shared_factors() const;
  const std::optional<BasketPrior>& basket_prior() const;

  // A reasonable start: the user's [initial] values, and rough estimates from the data elsewhere.
  const std::vector<double>& initial_point() const;

  Natural make_natural() const;
  // Returns the normalised log prior density of the point: Jacobians and u's Gaussians included.
  double forward(std::span<const double> point, Natural& natural) const;
  // Adds to `gradient` that of log prior + f, given f's gradient in `adjoint`, which it may
  // overwrite. The precision's adjoint is symmetric: df = sum over all i, j of adjoint * dP.
  void backward(std::span<const double> point, Natural& natural, Natural& adjoint,
                std::span<double> gradient) const;

  // Everything that a fit reports, fixed parameters included, but for single random effects and
  // variance-scale twins.
  const std::vector<Parameter>& parameters() const;
  // Their values, after forward(). Those of baskets are left for the engines to fill.
  void report(std::span<const double> point, const Natural& natural,
              std::span<double> values) const;
};

}  // namespace tenon
