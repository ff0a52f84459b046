// A parameter as a fit reports it.
#pragma once

#include <string>

namespace tenon {

enum class Support {
  real,
  positive,     // nearly normal under log
  correlation,  // nearly normal under atanh
  indicator,    // 0 or 1
};

struct Parameter {
  std::string name;
  Support support = Support::real;
  bool fixed = false;  // by a fixed() prior
  // The same on the variance scale, as "sigma2[y]" or "cov[id,A,B]"; or empty. It is this
  // parameter squared or, for a correlation, times the two parameters listed.
  std::string twin{};
  int first_sd = -1;
  int second_sd = -1;
  std::string prior{};  // in words, as the fit lists it
};

}  // namespace tenon
