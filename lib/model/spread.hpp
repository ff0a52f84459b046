// Where the terms fit a continuous response exactly, the likelihood grows without bound as the
// spread about them shrinks. Unless a prior stops that, no engine has a posterior to find.
#pragma once

#include <optional>
#include <string_view>

#include "model/builder.hpp"

namespace tenon {

// The error for such an outcome, or none if the model file's priors make it sound. `parameter` is
// sigma, or a shape or precision that grows as the spread shrinks; `fault` says what the data do.
std::optional<Error> lacking_spread(const Builder& builder, int outcome, std::string parameter,
                                    std::string_view fault);

}  // namespace tenon
