// What many replicates say of an engine, and whether that is good enough.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "replicate.hpp"

namespace tenon {

inline constexpr int kFullDataSets = 500;

struct ParameterTally {
  std::string name;
  double coverage;   // NaN for an indicator
  double rank_p;     // the smallest of its tests, after Bonferroni over all of the model's
  double narrowing;  // the mean posterior sd over the prior's; 1 if the data say nothing
};

struct EngineTally {
  EngineTally(std::span<const Parameter> model, std::span<const Replicate> replicates,
              Attempt Replicate::*engine);

  // Empty if the engine is calibrated.
  std::vector<std::string> failures() const;

  int fitted = 0;
  int warned = 0;
  int refused = 0;
  int broken = 0;
  double seconds = 0;

  std::vector<ParameterTally> parameters;
  double rank_p = 1;
  double least_coverage = 1;
  double mean_coverage = 0;
  double most_coverage = 0;
};

// Says which parameter's means are over half a posterior sd apart; empty if none are.
std::string disagreement(std::span<const Parameter> model, const Replicate& replicate);

}  // namespace tenon
