#include "replicate.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "inla/inla.hpp"
#include "mcmc/mcmc.hpp"
#include "numeric/random.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"
#include "posterior/estimate.hpp"
#include "simulate/data_table.hpp"

namespace tenon {
namespace {

// Ranks are uniform only among independent draws, so the chains are thinned.
constexpr int kChains = 2;
constexpr int kDraws = 500;
constexpr int kThinning = 10;
constexpr double kHangSeconds = 60;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

Study scaled_study(const std::string& folder, int scale) {
  Study study = Study::from_file(folder + "/study.toml");
  study.truth.source = TruthSource::prior;
  study.subjects *= scale;
  for (double& size : study.baskets.weights) size *= scale;
  return study;
}

// `jitter` is uniform. It spreads a discrete rank evenly over its share of (0, 1).
double rank_among(std::span<const double> draws, double truth, double jitter) {
  int below = 0;
  int kept = 0;
  for (size_t d = kThinning - 1; d < draws.size(); d += kThinning, ++kept) {
    below += draws[d] < truth ? 1 : 0;
  }
  return (below + jitter) / (kept + 1);
}

Placement place(const Fit& fit, const Quantity& parameter, double truth, double jitter) {
  const Estimate estimate(fit, parameter);
  const Summary summary = estimate.summary(std::vector{0.025, 0.975});
  const double lower = summary.quantiles.front();
  const double upper = summary.quantiles.back();
  double rank = 0;
  if (parameter.is_indicator(fit)) {
    rank = truth == 1 ? 1 - jitter * summary.mean : jitter * (1 - summary.mean);
  } else {
    rank = is_sampled(fit) ? rank_among(parameter.draws(fit), truth, jitter) : estimate.cdf(truth);
  }
  if (!std::isfinite(rank + summary.mean + summary.sd + lower + upper)) {
    throw Error(Status::internal, fmt::format("the summary of {} is not finite", parameter.name()));
  }
  return {rank, lower <= truth && truth <= upper, summary.mean, summary.sd};
}

Fit fit_tables(const Spec& spec, std::span<const Table> tables, const FitOptions& options) {
  const double deadline = thread_seconds() + kHangSeconds;
  const Progress watchdog([=](const char*, double) { return thread_seconds() < deadline; });
  const auto model = std::make_shared<const Model>(spec, tables);
  return options.method == Method::inla ? fit_inla(model, options, watchdog)
                                        : fit_mcmc(model, options, watchdog);
}

// The chains are too short for the warnings on R-hat and ESS to say anything.
std::string first_warning(const Fit& fit) {
  for (const ChainRecord& chain : fit.chains) {
    if (divergences(chain) > 0) return "divergent transitions";
  }
  return fit.warnings.empty() ? std::string() : fit.warnings.front();
}

// The model is built afresh from the file and the tables, as a user's is.
Attempt attempt(const Spec& spec, std::span<const Table> tables, std::span<const double> truth,
                Method method, Random& random) {
  const FitOptions options{
      .method = method, .threads = 1, .chains = kChains, .draws = kDraws, .seed = random.bits()};
  const double start = thread_seconds();
  Attempt result;
  try {
    const Fit fit = fit_tables(spec, tables, options);
    const std::vector<Quantity> parameters = Catalogue(fit).reported({});
    if (parameters.size() != truth.size()) {
      throw Error(Status::internal, "the fit's parameters are not those that were drawn");
    }
    for (size_t p = 0; p < truth.size(); ++p) {
      result.placements.push_back(place(fit, parameters[p], truth[p], random.uniform()));
    }
    result.message = first_warning(fit);
  } catch (const Error& error) {
    const bool broken = error.status() == Status::internal || error.status() == Status::cancelled;
    result = {broken ? Attempt::Ending::broken : Attempt::Ending::refused, error.what()};
  }
  result.seconds = thread_seconds() - start;
  return result;
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text).flush()) throw Error(Status::file, "cannot write " + path.string());
}

}  // namespace

Experiment::Experiment(const std::string& folder, int scale, uint64_t seed)
    : spec_(Spec::from_file(folder + "/model.toml")),
      simulator_(spec_, scaled_study(folder, scale)),
      seed_(seed) {}

const std::vector<Parameter>& Experiment::parameters() const {
  return simulator_.structure().layout.parameters;
}

// Experiments of different sizes have streams of their own.
Random Experiment::random_of(int number) const {
  return {seed_, static_cast<uint64_t>(subjects()) << 32U | static_cast<uint64_t>(number)};
}

Replicate Experiment::run(int number) const {
  Random random = random_of(number);
  const Simulation simulation = simulator_.simulate(random);
  const std::vector<Table> tables = to_tables(simulator_.observe(simulation).tables);
  const std::vector<double>& truth = simulation.truth.values;
  return {truth, attempt(spec_, tables, truth, Method::inla, random),
          attempt(spec_, tables, truth, Method::mcmc, random)};
}

void Experiment::write(int number, const std::string& folder) const {
  Random random = random_of(number);
  const std::filesystem::path path(folder);
  std::filesystem::create_directories(path);
  write_file(path / "model.toml", spec_.text);
  for (const Frame& frame : simulator_.observe(simulator_.simulate(random)).tables) {
    write_file(path / frame.origin.table, to_csv(frame, false));
  }
}

}  // namespace tenon
