// Summaries of a fit's data, beside the same summaries of data drawn from its posterior.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "numeric/progress.hpp"
#include "posterior/fit.hpp"
#include "simulate/discrepancies.hpp"

namespace tenon {

struct ReplicationOptions {
  int replicates = 200;
  uint64_t seed = 1;
  int threads = 0;
};

struct PredictiveCheck {
  struct Outcome {
    std::string name;
    std::string axis;  // what its values are
    bool is_event;
    Discrepancies measures;
    std::vector<double> observed;  // per measure
    Draws replicated;              // a variable per measure
  };

  std::vector<Outcome> outcomes;
  int replicates = 0;  // no more than the fit has draws
  std::vector<std::string> warnings;
};

// Each replicate has one posterior draw, random effects included, and the data's own visits.
PredictiveCheck check_predictions(const Fit& fit, const ReplicationOptions& options,
                                  const Progress& progress);

}  // namespace tenon
