// What <algorithm> leaves to idiom.
#pragma once

#include <algorithm>
#include <vector>

namespace tenon {

template <class T>
bool contains(const std::vector<T>& values, const typename std::vector<T>::value_type& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

// Leaves each value once, in ascending order.
template <class T>
void sort_distinct(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace tenon
