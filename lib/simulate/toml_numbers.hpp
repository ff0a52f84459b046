// Numbers in study and design files. Each may be a constant expression in quotes: "logit(0.2)".
#pragma once

#include "spec/toml_value.hpp"

namespace tenon {

double read_number(const TomlValue& value);
double read_positive(const TomlValue& value);
double read_not_negative(const TomlValue& value);
// From 0 up to, but not including, 1.
double read_share(const TomlValue& value);
// Strictly between 0 and 1.
double read_probability(const TomlValue& value);
// From 1 to `most`.
int read_count(const TomlValue& value, int most);

}  // namespace tenon
