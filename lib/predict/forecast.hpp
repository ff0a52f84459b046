// All of one subject's curves, given its effects.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "predict/curves.hpp"
#include "predict/drawn_gaussian.hpp"
#include "predict/event_forecast.hpp"

namespace tenon {

// Per curve, ascending. A trajectory whose times are NaN is at the rows of its history instead, and
// a curve with none is left out.
using CurveTimes = std::vector<std::vector<double>>;

// Whether the subject has the covariates that the curve needs.
bool can_forecast(const BoundCohort& cohort, int subject, std::span<const Curve> curves, int curve);

// Whether the thinning of these times follows all the designs of the subject's trajectory.
bool is_smooth(const BoundCohort& cohort, int subject, int outcome, std::span<const double> times,
               const Thinning& thinning);

// For one thread.
class Forecast {
 public:
  Forecast(const BoundCohort& cohort, int subject, std::span<const Curve> curves,
           const CurveTimes& times, double landmark, const PredictionSettings& settings,
           HazardDigits digits, SubjectInputs& inputs);

  void run(const InputTable& table, const CurveVisitor& visit);
  // Visits the trajectories whose average over the effects' population has a closed form, and
  // leaves them out from then on. The factor is of that population's precision.
  void take_averages(const SubjectInputs& inputs, const DrawnFactor& factor,
                     const CurveVisitor& visit);
  bool is_empty() const { return trajectories_.empty() && events_.empty(); }

 private:
  struct Trajectory {
    int curve;
    int outcome;
    const ResponseModel* response;
    bool draws_responses;  // whether it has noise that is not just added
    // What is predicted; or, if it draws responses, each of the predictors in the order of
    // `Predictors`.
    std::vector<DrawnSheet> sheets;
    std::optional<Thinning> thinning{};  // if it is smooth, and not linear
    ColumnId exponent = -1;  // its predictor, if it is proportional to the exponential of that
  };

  void add_trajectory(const BoundCohort& cohort, int subject, int curve, int outcome,
                      std::span<const double> times, SubjectInputs& inputs);
  void draw_means(Trajectory& trajectory, const InputTable& table, const CurveVisitor& visit) const;
  void draw_measurements(Trajectory& trajectory, const InputTable& table,
                         const CurveVisitor& visit);

  const PredictionSettings& settings_;
  const ParameterSample& sample_;
  std::vector<Trajectory> trajectories_;
  std::vector<EventForecast> events_;
};

}  // namespace tenon
