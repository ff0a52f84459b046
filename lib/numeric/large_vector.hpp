// Vectors with an entry for each row of the data. The allocator maps a large one afresh, and
// touching it page by page costs ten times as much as filling it, so these ask for huge pages.
#pragma once

#include <cstddef>
#include <ranges>
#include <vector>

namespace tenon {

inline constexpr size_t kLargeBytes = size_t{4} << 20;

// Advice, which the system may ignore.
void prefer_huge_pages(void* start, size_t bytes);

// For a vector or a string.
template <class Container>
void reserve_large(Container& container, size_t size) {
  container.reserve(size);
  const size_t bytes = size * sizeof(typename Container::value_type);
  if (bytes >= kLargeBytes) prefer_huge_pages(container.data(), bytes);
}

template <class T>
std::vector<T> large_vector(size_t size, const T& value = T()) {
  std::vector<T> values;
  reserve_large(values, size);
  values.assign(size, value);
  return values;
}

template <class Range>
auto large_copy(const Range& from) {
  std::vector<std::ranges::range_value_t<Range>> values;
  reserve_large(values, from.size());
  values.assign(from.begin(), from.end());
  return values;
}

}  // namespace tenon
