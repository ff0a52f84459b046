// Applies the model file's priors and starting values to what the outcomes have declared.
#pragma once

#include <string>
#include <vector>

#include "model/builder.hpp"

namespace tenon {

// Sets the structure's layout and its list of priors. Its groupings must be complete.
void lay_out(const Builder& builder, Structure& structure, std::vector<std::string>& warnings);

}  // namespace tenon
