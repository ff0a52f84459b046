// Simulation-based calibration of both engines; see docs/calibration.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "numeric/parallel.hpp"
#include "tally.hpp"

namespace tenon {
namespace {

constexpr double kMostRefused = 0.002;

struct Settings {
  std::vector<std::string> kinds;
  std::vector<int> scales{1, 4};
  int data_sets = kFullDataSets;
  uint64_t seed = 1;
  int threads = 0;
  bool details = false;
  std::string keep;
};

struct Verdict {
  int fits = 0;
  int refused = 0;
  std::vector<std::string> failures;
};

std::vector<std::string> all_kinds() {
  std::vector<std::string> kinds;
  for (const auto& entry : std::filesystem::directory_iterator(TENON_KINDS_DIR)) {
    kinds.push_back(entry.path().filename());
  }
  std::sort(kinds.begin(), kinds.end());
  return kinds;
}

// What went wrong, or else any warning.
std::string remarks_on(const Experiment& experiment, const Replicate& replicate) {
  std::string remarks;
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) remarks += fmt::format(" [{}] {}", label, text);
  };
  add("inla", replicate.inla.message);
  add("mcmc", replicate.mcmc.message);
  add("apart", disagreement(experiment.parameters(), replicate));
  return remarks;
}

void show_remarks(const Settings& settings, const std::string& label, const Experiment& experiment,
                  std::span<const Replicate> replicates) {
  for (int r = 0; r < settings.data_sets; ++r) {
    const Replicate& replicate = replicates[r];
    const std::string remarks = remarks_on(experiment, replicate);
    if (remarks.empty()) continue;
    const bool unfitted = replicate.inla.placements.empty() || replicate.mcmc.placements.empty();
    if (settings.details || unfitted) fmt::print(stderr, "{}-{}:{}\n", label, r, remarks);
    if (settings.keep.empty()) continue;
    experiment.write(r, fmt::format("{}/{}-{}", settings.keep, label, r));
  }
}

void show_parameters(const EngineTally& tally) {
  for (const ParameterTally& row : tally.parameters) {
    fmt::print(stderr, "  {:40} covers {:5.1f}  p {:<8.2g} sd over the prior's {:.2f}\n", row.name,
               100 * row.coverage, row.rank_p, row.narrowing);
  }
}

void calibrate(const Settings& settings, const std::string& kind, int scale, Verdict& verdict) {
  const Experiment experiment(fmt::format("{}/{}", TENON_KINDS_DIR, kind), scale, settings.seed);
  std::vector<Replicate> replicates(settings.data_sets);
  parallel_for(settings.data_sets, resolve_threads(settings.threads),
               [&](int r, int) { replicates[r] = experiment.run(r); });

  const std::string label = fmt::format("{}-{}", kind, experiment.subjects());
  const auto apart = std::count_if(replicates.begin(), replicates.end(), [&](const Replicate& r) {
    return !disagreement(experiment.parameters(), r).empty();
  });
  for (const auto engine : {&Replicate::inla, &Replicate::mcmc}) {
    const char* name = engine == &Replicate::inla ? "INLA" : "MCMC";
    const EngineTally tally(experiment.parameters(), replicates, engine);
    fmt::print("| {} | {} | {} | {:.2g} | {:.1f} | {:.1f} to {:.1f} | {} | {} | {} | {:.0f} |\n",
               kind, experiment.subjects(), name, tally.rank_p, 100 * tally.mean_coverage,
               100 * tally.least_coverage, 100 * tally.most_coverage, tally.refused, tally.warned,
               apart, 1000 * tally.seconds / settings.data_sets);
    std::fflush(stdout);
    if (settings.details) show_parameters(tally);
    verdict.fits += settings.data_sets;
    verdict.refused += tally.refused;
    for (const std::string& failure : tally.failures()) {
      verdict.failures.push_back(fmt::format("{}, {}: {}", label, name, failure));
    }
  }
  show_remarks(settings, label, experiment, replicates);
}

bool calibrate_all(const Settings& settings) {
  fmt::print(
      "| Kind | Subjects | Engine | Rank p | Mean coverage | Range | Refused | Warned | Apart | "
      "ms |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
  Verdict verdict;
  for (const std::string& kind : settings.kinds) {
    for (const int scale : settings.scales) calibrate(settings, kind, scale, verdict);
  }
  if (verdict.refused >= kMostRefused * verdict.fits) {
    verdict.failures.emplace_back("too many fits were refused");
  }
  fmt::print("\n{} fits, of which {} were refused.\n", verdict.fits, verdict.refused);
  for (const std::string& failure : verdict.failures) fmt::print("FAILED {}\n", failure);
  if (verdict.failures.empty()) fmt::print("Both engines are calibrated.\n");
  return verdict.failures.empty();
}

int run(int argc, char** argv) {
  Settings settings;
  settings.kinds = all_kinds();
  CLI::App app("Simulation-based calibration of INLA and MCMC", "./dev calibrate");
  app.option_defaults()->always_capture_default();
  app.add_option("kinds", settings.kinds, "Kinds of model")->check(CLI::IsMember(all_kinds()));
  app.add_option("--scales", settings.scales, "Multiples of each study's smallest size")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 10'000));
  app.add_option("--data-sets", settings.data_sets, "For each kind and scale")
      ->check(CLI::Range(20, 1'000'000));
  app.add_option("--seed", settings.seed, "Of the data and the chains");
  app.add_option("--threads", settings.threads, "0 for one per processor; changes no result")
      ->check(CLI::Range(0, kMaxThreads));
  app.add_flag("--details", settings.details, "List every parameter and every warning");
  app.add_option("--keep", settings.keep, "A folder for the data sets that gave any trouble");
  CLI11_PARSE(app, argc, argv);
  return calibrate_all(settings) ? 0 : 1;
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  try {
    return tenon::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
