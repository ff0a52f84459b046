// What a fit keeps of one draw of a position.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "laplace/approximation.hpp"
#include "laplace/subject_effects.hpp"

namespace tenon {

class Recorder {
 public:
  // The approximation must outlive it.
  Recorder(const Approximation& approximation, bool keep_effects, Random random);

  // With the subjects' z or, if that is null, with effects drawn given the position.
  void record(const Vector& position, const Pack* z);

  std::span<const double> values() const { return values_; }  // of the parameters
  std::span<const double> point() const { return span_of(point_); }
  // Empty unless they are kept.
  std::span<const double> effects() const {
    return keep_effects_ ? effects_->effects() : std::span<const double>();
  }
  const Random& random() const { return random_; }

 private:
  const Approximation& approximation_;
  bool keep_effects_;
  Random random_;
  SharedMap::Workspace map_workspace_;
  Natural natural_;
  Vector point_;
  std::vector<double> values_;
  std::optional<SubjectEffects> effects_;
};

}  // namespace tenon
