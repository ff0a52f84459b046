#include "mcmc/mcmc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "mcmc/chain_run.hpp"
#include "mcmc/precision.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "numeric/stopwatch.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

// The sampler is exact whatever the Laplace fit, so a rough one serves.
constexpr double kLaplaceTolerance = 0.3;
constexpr double kInstalment = 0.04;  // seconds between chances to cancel
constexpr double kMaxStoredNumbers = 1e9;

// An estimate of the draws needed is noisy, so each round aims past it but cannot leap far.
constexpr double kOvershoot = 1.1;
constexpr double kLargestGrowth = 4;

// Per chain.
int room_for_draws(const Fit& fit) {
  double per_draw = static_cast<double>(fit.parameters.size()) + fit.model->parameter_map().size();
  if (fit.options.keep_effects)
    per_draw += static_cast<double>(fit.model->random_effects().count());
  return static_cast<int>(kMaxStoredNumbers / std::max(per_draw, 1.0) / fit.options.chains);
}

void require_room(const Fit& fit, int64_t draws) {
  if (draws <= room_for_draws(fit)) return;
  throw Error(Status::limit,
              fmt::format("{} of {} would pass the limit of {:.0e} stored numbers, which allows {} "
                          "a chain; ask for fewer",
                          count_of(fit.options.chains, "chain"), count_of(draws, "draw"),
                          kMaxStoredNumbers, room_for_draws(fit)));
}

// Room for the options' draws, which starts with those that the fit has.
std::shared_ptr<JointDraws> make_storage(const Fit& fit, const Recorder& shape) {
  const auto storage = [&](std::span<const double> variables, Draws JointDraws::*kind) {
    Draws draws(static_cast<int>(variables.size()), fit.options.chains, fit.options.draws);
    if (!fit.draws) return draws;
    const Draws& earlier = fit.draws().*kind;
    const size_t length = earlier.length();
    for (int v = 0; v < draws.variables(); ++v) {
      for (size_t chain = 0; chain < fit.chains.size(); ++chain) {
        std::copy_n(&earlier.of(v)[chain * length], length, &draws.of(v)[chain * draws.length()]);
      }
    }
    return draws;
  };
  return std::make_shared<JointDraws>(JointDraws{storage(shape.values(), &JointDraws::values),
                                                 storage(shape.point(), &JointDraws::points),
                                                 storage(shape.effects(), &JointDraws::effects)});
}

// Starts or resumes the chains, and runs each until it has the options' number of draws.
void sample(const Approximation& approximation, Fit& fit, const Progress& progress) {
  const int chains = fit.options.chains;
  const int threads = resolve_threads(fit.options.threads);
  fit.chains.resize(chains);
  // A lone chain shares its subjects among the threads instead.
  std::deque<ChainRun> runs;
  for (int k = 0; k < chains; ++k) {
    runs.emplace_back(approximation, fit.options, fit.chains[k], k, chains == 1 ? threads : 1);
  }
  const std::shared_ptr<JointDraws> draws = make_storage(fit, runs.front().recorder());

  const auto iterations_left = [&] {
    double left = 0;
    for (const ChainRun& run : runs) left += run.iterations_left();
    return left;
  };
  const double total = iterations_left();
  const double instalment = kInstalment * std::min(1.0, double(threads) / chains);
  while (iterations_left() > 0) {
    progress.report("sampling", 1 - iterations_left() / total);
    parallel_for(chains, threads, [&](int k, int) { runs[k].advance(instalment, *draws); });
  }
  for (ChainRun& run : runs) run.save_state();
  fit.draws = [draws]() -> const JointDraws& { return *draws; };
}

void sample_to_goal(Fit& fit, const Progress& progress) {
  FitOptions& options = fit.options;
  const auto approximation =
      approximate(fit.model, kLaplaceTolerance, resolve_threads(options.threads), progress);
  const double cap = std::min(options.until.max_draws, room_for_draws(fit));
  while (true) {
    sample(*approximation, fit, progress);
    const Shortfall missing = shortfall(fit);
    if (missing.factor <= 1) return;
    if (options.draws >= cap) {
      fit.warnings.push_back(
          fmt::format("Sampling stopped at the cap, with {} a chain, short of its goal: {}.",
                      count_of(options.draws, "draw"), missing.worst));
      return;
    }
    const double growth = std::min(kOvershoot * missing.factor, kLargestGrowth);
    options.draws = static_cast<int>(std::min(cap, std::ceil(growth * options.draws)));
  }
}

void require_resumable(const Fit& fit) {
  const auto refuse = [](const char* why) {
    throw Error(Status::invalid_argument, fmt::format("this fit cannot be extended: {}", why));
  };
  if (fit.is_from_elsewhere()) refuse("it comes from another sampler");
  if (fit.chains.empty()) refuse("it has no chains; fit by MCMC, or lower INLA's tolerance");
  if (!fit.model || fit.chains.front().state.position.empty()) {
    refuse("it does not have its data; save it with keep_data");
  }
}

}  // namespace

Fit fit_mcmc(const std::shared_ptr<const Model>& model, const FitOptions& options,
             const Progress& progress) {
  Fit fit = start_fit(model, options);
  fit.options.method = Method::mcmc;
  fit.options.keep_effects |= watches_effects(*model, options.until);
  require_room(fit, options.draws);
  sample_to_goal(fit, progress);
  return fit;
}

Fit extend_mcmc(const Fit& fit, int draws, const Precision& until, int threads,
                const Progress& progress) {
  const Stopwatch stopwatch;
  require_resumable(fit);
  if (draws < 0 || (draws == 0 && !until.is_set())) {
    throw Error(Status::invalid_argument,
                "to extend a fit, ask for more draws, or for an ESS or an MCSE");
  }
  if (watches_effects(*fit.model, until) && !fit.options.keep_effects) {
    throw Error(Status::invalid_argument,
                "this fit did not keep the subjects' random effects, so no goal can watch them");
  }
  require_room(fit, int64_t{fit.options.draws} + draws);
  Fit longer = fit;
  longer.options.draws += draws;
  longer.options.until = until;
  longer.options.threads = threads;
  longer.warnings.clear();
  sample_to_goal(longer, progress);
  longer.seconds += stopwatch.seconds();
  return longer;
}

}  // namespace tenon
