// A quantity that is read from thousands of fits of one model file.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "posterior/distribution.hpp"
#include "posterior/quantity.hpp"
#include "simulate/design/trial_design.hpp"

namespace tenon {

// A monotone function of one parameter, or a comparison of one with a number, is read straight from
// the parameter's marginal. Anything else goes through Quantity.
class Measure {
 public:
  // Refuses a quantity that the fit's model does not have. The fit need have no results.
  Measure(const QuantityText& quantity, const Fit& like);

  // Whether its values are 0 and 1.
  bool is_condition() const { return is_condition_; }

  double mean(const Fit& fit) const;
  std::unique_ptr<Distribution> distribution(const Fit& fit) const;

  // At values of the parameters of `like`; NaN if it needs one that is NaN.
  double value_at(std::span<const double> values) const;
  // Whether a condition is true, or false, there by more than rounding: a boundary is neither.
  bool is_clearly(bool answer, std::span<const double> values) const;

 private:
  struct Shortcut {
    std::string parameter;
    ScalarFunction function;
    std::optional<double> limit{};  // of a comparison
    bool above = true;
  };

  std::unique_ptr<Distribution> from_marginal(const Fit& fit) const;
  std::vector<double> around(std::span<const double> values, double nudge) const;

  std::string text_;
  Quantity quantity_;
  std::vector<int> continuous_inputs_;
  bool is_condition_ = false;
  std::optional<Shortcut> shortcut_;
};

}  // namespace tenon
