// How the parts of a hazard vary with time, which decides how it is integrated.
#pragma once

#include <cstdint>
#include <vector>

#include "model/design/coding.hpp"

namespace tenon {

struct TimeCourse {
  static constexpr int kNotPolynomial = TimeShape::kNotPolynomial;

  int degree = 0;         // between breaks, as a polynomial in time
  bool singular = false;  // whether it may behave as sqrt(t) or log(t) do near 0
  TimeBreaks breaks{};

  // Makes it the course of a sum with one more term, on the same frame.
  void include(TimeShape shape, const TimeBreaks& more);
  // Appends the breaks of a row of the frame, each plus `shift`, that fall within (from, to).
  void add_breaks(int32_t row, double shift, double from, double to,
                  std::vector<double>& found) const;
};

// Turns breaks within (from, to) into the ascending edges of the pieces between them.
void make_edges(double from, double to, std::vector<double>& breaks);

}  // namespace tenon
