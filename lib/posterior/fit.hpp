// A posterior, from either engine.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/parameter.hpp"
#include "posterior/draws.hpp"
#include "posterior/fit_options.hpp"
#include "posterior/marginal.hpp"

namespace tenon {

class Model;
struct Structure;

// Equally weighted draws from the joint posterior.
struct JointDraws {
  // One variable per Fit::parameters. An indicator holds its conditional probability.
  Draws values;
  // The ParameterMap's point (x, u) at each draw.
  Draws points;
  // Effect k of subject i is variable i * effects + k. Empty unless they were asked for.
  Draws effects;
};

// What the sampler did in one chain, per draw after warm-up.
struct ChainRecord {
  double step_size = 0;
  std::vector<int> tree_depth;
  std::vector<int> gradients;
  std::vector<bool> divergent;
  std::vector<double> energy;
  std::vector<double> accept;
};

// What INLA did, and its own estimate of its error.
struct IntegrationRecord {
  int optimiser_steps = 0;
  int subject_nodes = 0;  // of the quadrature over a subject's effects
  int points = 0;         // over the outer vector
  double effective_points = 0;
  double log_marginal_likelihood = 0;
  std::vector<double> error;  // per parameter, in posterior standard deviations
};

struct Fit {
  FitOptions options;
  std::shared_ptr<const Structure> structure;  // null for draws from elsewhere
  std::shared_ptr<const Model> model;          // null where the data are not at hand
  std::vector<Parameter> parameters;

  // One per parameter, or empty where the draws are all that there is.
  std::vector<Marginal> marginals;
  // May be called from many threads; an approximation samples itself on the first call.
  std::function<const JointDraws&()> draws;

  std::vector<ChainRecord> chains;  // empty unless the draws are Markov chains run here
  IntegrationRecord integration;
  std::vector<std::string> warnings;
  double seconds = 0;
};

// With no results yet.
Fit start_fit(const std::shared_ptr<const Model>& model, const FitOptions& options);

}  // namespace tenon
