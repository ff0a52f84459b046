// Survival from a landmark, and the incidences of competing events, given a subject's effects.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "predict/accelerated_hazard.hpp"
#include "predict/smooth_hazard.hpp"
#include "predict/thinning.hpp"

namespace tenon {

// What becomes of a forecast's curves, each of which has a number and places among its times. The
// others are offered what they can make quicker use of; what they decline goes to the first.
struct CurveVisitor {
  std::function<void(int curve, int place, const PerDraw& values)> draws;
  // Survival, as its cumulative hazard.
  std::function<bool(int curve, int place, FloatHazard hazard)> hazard{};
  // A whole trajectory that is linear in the inputs.
  std::function<bool(int curve, const LinearRows& rows, const InputTable& table)> linear{};
  // A gap in another curve that is smooth, once its anchors have been visited.
  std::function<bool(int curve, const Thinning& thinning, int gap)> gap{};

  // Calls `draw` for each of a curve's places, but for those in the gaps that are taken.
  void walk(int curve, int places, const std::optional<Thinning>& thinning,
            const std::function<void(int place)>& draw) const;
};

// Whether hazards may be integrated as SmoothHazard does, to about 1e-6.
enum class HazardDigits { all, six };

// `steps` times in (from, to], closer together near the start, where hazards may be singular.
std::vector<double> graded_times(double from, double to, int steps);

class EventForecast {
 public:
  // The times ascend. Survival is curve `curve`, and any incidences are the next.
  EventForecast(const BoundCohort& cohort, int subject, int curve, std::span<const int> outcomes,
                double landmark, std::span<const double> times, HazardDigits digits,
                SubjectInputs& inputs);

  void run(const InputTable& table, const CurveVisitor& visit);

 private:
  struct Cause {
    // Its steps are those of `ends_`, after one from 0 to the landmark if it has `cure`.
    int first_step = 0;
    std::optional<SmoothHazard> smooth{};
    // Or else this, with the row that each step starts at, and then their number.
    std::optional<DrawnSheet> cumulative{};
    std::vector<int> starts{};
    // If that is empty, its rows run from 0 to each step's start and to the end, and this holds the
    // last one's.
    PerDraw reached{};
    std::optional<DrawnSheet> cure_logit{};
    PerDraw cured_log_odds{};  // among survivors
    PerDraw step{};            // the cumulative hazard over the current one
    PerDraw incidence{};

    void start(const InputTable& table, int draws);
    void integrate(int own_step, const InputTable& table);
  };

  void add_cause(const BoundCohort& cohort, int subject, int outcome, HazardDigits digits,
                 SubjectInputs& inputs);
  void take_step(int step, const InputTable& table);
  void visit_hazard(int place, FloatHazard hazard, const CurveVisitor& visit);
  void run_accelerated(const InputTable& table, const CurveVisitor& visit);

  int curve_;
  int draws_;
  std::vector<double> times_;
  std::vector<double> ends_;  // of the steps
  std::vector<Cause> causes_;
  std::optional<AcceleratedHazard> accelerated_;  // in their place, for a lone one without `cure`
  PerDraw survival_;
};

}  // namespace tenon
