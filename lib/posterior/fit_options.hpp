// The settings of a fit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tenon {

enum class Method { inla, mcmc };

inline const char* method_name(Method method) { return method == Method::inla ? "inla" : "mcmc"; }

// MCMC goes on past its `draws` until every watched quantity meets both goals. Zero sets no goal.
struct Precision {
  double ess = 0;                         // the least bulk and tail ESS
  double mcse = 0;                        // the largest MCSE of a mean, in the quantity's own units
  std::vector<std::string> quantities{};  // to watch; none for the parameters and [quantities]
  int max_draws = 100'000;                // per chain

  bool is_set() const { return ess > 0 || mcse > 0; }
};

struct FitOptions {
  Method method = Method::inla;
  int threads = 0;  // 0: one per processor. Never changes a result.

  // INLA aims for errors below this many posterior standard deviations.
  double tolerance = 0.03;

  int chains = 4;
  int draws = 1000;  // per chain, after warm-up
  int warmup = 200;
  uint64_t seed = 1;
  double target_accept = 0.8;
  int max_depth = 10;
  bool keep_effects = false;  // the subjects' effects at every draw
  Precision until{};
};

}  // namespace tenon
