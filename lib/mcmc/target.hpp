// What the sampler needs to know of a density.
#pragma once

#include <span>

#include "numeric/pack.hpp"

namespace tenon {

// One chain's view of a density, in coordinates that are nearly standard normal. A position is an
// array of packs. It starts with `dense_size()` numbers, padded to whole packs, whose metric is
// worth adapting; all the others keep the unit metric.
class Target {
 public:
  virtual ~Target() = default;

  virtual int dense_size() const = 0;
  // One where a lane of the position is a coordinate and zero where it is padding. Padding has no
  // momentum, stays zero, and gets a zero gradient.
  virtual std::span<const Pack> mask() const = 0;
  // The log density and its gradient. A result that is not finite is a divergence.
  virtual double evaluate(std::span<const Pack> position, std::span<Pack> gradient) = 0;
};

}  // namespace tenon
