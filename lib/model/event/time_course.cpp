#include "model/event/time_course.hpp"

#include <algorithm>

#include "numeric/lists.hpp"

namespace tenon {
namespace {

void merge(std::vector<double>& times, const std::vector<double>& more) {
  times.insert(times.end(), more.begin(), more.end());
  sort_distinct(times);
}

}  // namespace

void TimeCourse::include(TimeShape shape, const TimeBreaks& more) {
  degree = std::max(degree, shape.degree);
  singular = singular || shape.degree >= kNotPolynomial;
  merge(breaks.common, more.common);
  breaks.by_row.resize(std::max(breaks.by_row.size(), more.by_row.size()));
  for (size_t row = 0; row < more.by_row.size(); ++row) merge(breaks.by_row[row], more.by_row[row]);
}

void TimeCourse::add_breaks(int32_t row, double shift, double from, double to,
                            std::vector<double>& found) const {
  const auto add = [&](const std::vector<double>& times) {
    for (const double time : times) {
      if (from < time + shift && time + shift < to) found.push_back(time + shift);
    }
  };
  add(breaks.common);
  if (!breaks.by_row.empty()) add(breaks.by_row[row]);
}

void make_edges(double from, double to, std::vector<double>& breaks) {
  breaks.push_back(from);
  breaks.push_back(to);
  sort_distinct(breaks);
}

}  // namespace tenon
