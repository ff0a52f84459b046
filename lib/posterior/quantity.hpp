// A number whose posterior a fit can give: a parameter, its twin, a random effect or an expression.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posterior/distribution.hpp"
#include "posterior/fit.hpp"
#include "spec/expression.hpp"

namespace tenon {

// A variable of JointDraws.
struct Stored {
  enum class Kind { parameter, point, subject_effect };
  Kind kind;
  int index;

  bool operator==(const Stored&) const = default;
};

// Refuses subject effects that the fit did not keep.
std::span<const double> stored_draws(const Fit& fit, Stored stored);

class Quantity {
 public:
  // Twins are products of parameters, and anything else that has a name is a product of one.
  Quantity(std::string name, std::vector<Stored> factors);
  // Each variable of the expression is the operand of that name.
  Quantity(std::string name, Expr expr, std::vector<Quantity> operands);

  const std::string& name() const { return name_; }
  Quantity renamed(std::string name) const;
  const std::vector<Stored>& inputs() const { return inputs_; }  // distinct

  // Whether it is one stored variable, unchanged.
  bool is_plain() const { return factors_.size() == 1; }
  // Whether fixed() priors settle its value.
  bool is_fixed(const Fit& fit) const;
  // Whether it is a 0/1 parameter, whose draws hold its conditional probability.
  bool is_indicator(const Fit& fit) const;

  // One value per joint draw.
  std::vector<double> draws(const Fit& fit) const;
  // Exact where it is a monotone or a 0/1 function of one parameter that has a marginal; otherwise
  // that of its draws. The fit must outlive the result.
  std::unique_ptr<Distribution> distribution(const Fit& fit) const;

 private:
  using Values = std::function<std::vector<double>(Stored)>;

  std::vector<double> evaluate(size_t count, const Values& values) const;
  std::unique_ptr<Distribution> transformed_marginal(const Fit& fit) const;
  Support support(const Fit& fit, std::span<const double> draws) const;

  std::string name_;
  std::vector<Stored> factors_;
  std::optional<Expr> expr_;
  std::vector<Quantity> operands_;
  std::vector<Stored> inputs_;
};

}  // namespace tenon
