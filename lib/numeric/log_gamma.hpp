// log |Gamma(x)|, safe on many threads: std::lgamma writes a global.
#pragma once

#include <cmath>

namespace tenon {

inline double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace tenon
