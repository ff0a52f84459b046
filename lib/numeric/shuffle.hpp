// Fisher and Yates's shuffle. std::shuffle's use of its generator is not portable.
#pragma once

#include <utility>
#include <vector>

#include "numeric/random.hpp"

namespace tenon {

template <class T>
void shuffle(std::vector<T>& values, Random& random) {
  for (size_t left = values.size(); left > 1; --left) {
    std::swap(values[left - 1], values[random.below(left)]);
  }
}

}  // namespace tenon
