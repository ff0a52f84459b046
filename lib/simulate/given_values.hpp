// The values that a study gives a model's parameters, keyed as priors are.
#pragma once

#include <vector>

#include "model/structure.hpp"
#include "simulate/study.hpp"

namespace tenon {

class GivenValues {
 public:
  GivenValues() = default;
  // Refuses a key that names no parameter, and a value that its parameter cannot have. A list for
  // baskets is in the order of `baskets`, if the study has any.
  GivenValues(const Structure& structure, const TruthSpec& truth, const WeightedLevels& baskets);

  // Overwrites the values that are given.
  void apply(const Layout& layout, std::vector<double>& values) const;
  // Those given or fixed, and NaN for the rest. Refuses a gap that the data depend on.
  std::vector<double> alone(const Layout& layout) const;

 private:
  struct Entry {
    int parameter;
    double value;
    bool is_covariance;  // so that the correlation follows from the standard deviations
  };

  std::string key_;
  std::vector<Entry> entries_;
};

}  // namespace tenon
