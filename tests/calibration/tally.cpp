#include "tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/normal.hpp"

namespace tenon {
namespace {

constexpr int kRankTests = 4;
constexpr double kSmallestP = 0.001;
constexpr double kLevel = 0.95;
constexpr double kLargestGap = 0.5;

struct Band {
  double lower;
  double upper;

  // It holds as it is for a full run. Fewer fits have more noise, and it widens in step.
  bool holds(double coverage, int fits) const {
    const double widening = std::sqrt(std::max(1.0, double{kFullDataSets} / fits));
    const double scaled = kLevel + (coverage - kLevel) / widening;
    return lower <= scaled && scaled <= upper;
  }
};
constexpr Band kEachCoverage{0.91, 0.985};
constexpr Band kMeanCoverage{0.93, 0.97};

// A component of Neyman's smooth test. Under uniform ranks, a scaled Legendre polynomial has mean 0
// and variance 1. Degrees 1 to 4 find a wrong location, spread, skewness and weight of the tails.
double rank_test(std::span<const Placement> placements, unsigned degree) {
  double sum = 0;
  for (const Placement& placement : placements) {
    sum += std::legendre(degree, std::clamp(2 * placement.rank - 1, -1.0, 1.0));
  }
  const double z = sum * std::sqrt((2 * degree + 1) / static_cast<double>(placements.size()));
  return 2 * normal_cdf(-std::abs(z));
}

double true_sd(std::span<const Replicate> replicates, size_t p) {
  const auto count = static_cast<double>(replicates.size());
  double mean = 0;
  double squares = 0;
  for (const Replicate& replicate : replicates) mean += replicate.truth[p] / count;
  for (const Replicate& replicate : replicates) squares += std::pow(replicate.truth[p] - mean, 2);
  return std::sqrt(squares / (count - 1));
}

ParameterTally tally_parameter(std::span<const Parameter> model, size_t p,
                               std::span<const Replicate> replicates, Attempt Replicate::*engine) {
  std::vector<Placement> placements;
  double covered = 0;
  double sds = 0;
  for (const Replicate& replicate : replicates) {
    if ((replicate.*engine).ending != Attempt::Ending::fitted) continue;
    placements.push_back((replicate.*engine).placements[p]);
    covered += placements.back().covered ? 1 : 0;
    sds += placements.back().sd;
  }
  double rank_p = 1;
  for (unsigned degree = 1; degree <= kRankTests; ++degree) {
    rank_p = std::min(rank_p, rank_test(placements, degree) * kRankTests * double(model.size()));
  }
  const auto count = static_cast<double>(placements.size());
  return {model[p].name, model[p].support == Support::indicator ? NAN : covered / count, rank_p,
          sds / count / true_sd(replicates, p)};
}

}  // namespace

EngineTally::EngineTally(std::span<const Parameter> model, std::span<const Replicate> replicates,
                         Attempt Replicate::*engine) {
  for (const Replicate& replicate : replicates) {
    const Attempt& attempt = replicate.*engine;
    ++(attempt.ending == Attempt::Ending::fitted    ? fitted
       : attempt.ending == Attempt::Ending::refused ? refused
                                                    : broken);
    if (attempt.ending == Attempt::Ending::fitted && !attempt.message.empty()) ++warned;
    seconds += attempt.seconds;
  }
  int intervals = 0;
  for (size_t p = 0; p < model.size(); ++p) {
    const ParameterTally& row =
        parameters.emplace_back(tally_parameter(model, p, replicates, engine));
    rank_p = std::min(rank_p, row.rank_p);
    if (std::isnan(row.coverage)) continue;
    least_coverage = std::min(least_coverage, row.coverage);
    most_coverage = std::max(most_coverage, row.coverage);
    mean_coverage += (row.coverage - mean_coverage) / ++intervals;
  }
}

std::vector<std::string> EngineTally::failures() const {
  if (fitted == 0) return {"nothing was fitted"};
  std::vector<std::string> found;
  if (broken > 0) found.push_back(fmt::format("{} fits hung or gave no number", broken));
  for (const ParameterTally& row : parameters) {
    if (row.rank_p < kSmallestP) {
      found.push_back(fmt::format("the ranks of {} have p = {:.1e}", row.name, row.rank_p));
    }
    if (!std::isnan(row.coverage) && !kEachCoverage.holds(row.coverage, fitted)) {
      found.push_back(fmt::format("intervals of {} cover {:.1f}%", row.name, 100 * row.coverage));
    }
  }
  if (!kMeanCoverage.holds(mean_coverage, fitted)) {
    found.push_back(fmt::format("intervals cover {:.1f}% on average", 100 * mean_coverage));
  }
  return found;
}

std::string disagreement(std::span<const Parameter> model, const Replicate& replicate) {
  if (replicate.inla.placements.empty() || replicate.mcmc.placements.empty()) return {};
  for (size_t p = 0; p < model.size(); ++p) {
    const Placement& inla = replicate.inla.placements[p];
    const Placement& mcmc = replicate.mcmc.placements[p];
    if (std::abs(inla.mean - mcmc.mean) <= kLargestGap * std::max(inla.sd, mcmc.sd)) continue;
    return fmt::format("{} is {:.3g} (sd {:.2g}) by INLA and {:.3g} (sd {:.2g}) by MCMC",
                       model[p].name, inla.mean, inla.sd, mcmc.mean, mcmc.sd);
  }
  return {};
}

}  // namespace tenon
