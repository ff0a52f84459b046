// One of a fit's chains: what it records, and how it is put away and taken up again.
#pragma once

#include "laplace/recorder.hpp"
#include "mcmc/chain.hpp"
#include "mcmc/posterior_target.hpp"
#include "posterior/fit.hpp"

namespace tenon {

class ChainRun {
 public:
  // An empty record starts the chain, and any other resumes it. All three must outlive the run.
  ChainRun(const Approximation& approximation, const FitOptions& options, ChainRecord& record,
           int number, int threads);

  const Recorder& recorder() const { return recorder_; }
  // Warm-up included.
  int iterations_left() const { return options_.warmup + options_.draws - iteration_; }

  // Runs for about this long, or to the last draw.
  void advance(double seconds, JointDraws& draws);
  // Leaves in the record what a later run needs.
  void save_state();

 private:
  bool is_resumed() const { return !record_.state.position.empty(); }
  Chain make_chain();
  void keep(const Transition& transition, JointDraws& draws);

  const FitOptions& options_;
  ChainRecord& record_;
  uint64_t number_;
  int iteration_;
  PosteriorTarget target_;
  Recorder recorder_;
  Chain chain_;
};

}  // namespace tenon
