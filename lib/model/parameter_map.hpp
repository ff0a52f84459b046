// From the engines' unconstrained coordinates to what the likelihood reads, with the log prior.
//
// A *point* is (x, u). x holds one unconstrained, centred and scaled number per free parameter, so
// that the posterior has a spread of about one or less. u holds the *shared effects*, unscaled:
// those of every grouping factor but the subjects', and the steps of random walks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/covariance.hpp"
#include "model/layout.hpp"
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
  explicit ParameterMap(Layout layout);

  int free_count() const { return layout_.free_count; }  // of x
  int shared_count() const { return shared_count_; }     // of u
  int size() const { return free_count() + shared_count(); }
  int coefficient_count() const { return layout_.coefficient_count; }

  // Of size zero if subjects have no effects.
  const Covariance& subject_covariance() const { return subject_covariance_; }
  const std::vector<SharedFactor>& shared_factors() const { return shared_factors_; }
  const std::optional<BasketPrior>& basket_prior() const { return layout_.baskets; }

  // A reasonable start: the user's [initial] values, and rough estimates from the data elsewhere.
  const std::vector<double>& initial_point() const { return initial_point_; }

  Natural make_natural() const;
  // Returns the normalised log prior density of the point: Jacobians and u's Gaussians included.
  double forward(std::span<const double> point, Natural& natural) const;
  // Adds to `gradient` that of log prior + f, given f's gradient in `adjoint`, which it may
  // overwrite. The precision's adjoint is symmetric: df = sum over all i, j of adjoint * dP.
  void backward(std::span<const double> point, Natural& natural, Natural& adjoint,
                std::span<double> gradient) const;

  // Everything that a fit reports, fixed parameters included, but for single random effects and
  // variance-scale twins.
  const std::vector<Parameter>& parameters() const { return layout_.parameters; }
  // Their values, after forward(). Those of baskets are left for the engines to fill.
  void report(std::span<const double> point, const Natural& natural,
              std::span<double> values) const;

 private:
  Layout layout_;
  Covariance subject_covariance_;
  std::vector<SharedFactor> shared_factors_;
  std::vector<double> initial_point_;
  int shared_count_ = 0;
  double log_constant_ = 0;
  // Where the parts of Natural::scratch start, after the steps' own.
  int subject_scratch_ = 0;
  std::vector<int> factor_scratch_;
  int scratch_size_ = 0;
};

}  // namespace tenon
