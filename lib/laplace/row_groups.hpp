// Rows grouped by their owner, each group in its original order.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace tenon {

class RowGroups {
 public:
  // `merge` consecutive owners form one group.
  RowGroups(const std::vector<int32_t>& owner, int groups, int merge = 1)
      : start_(groups + 2), rows_(owner.size()) {
    for (const int32_t o : owner) ++start_[o / merge + 2];
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    for (size_t row = 0; row < owner.size(); ++row) {
      rows_[start_[owner[row] / merge + 1]++] = static_cast<int32_t>(row);
    }
  }

  // A negative group is padding, and has no rows.
  std::span<const int32_t> of(int group) const {
    if (group < 0) return {};
    return {rows_.data() + start_[group], rows_.data() + start_[group + 1]};
  }

 private:
  std::vector<int32_t> start_;
  std::vector<int32_t> rows_;
};

}  // namespace tenon
