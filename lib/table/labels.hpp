// Cells as labels.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "table/cells.hpp"

namespace tenon {

// Numbers labels as they first appear.
class LabelIndex {
 public:
  // -1 for a missing cell.
  int32_t code(Cell cell);
  int32_t code(std::string_view label);

  // By code.
  std::vector<std::string> labels() const { return {labels_.begin(), labels_.end()}; }
  // For each code, the place of its label in `order`, or -1.
  std::vector<int32_t> places_in(std::span<const std::string> order) const;

 private:
  int32_t& slot_of(size_t whole_number);
  int32_t add(std::string label);

  std::deque<std::string> labels_;
  std::vector<int32_t> by_number_;  // most labels are small whole numbers, which need no hashing
  std::unordered_map<std::string_view, int32_t> by_text_;
  int32_t last_ = -1;
};

// For each of some distinct labels, its place in `order`, or -1.
std::vector<int32_t> places_among(std::span<const std::string> labels,
                                  std::span<const std::string> order);

// Two labels that differ only in case or spacing; none if there are no such.
std::vector<std::string> lookalike_labels(std::span<const std::string> labels);

}  // namespace tenon
