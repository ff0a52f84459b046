// A prior as the model file writes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

enum class PriorKind {
  normal,        // mean, sd
  student,       // df, location, scale
  half_normal,   // sd
  half_student,  // df, scale
  exponential,   // rate
  gamma,         // shape, rate
  inv_gamma,     // shape, scale
  lognormal,     // mean, sd
  pc,            // u, p
  lkj,           // eta
  inv_wishart,   // df, then the scale matrix's diagonal: one number for all of it, or each entry
  bernoulli,     // p
  fixed,         // value
};

// Its arguments are finite and within their ranges. Whether it suits its parameter is not checked.
struct PriorSpec {
  PriorKind kind;
  std::vector<double> arguments;

  // As in "normal(0, 2.5)", to six significant digits.
  std::string to_string() const;
};

// `key` says in messages where the text is from.
PriorSpec parse_prior(std::string_view text, std::string key);

}  // namespace tenon
