// Finds quantities by name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/random_effects.hpp"
#include "posterior/quantity.hpp"

namespace tenon {

// The fit or the model must outlive it. A model's serves to check quantities before fitting.
class Catalogue {
 public:
  explicit Catalogue(const Fit& fit);
  explicit Catalogue(const Model& model);

  // The parameters, the model file's [quantities], and then each of the expressions.
  std::vector<Quantity> reported(std::span<const std::string> expressions) const;
  // Variances and covariances.
  const std::vector<Quantity>& twins() const { return twins_; }
  // Every random effect of every level; without the model's data, only the clusters'.
  std::vector<Quantity> effects() const;
  // A name or an expression. The result is called by its text.
  Quantity parse(const std::string& text) const;

 private:
  Catalogue(const std::vector<Parameter>& parameters, const Structure* structure,
            const Model* model);

  Quantity resolve(std::string name, Expr expr) const;
  Quantity operand(const Expr& variable) const;
  std::vector<const Quantity*> entries() const;

  std::optional<RandomEffects> effects_;
  int free_count_ = 0;
  std::vector<Quantity> parameters_;
  std::vector<Quantity> twins_;
  std::vector<Quantity> named_;
};

}  // namespace tenon
