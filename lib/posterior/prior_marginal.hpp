// One parameter's prior on its own, where a formula gives it.
#pragma once

#include <optional>

#include "model/layout.hpp"
#include "posterior/marginal.hpp"

namespace tenon {

// Empty for a fixed parameter, and for one whose prior depends on others: a centred intercept, a
// cut, a later value of a random walk, or a basket's.
std::optional<Marginal::Continuous> prior_marginal(const Layout& layout, int parameter);

}  // namespace tenon
