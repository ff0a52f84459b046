// Rows of a frame, possibly at other times than their own, and expressions evaluated on them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "spec/expression.hpp"
#include "table/frame.hpp"

namespace tenon {

// A view: the frame and the spans must outlive it.
class Rows {
 public:
  // Every row, as it is.
  Rows(const Frame& frame) : frame_(&frame), size_(frame.rows()) {}
  // Row index[i], with times[i] in the column `time`, which the frame need not have. Rows may
  // repeat.
  Rows(const Frame& frame, std::span<const int32_t> index, std::string_view time,
       std::span<const double> times)
      : frame_(&frame), size_(index.size()), index_(index), time_(time), times_(times) {}

  const Frame& frame() const { return *frame_; }
  size_t size() const { return size_; }
  int32_t frame_row(size_t i) const { return index_.empty() ? static_cast<int32_t>(i) : index_[i]; }
  bool replaces(std::string_view column) const { return !time_.empty() && column == time_; }

  // These may hold NaN or infinities.
  std::vector<double> evaluate(const Expr& expr) const;
  std::vector<double> differentiate(const Expr& expr, std::string_view variable) const;
  Expr freeze_scales(const Expr& expr) const;

  // Refuses values of `expr` that are not finite, naming the row and showing its cells.
  void require_finite(const Expr& expr, std::span<const double> values) const;

 private:
  class Lookup;

  const Frame* frame_;
  size_t size_;
  std::span<const int32_t> index_{};
  std::string_view time_{};
  std::span<const double> times_{};
};

}  // namespace tenon
