// Cumulative hazards, as weighted sums over rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/event/event_predictor.hpp"

namespace tenon {

// The times (from, to], under the covariates of a row of an event outcome's frame.
struct Stretch {
  int32_t row;
  double from;
  double to;
};

// A stretch's cumulative hazard is the sum of weight * term over its rows; an empty one has none.
struct Exposure {
  Sheet sheet;                   // owned by subjects
  std::vector<int32_t> stretch;  // per row
};

// A proportional hazard's integral is in closed form where the log hazard is a straight line
// between breaks, or a Weibull baseline with steps.
enum class ExposureRule { straight, stepped, quadrature };
ExposureRule exposure_rule(const EventPredictor& predictor);
// Of the predictor between breaks; a term without a design counts as a straight line only if level.
int predictor_degree(const EventPredictor& predictor);

Exposure proportional_exposure(const EventPredictor& predictor, std::span<const Stretch> stretches);

// The baseline's logarithm plus the predictor's design.
Design log_hazard_design(const EventPredictor& predictor, const Instants& at);

}  // namespace tenon
