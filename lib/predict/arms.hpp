// Whom a population's prediction is for, and what is set for all of them in each arm.
#pragma once

#include <string>
#include <vector>

#include "model/data/new_data.hpp"
#include "posterior/fit.hpp"
#include "predict/settings.hpp"

namespace tenon {

struct Arms {
  std::string by;                   // or empty
  std::vector<std::string> levels;  // one, "all", without `by`
  NewDataRequest common;
  std::string note;  // on whom the averages are over

  NewDataRequest request(size_t arm) const;
};

Arms choose_arms(const Fit& fit, const PredictionSettings& settings);

}  // namespace tenon
