#include "posterior/marginal.hpp"

#include <cmath>

namespace tenon {

double to_normal_scale(Support support, double value) {
  if (support == Support::positive) return std::log(value);
  if (support == Support::correlation) return std::atanh(value);
  return value;
}

double from_normal_scale(Support support, double value) {
  if (support == Support::positive) return std::exp(value);
  if (support == Support::correlation) return std::tanh(value);
  return value;
}

}  // namespace tenon
