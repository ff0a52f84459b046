#include "model/data/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenon {
namespace {

struct Entry {
  double key;
  int32_t row;
  bool repeats;
};

// Sorts by one key at a time, copied beside the row numbers so that comparisons stay in cache.
void refine(std::span<Entry> entries, std::span<const SortKey> keys) {
  if (keys.empty()) {
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.row < b.row; });
    for (Entry& entry : entries.subspan(1)) entry.repeats = true;
    return;
  }
  const SortKey& key = keys.front();
  for (Entry& entry : entries) {
    const double value = key.codes.empty() ? key.numbers[entry.row] : key.codes[entry.row];
    entry.key = std::isnan(value) ? -std::numeric_limits<double>::infinity() : value;
  }
  const auto before = [](const Entry& a, const Entry& b) { return a.key < b.key; };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) {
    std::sort(entries.begin(), entries.end(), before);
  }
  for (size_t start = 0, end = 0; start < entries.size(); start = end) {
    while (end < entries.size() && entries[end].key == entries[start].key) ++end;
    if (end - start > 1) refine(entries.subspan(start, end - start), keys.subspan(1));
  }
}

}  // namespace

RowOrder order_rows(const Frame& frame, std::vector<SortKey> leading) {
  // Labels first: files tend to be in their order already.
  for (const Column& column : frame.columns) leading.push_back({.codes = column.codes});
  for (const Column& column : frame.columns) leading.push_back({column.numbers});
  std::erase_if(leading,
                [](const SortKey& key) { return key.numbers.empty() && key.codes.empty(); });

  std::vector<Entry> entries(frame.rows());
  for (int32_t row = 0; row < frame.rows(); ++row) entries[row].row = row;
  if (!entries.empty()) refine(entries, leading);

  RowOrder order{std::vector<int32_t>(entries.size()), std::vector<bool>(entries.size())};
  for (size_t i = 0; i < entries.size(); ++i) {
    order.rows[i] = entries[i].row;
    order.repeats[i] = entries[i].repeats;
  }
  return order;
}

}  // namespace tenon
