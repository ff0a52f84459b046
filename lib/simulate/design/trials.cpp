#include "simulate/design/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "numeric/parallel.hpp"
#include "numeric/random.hpp"
#include "numeric/wording.hpp"
#include "posterior/chain_warnings.hpp"
#include "simulate/data_table.hpp"
#include "simulate/design/enrolment.hpp"
#include "simulate/design/trial_plan.hpp"

namespace tenon {
namespace {

using At = RecordLayout;

// One simulated study under one analysis, from look to look.
class TrialCourse {
 public:
  TrialCourse(const TrialPlan& plan, int scenario, int analysis, const Simulation& simulation,
              uint64_t sampler_seed, std::span<double> row)
      : design_(plan.design()),
        layout_(plan.layout()),
        simulator_(plan.simulator(scenario)),
        analysis_(plan.analysis(analysis)),
        simulation_(simulation),
        options_(design_.analyses[analysis].options),
        enrolment_(design_, simulation),
        row_(row),
        open_(layout_.decisions, true) {
    options_.threads = 1;
    options_.seed = sampler_seed;
  }

  // Returns why a fit failed or else the first warning, if there is any.
  std::string run() {
    row_[At::kFailed] = row_[At::kWarned] = 0;
    for (size_t k = 0; k < design_.looks.size() && is_running(); ++k) {
      if (enrolment_.reach(design_.looks[k]))
        analyse([&](const Fit& fit) { decide_early(k, fit); });
    }
    if (is_running()) {
      enrolment_.reach_end();
      analyse([&](const Fit& fit) { decide_finally(fit); });
    }
    for (int d = 0; d < layout_.decisions; ++d) {
      row_[layout_.decision(d) + At::kSubjects] = enrolment_.subjects(d);
    }
    row_[At::kDuration] = enrolment_.duration();
    return std::move(message_);
  }

 private:
  bool is_running() const { return std::find(open_.begin(), open_.end(), true) != open_.end(); }

  void end(int decision, Ending ending) {
    open_[decision] = false;
    enrolment_.close(decision);
    row_[layout_.decision(decision) + At::kEnding] = static_cast<double>(ending);
  }

  // The model is built afresh, as it will be from the real trial's data.
  Fit fit_to(std::span<const Table> tables) const {
    const auto model = enrolment_.lacks_a_basket()
                           ? std::make_shared<const Model>(*analysis_.structure, tables)
                           : std::make_shared<const Model>(analysis_.spec, tables);
    return options_.method == Method::inla ? fit_inla(model, options_, {})
                                           : fit_mcmc(model, options_, {});
  }

  template <class Decide>
  void analyse(Decide decide) {
    const std::vector<Table> tables =
        to_tables(simulator_.observe(simulation_, enrolment_.followed()).tables);
    try {
      const Fit fit = fit_to(tables);
      note_warnings(fit);
      decide(fit);
      if (!is_running()) estimate(fit);
    } catch (const Error& error) {
      if (error.status() == Status::out_of_memory) throw;
      row_[At::kFailed] = 1;
      message_ = error.what();
      for (int d = 0; d < layout_.decisions; ++d) {
        if (open_[d]) end(d, Ending::failed_fit);
      }
    }
  }

  void note_warnings(const Fit& fit) {
    if (!message_.empty()) return;
    if (!fit.warnings.empty()) message_ = fit.warnings.front();
    for (const ChainRecord& chain : fit.chains) {
      if (divergences(chain) > 0) message_ = "the sampler had divergent transitions";
    }
    row_[At::kWarned] = message_.empty() ? 0 : 1;
  }

  static double mean_of(const Measure& measure, const Fit& fit) {
    const double mean = measure.mean(fit);
    if (std::isfinite(mean)) return mean;
    throw Error(Status::numerical, "the posterior mean of a rule's quantity is not finite");
  }

  // Futility prevails if both rules are met.
  void decide_early(size_t k, const Fit& fit) {
    const InterimLook& look = design_.looks[k];
    const PlannedAnalysis::Look& measures = analysis_.looks[k];
    for (int d = 0; d < layout_.decisions; ++d) {
      if (!open_[d]) continue;
      if (look.futility && look.futility->is_met(mean_of(measures.futility[d], fit))) {
        end(d, Ending::early_futility);
      } else if (look.success && look.success->is_met(mean_of(measures.success[d], fit))) {
        end(d, Ending::early_success);
      }
    }
  }

  // The threshold is applied when trials are summarised, so that it can be calibrated.
  void decide_finally(const Fit& fit) {
    for (int d = 0; d < layout_.decisions; ++d) {
      if (!open_[d]) continue;
      row_[layout_.decision(d) + At::kStatistic] = mean_of(analysis_.success[d], fit);
      end(d, Ending::final_look);
    }
  }

  void estimate(const Fit& fit) {
    for (int e = 0; e < layout_.estimates; ++e) {
      const std::unique_ptr<Distribution> posterior = analysis_.estimates[e].distribution(fit);
      const std::span<double> cells = row_.subspan(layout_.estimate(e));
      cells[At::kMean] = posterior->mean();
      cells[At::kLower] = posterior->quantile((1 - design_.level) / 2);
      cells[At::kUpper] = posterior->quantile((1 + design_.level) / 2);
    }
  }

  const TrialDesign& design_;
  const RecordLayout layout_;
  const Simulator& simulator_;
  const PlannedAnalysis& analysis_;
  const Simulation& simulation_;
  FitOptions options_;
  Enrolment enrolment_;
  std::span<double> row_;
  std::vector<bool> open_;  // per decision
  std::string message_;
};

// A row that holds only what is true.
std::vector<double> true_row(const TrialPlan& plan, int scenario, const Truth& truth) {
  const RecordLayout layout = plan.layout();
  std::vector<double> row(layout.row_size(), NAN);
  for (int d = 0; d < layout.decisions; ++d) {
    row[layout.decision(d) + At::kNull] = plan.is_null(scenario, d, truth.values) ? 1 : 0;
  }
  for (int e = 0; e < layout.estimates; ++e) {
    row[layout.estimate(e) + At::kTruth] = plan.estimates()[e].truth.value_at(truth.values);
  }
  return row;
}

// Every analysis sees the same subjects, and every scenario the same random numbers.
void run_scenario(const TrialPlan& plan, int trial, int place, int scenario, TrialRecords& records,
                  std::mutex& messages_mutex) {
  Random random(plan.design().seed, trial);
  const uint64_t sampler_seed = random.bits();
  const Simulation simulation = plan.simulator(scenario).simulate(random);
  const std::vector<double> start = true_row(plan, scenario, simulation.truth);
  for (int analysis = 0; analysis < records.layout.analyses; ++analysis) {
    const size_t index = records.index(place, scenario, analysis);
    std::ranges::copy(start, records.row(index).begin());
    std::string message =
        TrialCourse(plan, scenario, analysis, simulation, sampler_seed, records.row(index)).run();
    if (message.empty()) continue;
    const std::lock_guard lock(messages_mutex);
    records.messages[index] = std::move(message);
  }
}

}  // namespace

int Shard::size(int trials) const { return trials < index ? 0 : (trials - index) / count + 1; }

TrialRecords run_trials(const TrialPlan& plan, Shard shard, int threads, const Progress& progress) {
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMaxShards) {
    throw Error(
        Status::invalid_argument,
        fmt::format("There is no shard {}/{}: write i/n, with i from 1 to n, and n at most {}.",
                    shard.index, shard.count, kMaxShards));
  }
  const TrialDesign& design = plan.design();
  TrialRecords records = TrialRecords::blank(plan.layout(), shard.size(design.trials));
  const int scenarios = records.layout.scenarios;
  const int tasks = records.trials * scenarios;
  std::atomic<int> done = 0;
  std::mutex messages_mutex;
  progress.report("trials", 0);
  parallel_for(tasks, resolve_threads(threads), [&](int task, int thread) {
    const int place = task / scenarios;
    const int scenario = task % scenarios;
    try {
      run_scenario(plan, shard.trial(place), place, scenario, records, messages_mutex);
    } catch (const Error& error) {
      throw Error(error.status(),
                  fmt::format("In drawing trial {} of the scenario {}: {}", shard.trial(place) + 1,
                              in_quotes(design.scenarios[scenario].name), error.what()),
                  error.place());
    }
    const int count = ++done;
    if (thread == 0) progress.report("trials", static_cast<double>(count) / tasks);
  });
  progress.report("trials", 1);
  return records;
}

}  // namespace tenon
