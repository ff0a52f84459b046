// A fit's population curves, predicted once for all the figures that show them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "predict/prediction.hpp"

namespace tenon {

// May be called from many threads. The fit must have its model.
class ShownPopulation {
 public:
  explicit ShownPopulation(std::shared_ptr<const Fit> fit) : fit_(std::move(fit)) {}

  const PopulationPredictions& predictions();
  // These are defined even for a model whose survival is not. Without times there are none.
  std::vector<PredictedCurve> trajectories();

 private:
  std::shared_ptr<const Fit> fit_;
  std::mutex mutex_;
  std::optional<PopulationPredictions> predictions_;
};

}  // namespace tenon
