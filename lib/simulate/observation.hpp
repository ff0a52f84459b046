// Writes what has been seen of simulated outcomes into the model's tables.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "simulate/outcome_draws.hpp"

namespace tenon {

struct Observed {
  std::vector<Frame> tables;  // see data_table.hpp
  std::vector<std::string> warnings;
};

// `followed` has, per person, the time up to which it has been followed, or a negative number.
Observed observe_outcomes(const Spec& spec, const ResponsePlan& plan, const Roster& roster,
                          std::span<const OutcomeDraw> draws, std::span<const double> followed);

}  // namespace tenon
