#include "model/data/row_order.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include "numeric/large_vector.hpp"

namespace tenon {
namespace {

struct Entry {
  double key;
  int32_t row;
  bool repeats;
};

double key_at(const SortKey& key, int32_t row) {
  const double value = key.codes.empty() ? key.numbers[row] : key.codes[row];
  return std::isnan(value) ? -std::numeric_limits<double>::infinity() : value;
}

// Most files are in order already. If so, this marks the rows that repeat.
bool is_in_order(std::span<const SortKey> keys, std::vector<bool>& repeats) {
  for (int32_t row = 1; row < std::ssize(repeats); ++row) {
    auto key = keys.begin();
    while (key != keys.end() && key_at(*key, row - 1) == key_at(*key, row)) ++key;
    if (key == keys.end()) {
      repeats[row] = true;
    } else if (key_at(*key, row) < key_at(*key, row - 1)) {
      return false;
    }
  }
  return true;
}

// Sorts by one key at a time, copied beside the row numbers so that comparisons stay in cache.
void refine(std::span<Entry> entries, std::span<const SortKey> keys) {
  if (keys.empty()) {
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.row < b.row; });
    for (Entry& entry : entries.subspan(1)) entry.repeats = true;
    return;
  }
  for (Entry& entry : entries) entry.key = key_at(keys.front(), entry.row);
  const auto before = [](const Entry& a, const Entry& b) { return a.key < b.key; };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) {
    std::sort(entries.begin(), entries.end(), before);
  }
  for (size_t start = 0, end = 0; start < entries.size(); start = end) {
    while (end < entries.size() && entries[end].key == entries[start].key) ++end;
    if (end - start > 1) refine(entries.subspan(start, end - start), keys.subspan(1));
  }
}

// A counting sort by codes, which are -1 or more, and then by the other keys within each.
void deal(std::span<const int32_t> codes, std::span<Entry> entries, std::span<const SortKey> keys) {
  std::vector<int32_t> next(std::ranges::max(codes) + 3);
  for (const int32_t code : codes) ++next[code + 2];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (int32_t row = 0; row < std::ssize(codes); ++row) entries[next[codes[row] + 1]++].row = row;
  int32_t start = 0;
  for (const int32_t end : next) {
    if (end - start > 1) refine(entries.subspan(start, end - start), keys);
    start = end;
  }
}

}  // namespace

RowOrder order_rows(const Frame& frame, std::vector<SortKey> leading) {
  // Labels first: files tend to be in their order already.
  for (const Column& column : frame.columns) leading.push_back({.codes = column.codes});
  for (const Column& column : frame.columns) leading.push_back({column.numbers});
  std::erase_if(leading,
                [](const SortKey& key) { return key.numbers.empty() && key.codes.empty(); });

  RowOrder order{large_vector<int32_t>(frame.rows()), std::vector<bool>(frame.rows())};
  std::iota(order.rows.begin(), order.rows.end(), 0);
  if (is_in_order(leading, order.repeats)) return order;

  std::vector<Entry> entries = large_vector<Entry>(frame.rows());
  if (const std::span<const int32_t> codes = leading.front().codes; !codes.empty()) {
    deal(codes, entries, std::span(leading).subspan(1));
  } else {
    for (int32_t row = 0; row < frame.rows(); ++row) entries[row].row = row;
    refine(entries, leading);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    order.rows[i] = entries[i].row;
    order.repeats[i] = entries[i].repeats;
  }
  return order;
}

}  // namespace tenon
