// An expression over covariates whose calls of distributions draw one number per subject, as in
// "normal(70 + 10 * (sex == 'm'), 8)".
#pragma once

#include <string>
#include <vector>

#include "spec/expression.hpp"
#include "table/frame.hpp"

namespace tenon {

class Random;

class RandomFormula {
 public:
  explicit RandomFormula(Expr expr);

  // The covariates that it reads.
  const std::vector<std::string>& inputs() const { return inputs_; }
  // One value per row of the frame. It may be infinite, but is never NaN.
  std::vector<double> draw(const Frame& covariates, Random& random) const;
  Error error(std::string_view message) const { return rest_.error(message); }

 private:
  void take_out_draws(Expr& expr);

  std::vector<std::string> inputs_;
  // Calls of distributions, innermost first. A variable stands where each one was.
  std::vector<Expr> draws_;
  Expr rest_;
};

}  // namespace tenon
