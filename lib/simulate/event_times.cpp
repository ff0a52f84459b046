// Newton's method on log H against the log of the time elapsed, where a Weibull hazard is a
// straight line, inside a bracket. All unsolved stretches take each step together, in one sheet.
#include "simulate/event_times.hpp"

#include <algorithm>
#include <cmath>

namespace tenon {
namespace {

constexpr double kTolerance = 1e-10;  // relative, in H or in time
constexpr int kMostSteps = 200;
constexpr int kTrustedSteps = 12;  // after these, every other step bisects
constexpr double kShortest = 1e-300;

// Its times count from the start of the stretch.
struct Search {
  size_t stretch;
  double low;
  double high;
  double guess;

  void move_to(double proposal) {
    const double middle = low > 0 ? std::sqrt(low) * std::sqrt(high) : high / 1000;
    guess = std::max(low < proposal && proposal < high ? proposal : middle, kShortest);
  }

  // Takes H over its level, and the slope of log H in log time. Returns whether it is solved.
  bool step(double ratio, double slope, bool bisect) {
    if (std::abs(ratio - 1) < kTolerance) return true;
    (ratio < 1 ? low : high) = guess;  // an overflow is past the level
    if (high - low < kTolerance * high || high <= kShortest) return true;
    move_to(bisect ? NAN : guess * std::pow(ratio, -1 / slope));
    return false;
  }
};

}  // namespace

std::vector<double> invert_hazard(const Hazard& hazard, std::span<const Stretch> stretches,
                                  std::span<const double> levels, const Unknowns& unknowns) {
  std::vector<double> times(stretches.size(), HUGE_VAL);
  if (stretches.empty()) return times;
  const std::vector<double> totals = evaluate_terms(hazard.cumulative(stretches), unknowns);
  std::vector<Search> open;
  for (size_t s = 0; s < stretches.size(); ++s) {
    if (totals[s] < levels[s]) continue;
    const double length = stretches[s].to - stretches[s].from;
    open.emplace_back(Search{s, 0, length, length}).move_to(length * levels[s] / totals[s]);
  }
  for (int step = 0; step < kMostSteps && !open.empty(); ++step) {
    std::vector<Stretch> parts;
    Instants ends;
    for (const Search& search : open) {
      const auto [row, from, to] = stretches[search.stretch];
      const double time = std::clamp(from + search.guess, std::nextafter(from, to), to);
      times[search.stretch] = time;
      parts.push_back({row, from, time});
      ends.add(row, time);
    }
    const std::vector<double> reached = evaluate_terms(hazard.cumulative(parts), unknowns);
    const std::vector<double> log_hazard = evaluate_terms(hazard.log_hazard(ends), unknowns);
    std::vector<Search> unsolved;
    for (size_t k = 0; k < open.size(); ++k) {
      const double slope = open[k].guess * std::exp(log_hazard[k]) / reached[k];
      const bool bisect = step > kTrustedSteps && step % 2 == 0;
      if (!open[k].step(reached[k] / levels[open[k].stretch], slope, bisect))
        unsolved.push_back(open[k]);
    }
    open = std::move(unsolved);
  }
  return times;
}

}  // namespace tenon
