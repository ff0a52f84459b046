// Curves from time 0, averaged at each draw over a cohort's covariates and over the population of
// its unknown effects. Subjects with equal covariates are forecast once, and share out the nodes of
// one Sobol rule over the effects, for the curves whose average has no closed form.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "predict/forecast.hpp"

namespace tenon {

// With more, an average takes fewer draws, and six digits of its hazards.
inline constexpr int kManyNodes = 16;

// Per curve and time.
using DrawnCurves = std::vector<std::vector<PerDraw>>;

// Its arguments must outlive it.
class PopulationAverage {
 public:
  PopulationAverage(const BoundCohort& cohort, std::span<const Curve> curves,
                    const PredictionSettings& settings);

  int subjects() const { return subjects_; }
  int nodes() const { return patterns_.back().end; }
  // A trajectory without times has the one time NaN, and is averaged over each subject's rows too.
  // Now and then `report` gets the part that is done, on the calling thread, and may throw.
  DrawnCurves run(const ParameterSample& sample, const CurveTimes& times,
                  const std::function<void(double)>& report) const;

 private:
  struct Pattern {
    int subject;
    int count = 0;
    int first = 0, end = 0;  // its nodes
  };
  struct Sums {
    DrawnCurves values;
    std::vector<double> weights;  // per curve
  };

  std::optional<Thinning> thinning_of(int curve, std::span<const double> times) const;
  // Finds the values at some of each curve's places.
  void average_at(const std::vector<std::vector<int>>& places, const ParameterSample& sample,
                  const CurveTimes& times, const std::function<void(double)>& report,
                  DrawnCurves& values) const;
  DrawnCurves average(const ParameterSample& sample, const CurveTimes& times,
                      const std::function<void(double)>& report) const;
  void add_nodes(int first, int end, const ParameterSample& sample, const CurveTimes& times,
                 Sums& sums) const;
  void add_pattern(const Pattern& pattern, int first, int end, const ParameterSample& sample,
                   CurveTimes times, Sums& sums) const;

  const BoundCohort& cohort_;
  std::span<const Curve> curves_;
  const PredictionSettings& settings_;
  int subjects_;
  std::vector<Pattern> patterns_;
};

}  // namespace tenon
