// Numbers that sum up curves, and their comparison between arms.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "predict/per_draw.hpp"
#include "predict/prediction.hpp"

namespace tenon {

// The area under survival, which is 1 at `from`, given at an even number of graded_times().
PerDraw restricted_mean(double from, double to, std::span<const PerDraw> survival);
// When survival, which is 1 at `from`, falls to a half; infinite if it has not by the last time.
PerDraw median_time(double from, std::span<const double> times, std::span<const PerDraw> survival);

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
