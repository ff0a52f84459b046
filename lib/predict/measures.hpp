// Numbers that sum up curves, and their comparison between arms.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "predict/per_draw.hpp"
#include "predict/prediction.hpp"

namespace tenon {

// Times after `from`, up to `to`, and the weights of survival at them in its area.
struct AreaRule {
  std::vector<double> times;
  std::vector<double> weights;
};
// Times crowd toward `from`, where survival may bend most. With `on_grid` they do so only at first,
// and then are those of the default grid, which are wanted anyway.
AreaRule area_rule(double from, double to, bool on_grid);
// The area under survival, given at the rule's times.
PerDraw restricted_mean(const AreaRule& rule, std::span<const PerDraw> survival);

// Survival, which is 1 at `from`, at later times in order.
struct SampledSurvival {
  double from;
  std::vector<double> times;
  std::vector<PerDraw> values;

  void add(double time, PerDraw value);
  std::vector<double> falls() const;        // of its mean, over each step
  std::vector<double> finer_times() const;  // within the steps that do not resolve it
  PerDraw trapezoid_area() const;
  // When it falls to a half; infinite if it has not by the last time.
  PerDraw median() const;
};

struct DrawnMeasure {
  std::string outcome;
  std::string name;
  std::vector<PerDraw> arms{};
};

// Appends its summaries, ranks and contrasts.
void compare_arms(const DrawnMeasure& measure, std::span<const std::string> arms,
                  std::span<const double> thresholds, std::span<const double> probabilities,
                  PopulationPredictions& results);

}  // namespace tenon
