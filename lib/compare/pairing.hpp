// Which quantity of one fit is which of the other.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "posterior/quantity.hpp"

namespace tenon {

struct Pairing {
  std::vector<std::array<Quantity, 2>> pairs;  // by side, under one name
  std::vector<std::string> notes;              // on the names that only one side has

  std::vector<Quantity> side(int side) const;
};

// The parameters, the model file's [quantities], and then the expressions, which both sides must be
// able to give. Refuses fits with no name in common.
Pairing pair_quantities(const Comparison& comparison, std::span<const std::string> expressions);

// Those of the leading side's quantities that the other side has too.
Pairing pair_with(const Comparison& comparison, std::span<const Quantity> leading);

}  // namespace tenon
