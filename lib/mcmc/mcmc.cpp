#include "mcmc/mcmc.hpp"

#include <algorithm>
#include <deque>

#include "laplace/recorder.hpp"
#include "mcmc/chain.hpp"
#include "mcmc/posterior_target.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "numeric/stopwatch.hpp"

namespace tenon {
namespace {

// The sampler is exact whatever the Laplace fit, so a rough one serves.
constexpr double kLaplaceTolerance = 0.3;

// One chain from its start to its last draw, in instalments.
class ChainRun {
 public:
  ChainRun(const Approximation& approximation, const FitOptions& options, int number, int threads)
      : options_(options),
        number_(number),
        target_(approximation, threads),
        recorder_(approximation, options.keep_effects, Random(options.seed, 2 * number + 1)),
        chain_(start(Random(options.seed, 2 * uint64_t(number)))) {}

  const Recorder& recorder() const { return recorder_; }
  int iterations() const { return iteration_; }
  ChainRecord take_record() {
    record_.step_size = chain_.step_size();
    return std::move(record_);
  }

  void advance(double seconds, JointDraws& draws) {
    const Stopwatch stopwatch;
    while (iteration_ < options_.warmup + options_.draws && stopwatch.seconds() < seconds) {
      if (iteration_ < options_.warmup) {
        chain_.warm_up(iteration_, options_.warmup);
      } else {
        keep(chain_.step(), draws);
      }
      ++iteration_;
    }
  }

 private:
  Chain start(Random random) {
    const std::vector<Pack> position = target_.overdispersed_start(random);
    return {target_, position, random, {options_.target_accept, options_.max_depth}};
  }

  void keep(const Transition& transition, JointDraws& draws) {
    record_.tree_depth.push_back(transition.tree_depth);
    record_.gradients.push_back(transition.gradients);
    record_.divergent.push_back(transition.divergent);
    record_.energy.push_back(transition.energy);
    record_.accept.push_back(transition.accept);
    recorder_.record(target_.shared_position(chain_.position()),
                     target_.subject_z(chain_.position()));
    const size_t draw = size_t(number_) * options_.draws + (iteration_ - options_.warmup);
    draws.values.set(draw, recorder_.values());
    draws.points.set(draw, recorder_.point());
    draws.effects.set(draw, recorder_.effects());
  }

  const FitOptions& options_;
  int number_;
  PosteriorTarget target_;
  Recorder recorder_;
  Chain chain_;
  ChainRecord record_;
  int iteration_ = 0;
};

}  // namespace

Fit fit_mcmc(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress) {
  constexpr double kInstalment = 0.04;  // seconds between chances to cancel
  const int threads = resolve_threads(options.threads);
  Fit fit = start_fit(model, options);
  const auto approximation = approximate(model, kLaplaceTolerance, threads, progress);

  // A lone chain shares its subjects among the threads instead.
  std::deque<ChainRun> runs;
  for (int chain = 0; chain < options.chains; ++chain) {
    runs.emplace_back(*approximation, options, chain, options.chains == 1 ? threads : 1);
  }
  const auto storage = [&](std::span<const double> variables) {
    return Draws(static_cast<int>(variables.size()), options.chains, options.draws);
  };
  const Recorder& shape = runs.front().recorder();
  const auto draws = std::make_shared<JointDraws>(
      JointDraws{storage(shape.values()), storage(shape.point()), storage(shape.effects())});

  const double total = double(options.chains) * (options.warmup + options.draws);
  const double instalment = kInstalment * std::min(1.0, double(threads) / options.chains);
  for (double done = 0; done < total;) {
    progress.report("sampling", done / total);
    parallel_for(options.chains, threads,
                 [&](int chain, int) { runs[chain].advance(instalment, *draws); });
    done = 0;
    for (const ChainRun& run : runs) done += run.iterations();
  }

  for (ChainRun& run : runs) fit.chains.push_back(run.take_record());
  fit.draws = [draws]() -> const JointDraws& { return *draws; };
  return fit;
}

}  // namespace tenon
