// Each unit's log likelihood at a fit's draws, with its own random effects integrated out.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "numeric/progress.hpp"
#include "posterior/drawn_effects.hpp"
#include "posterior/unit_integrals.hpp"

namespace tenon {

struct UnitPoints {
  Matrix columns;
  Vector mean;
  Matrix weights{};  // a row per point and a column per subject; or empty, for ones

  explicit UnitPoints(Matrix points) : columns(std::move(points)), mean(columns.rowwise().mean()) {}
};

// Some units' log likelihoods.
struct UnitValues {
  std::span<const int32_t> units;
  Matrix at_points;  // a row per point and a column per unit
  Vector at_mean;    // of those points
};

// The fit and the model must outlive it. Points are columns.
class Pointwise {
 public:
  Pointwise(const Fit& fit, const UnitModel& model, int threads);

  int units() const { return model_.components.front().likelihood.subjects; }
  int dimension() const { return static_cast<int>(centre_.size()); }
  // In the sum over units; zero if it is negligible.
  double integration_error() const;
  // Rough nanoseconds for all units at one point.
  double cost() const;

  // Those of spread_draws().
  Matrix points(size_t count, const Progress& progress) const;
  // The same with weighted effects, which need far fewer draws; none if those do not suit the
  // model.
  std::optional<UnitPoints> weighted_points(const Progress& progress) const;
  // The column of a unit's weights.
  int32_t subject_of(int32_t unit) const { return model_.subject_of_unit[unit]; }

  // Hands over the units, which ascend, in groups whose values stay in the cache. It stops if the
  // visitor returns false.
  void evaluate(const UnitPoints& given, std::span<const int32_t> units, const Progress& progress,
                const std::function<bool(const UnitValues&)>& visitor);

 private:
  Matrix points_without_effects(std::span<const size_t> draws) const;

  const Fit& fit_;
  const UnitModel& model_;
  const int threads_;
  std::optional<DrawnEffects> effects_;
  Vector centre_;
  Matrix probes_;
  std::deque<UnitIntegrals> integrals_;  // per component
};

}  // namespace tenon
