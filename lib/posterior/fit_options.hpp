// The settings of a fit.
#pragma once

#include <cstdint>

namespace tenon {

enum class Method { inla, mcmc };

inline const char* method_name(Method method) { return method == Method::inla ? "inla" : "mcmc"; }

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
};

}  // namespace tenon
