// A model's posterior in the coordinates of its Laplace fit. A position holds the whitened outer
// vector, the field's z and the subjects' z, each padded to whole packs.
#pragma once

#include <vector>

#include "laplace/approximation.hpp"
#include "mcmc/target.hpp"
#include "numeric/random.hpp"

namespace tenon {

class PosteriorTarget final : public Target {
 public:
  // The approximation must outlive it.
  PosteriorTarget(const Approximation& approximation, int threads);

  int dense_size() const override { return outer_; }
  std::span<const Pack> mask() const override { return mask_; }
  double evaluate(std::span<const Pack> position, std::span<Pack> gradient) override;

  // A start that is wider than the approximation, and where the density is finite.
  std::vector<Pack> overdispersed_start(Random& random);

  // The SharedMap's position, valid until the next call, and the subjects' z, which is null
  // where they are integrated out.
  const Vector& shared_position(std::span<const Pack> position);
  const Pack* subject_z(std::span<const Pack> position) const {
    return integrates_ ? nullptr : position.data() + subjects_at_;
  }

 private:
  const Approximation& approximation_;
  bool integrates_;
  Evaluator evaluator_;
  Matrix root_;
  int outer_;
  int field_;
  int field_at_;
  int subjects_at_;
  std::vector<Pack> mask_;
};

}  // namespace tenon
