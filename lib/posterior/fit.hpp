// A posterior, from either engine.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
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

// With its step size, the fit's options and the model, all that a chain's future depends on.
struct SamplerState {
  std::vector<double> position;  // whitened, in whole packs; empty if the chain cannot go on
  int metric_size = 0;
  std::vector<double> metric;
  // The words that its two random streams have used.
  uint64_t sampler_words = 0;
  uint64_t recorder_words = 0;
};

// What the sampler did in one chain, per draw after warm-up. A series that another sampler did not
// write is empty.
struct ChainRecord {
  double step_size = 0;
  std::vector<int> tree_depth;
  std::vector<int> gradients;
  std::vector<bool> divergent;
  std::vector<double> energy;
  std::vector<double> accept;
  SamplerState state;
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

// A row of another program's table of summaries. What it leaves out is NaN.
struct GivenSummary {
  double mean, sd, mcse_mean, ess_bulk, ess_tail, rhat;
  std::vector<std::pair<double, double>> quantiles{};  // probability and value
};

// Where a posterior that was not fitted here came from.
struct Elsewhere {
  std::vector<std::string> files;
  std::vector<GivenSummary> summaries;  // one per parameter, where there are no draws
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

  std::vector<ChainRecord> chains;  // empty unless a sampler left a record
  Elsewhere elsewhere;
  IntegrationRecord integration;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // on what was read, and what was left out
  double seconds = 0;

  bool is_from_elsewhere() const { return !elsewhere.files.empty(); }
  // If not, it is bare summaries, and draws() throws.
  bool has_draws() const { return elsewhere.summaries.empty(); }
};

// "inla", "mcmc" or "external".
inline std::string kind_of(const Fit& fit) {
  return fit.is_from_elsewhere() ? "external" : method_name(fit.options.method);
}

// With no results yet.
Fit start_fit(const std::shared_ptr<const Model>& model, const FitOptions& options);

}  // namespace tenon
