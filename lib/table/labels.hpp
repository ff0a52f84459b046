// Cells as labels.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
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
  const std::vector<std::string>& labels() const& { return labels_; }
  std::vector<std::string> labels() && { return std::move(labels_); }
  // For each code, the place of its label in `order`, or -1.
  std::vector<int32_t> places_in(std::span<const std::string> order) const;

 private:
  // Open addressing: a table of nodes would miss the cache at each of a million labels.
  struct TextSlot {
    uint32_t hash = 0;
    int32_t code = -1;
  };

  int32_t& slot_of(size_t whole_number);
  // The slot that holds the label, or else the empty one where it belongs.
  size_t find_text(std::string_view label, uint32_t hash) const;
  void grow_texts();
  int32_t add(std::string label);

  std::vector<std::string> labels_;
  std::vector<int32_t> by_number_;  // most labels are small whole numbers, which need no hashing
  std::vector<TextSlot> by_text_ = std::vector<TextSlot>(16);  // a power of 2, at most half full
  size_t texts_ = 0;
  int32_t last_ = -1;
};

// For each of some distinct labels, its place in `order`, or -1.
std::vector<int32_t> places_among(std::span<const std::string> labels,
                                  std::span<const std::string> order);

// The labels' indices in the order of levels: numerically if all are numbers, and else by bytes.
std::vector<int32_t> level_order(std::span<const std::string> labels);

// Two labels that differ only in case, spacing or a closing full stop; none if there are no such.
std::vector<std::string> lookalike_labels(std::span<const std::string> labels);

}  // namespace tenon
