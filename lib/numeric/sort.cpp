// Samples from a smooth distribution, dealt into more equal intervals than there are values, are
// so nearly sorted that one pass of insertion finishes the job. Crowded intervals are dealt again.
#include "numeric/sort.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenon {
namespace {

constexpr uint32_t kCrowded = 24;
// Values that are still crowded after this many deals are left to a comparison sort.
constexpr int kMaxDeals = 4;

// Leaves each item fewer than kCrowded places from where it belongs.
void sort_roughly(std::span<IndexedValue> items, int deals) {
  double low = items[0].value, high = low;
  for (const IndexedValue& item : items) {
    low = std::min(low, item.value);
    high = std::max(high, item.value);
  }
  if (low == high) return;
  const size_t intervals = 2 * items.size();
  const double scale = static_cast<double>(intervals - 1) / (high - low);
  if (deals == 0 || !std::isnormal(scale)) {
    std::sort(items.begin(), items.end(), [](auto a, auto b) { return a.value < b.value; });
    return;
  }

  const auto interval = [&](double value) { return static_cast<int64_t>((value - low) * scale); };
  std::vector<uint32_t> next(intervals);
  for (const IndexedValue& item : items) ++next[interval(item.value)];
  std::vector<std::span<IndexedValue>> crowds;
  uint32_t start = 0;
  for (uint32_t& count : next) {
    if (count > kCrowded) crowds.push_back(items.subspan(start, count));
    const uint32_t end = start + count;
    count = std::exchange(start, end);
  }
  for (const IndexedValue& item : std::vector(items.begin(), items.end())) {
    items[next[interval(item.value)]++] = item;
  }
  for (const std::span<IndexedValue> crowd : crowds) sort_roughly(crowd, deals - 1);
}

}  // namespace

std::vector<IndexedValue> sort_with_indices(std::span<const double> values) {
  std::vector<IndexedValue> items(values.size());
  for (uint32_t i = 0; i < items.size(); ++i) items[i] = {values[i], i};
  if (items.size() > kCrowded) sort_roughly(items, kMaxDeals);
  for (size_t i = 1; i < items.size(); ++i) {
    const IndexedValue item = items[i];
    size_t place = i;
    for (; place > 0 && items[place - 1].value > item.value; --place)
      items[place] = items[place - 1];
    items[place] = item;
  }
  return items;
}

}  // namespace tenon
