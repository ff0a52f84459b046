#include "mcmc/chain_run.hpp"

#include "numeric/error.hpp"
#include "numeric/stopwatch.hpp"

namespace tenon {

ChainRun::ChainRun(const Approximation& approximation, const FitOptions& options,
                   ChainRecord& record, int number, int threads)
    : options_(options),
      record_(record),
      number_(number),
      iteration_(is_resumed() ? options.warmup + static_cast<int>(record.energy.size()) : 0),
      target_(approximation, threads),
      recorder_(approximation, options.keep_effects,
                Random(options.seed, 2 * number_ + 1, record.state.recorder_words)),
      chain_(make_chain()) {}

Chain ChainRun::make_chain() {
  const SamplerState& state = record_.state;
  const ChainSettings settings{options_.target_accept, options_.max_depth};
  Random random(options_.seed, 2 * number_, state.sampler_words);
  if (!is_resumed()) {
    const std::vector<Pack> start = target_.overdispersed_start(random);
    return {target_, start, random, settings};
  }
  const auto side = static_cast<size_t>(state.metric_size);
  if (side > state.position.size() ||
      (state.metric.size() != side && state.metric.size() != side * side)) {
    throw Error(Status::mismatch, "the chain's state is damaged; fit the model again");
  }
  std::vector<Pack> whitened(packs_for(state.position.size()));
  for (size_t k = 0; k < state.position.size(); ++k) {
    whitened[k / kLanes].lane[k % kLanes] = state.position[k];
  }
  const Metric metric(state.metric_size, state.metric);
  return {target_, ChainState{whitened, metric, record_.step_size, random}, settings};
}

void ChainRun::save_state() {
  const ChainState state = chain_.state();
  record_.step_size = state.step_size;
  record_.state = {{},
                   state.metric.size(),
                   state.metric.factor(),
                   state.random.position(),
                   recorder_.random().position()};
  std::vector<double>& position = record_.state.position;
  for (const Pack& pack : state.whitened) {
    position.insert(position.end(), pack.lane, pack.lane + kLanes);
  }
}

void ChainRun::advance(double seconds, JointDraws& draws) {
  const Stopwatch stopwatch;
  for (; iterations_left() > 0 && stopwatch.seconds() < seconds; ++iteration_) {
    if (iteration_ < options_.warmup) {
      chain_.warm_up(iteration_, options_.warmup);
    } else {
      keep(chain_.step(), draws);
    }
  }
}

void ChainRun::keep(const Transition& transition, JointDraws& draws) {
  record_.tree_depth.push_back(transition.tree_depth);
  record_.gradients.push_back(transition.gradients);
  record_.divergent.push_back(transition.divergent);
  record_.energy.push_back(transition.energy);
  record_.accept.push_back(transition.accept);
  recorder_.record(target_.shared_position(chain_.position()),
                   target_.subject_z(chain_.position()));
  const size_t draw = number_ * options_.draws + (iteration_ - options_.warmup);
  draws.values.set(draw, recorder_.values());
  draws.points.set(draw, recorder_.point());
  draws.effects.set(draw, recorder_.effects());
}

}  // namespace tenon
