// Stretches of time, cut into pieces on which a proportional hazard is smooth.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/event/exposure.hpp"

namespace tenon {

struct Piece {
  int32_t stretch;
  int32_t row;
  double from;
  double to;

  double width() const { return to - from; }
  double middle() const { return from + width() / 2; }
};

// Split at cuts, knots, lags and changes of markers' covariates.
std::vector<Piece> split_stretches(const EventPredictor& predictor,
                                   std::span<const Stretch> stretches);

struct HazardNodes {
  Instants at;
  std::vector<double> weight;
  std::vector<int32_t> stretch;
};

// Quadrature nodes. They depend only on the neighbouring pieces of the same subject.
HazardNodes place_nodes(const EventPredictor& predictor, std::span<const Piece> pieces);

}  // namespace tenon
