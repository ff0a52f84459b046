// The two steps from a model file's text to a Spec.
#pragma once

#include <string_view>

#include "spec/spec.hpp"

namespace tenon {

// Reads each key by itself.
Spec read_model_file(std::string_view text);

// Checks the keys and outcomes against one another.
void check_consistency(const Spec& spec);

}  // namespace tenon
