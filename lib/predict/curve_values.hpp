// The summaries along a curve, in one block of memory, since a study may have millions.
#pragma once

#include <span>
#include <vector>

#include "posterior/summary.hpp"

namespace tenon {

class CurveValues {
 public:
  CurveValues() = default;
  CurveValues(size_t times, size_t quantiles) : width_(2 + quantiles), numbers_(times * width_) {}

  size_t size() const { return numbers_.size() / width_; }
  // The mean, the sd and then the quantiles.
  std::span<double> row(size_t place) { return {&numbers_[place * width_], width_}; }
  std::span<const double> row(size_t place) const { return {&numbers_[place * width_], width_}; }

  Summary operator[](size_t place) const {
    const std::span<const double> own = row(place);
    return {.mean = own[0], .sd = own[1], .quantiles = {own.begin() + 2, own.end()}};
  }
  std::vector<Summary> summaries() const {
    std::vector<Summary> all;
    for (size_t place = 0; place < size(); ++place) all.push_back((*this)[place]);
    return all;
  }

 private:
  size_t width_ = 2;
  std::vector<double> numbers_;
};

}  // namespace tenon
