#include "report/plot/ruler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tenon {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kPadding = 0.04;      // of the range, at each free end
constexpr double kResolution = 1e-12;  // a range narrower than this share of its ends is a point
constexpr double kSlack = 1e-9;        // lets a tick sit on a limit despite rounding

// The values that some marks need an axis to cover.
std::vector<double> reach(const Marks& marks, bool across) {
  std::vector<double> values = across ? marks.x : marks.y;
  if (across == (marks.kind == Marks::Kind::spans)) {
    values.insert(values.end(), marks.low.begin(), marks.low.end());
    values.insert(values.end(), marks.high.begin(), marks.high.end());
  }
  if (marks.kind != Marks::Kind::bars) return values;
  if (!across) {
    values.push_back(0);
    return values;
  }
  const double half = bar_pitch(marks) / 2;
  for (const double x : marks.x) values.insert(values.end(), {x - half, x + half});
  return values;
}

// Enough digits to tell apart numbers that are `step` apart, on an axis that reaches `largest`.
std::string tick_label(double value, double step, double largest) {
  const int last_digit = static_cast<int>(std::floor(std::log10(step) + kSlack));
  if (largest < 1e7 && largest >= 1e-4) {
    return fmt::format("{:.{}f}", value, std::max(-last_digit, 0));
  }
  if (value == 0) return "0";
  const int first_digit = static_cast<int>(std::floor(std::log10(std::abs(value)) + kSlack));
  return fmt::format("{:.{}e}", value, std::max(first_digit - last_digit, 0));
}

// Multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> linear_ticks(double from, double to, int at_most, bool whole_numbers) {
  const double least_step = std::max((to - from) / at_most, whole_numbers ? 1.0 : 0.0);
  const double power = std::pow(10.0, std::floor(std::log10(least_step)));
  std::vector<Tick> ticks;
  for (const double multiple : {1, 2, 5, 10}) {
    const double step = multiple * power;
    const double first = std::ceil(from / step - kSlack);
    const double count = std::floor(to / step + kSlack) - first + 1;
    if (!std::isfinite(count) || (count < 2 && !ticks.empty())) break;
    ticks.clear();
    for (int i = 0; i < count; ++i) {
      const double value = (first + i) * step + 0.0;  // adding 0 turns -0 into 0
      ticks.push_back({value, tick_label(value, step, std::max(-from, to))});
    }
    if (count <= at_most + 1) break;
  }
  return ticks;
}

// The limits are logarithms to base 10.
std::vector<Tick> logarithmic_ticks(double from, double to, int at_most) {
  const double decades = to - from;
  if (decades < 1) return linear_ticks(std::pow(10.0, from), std::pow(10.0, to), at_most, false);
  const int stride = static_cast<int>(std::ceil(decades / at_most));
  std::vector<double> multiples = {1};
  if (2 * decades <= at_most) multiples = {1, 3};
  if (3 * decades <= at_most) multiples = {1, 2, 5};
  std::vector<Tick> ticks;
  for (int power = stride * static_cast<int>(std::floor(from / stride)); power <= to + kSlack;
       power += stride) {
    for (const double multiple : multiples) {
      const double value = multiple * std::pow(10.0, power);
      if (std::log10(value) < from - kSlack || std::log10(value) > to + kSlack) continue;
      ticks.push_back({value, tick_label(value, value, value)});
    }
  }
  return ticks;
}

}  // namespace

Ruler::Ruler(const Panel& panel, Direction direction)
    : axis_(direction == Direction::across ? &panel.x : &panel.y),
      start_(kInfinite),
      end_(-kInfinite) {
  if (!axis_->categories.empty()) {
    start_ = -0.5;
    end_ = static_cast<double>(axis_->categories.size()) - 0.5;
    if (direction == Direction::up) std::swap(start_, end_);
    return;
  }
  for (const Marks& marks : panel.marks) {
    for (const double value : reach(marks, direction == Direction::across)) {
      const double place = transformed(value);
      if (!std::isfinite(place)) continue;
      start_ = std::min(start_, place);
      end_ = std::max(end_, place);
    }
  }
  const auto given = [&](std::optional<double> limit) {
    return limit && std::isfinite(transformed(*limit));
  };
  if (given(axis_->from)) start_ = transformed(*axis_->from);
  if (given(axis_->to)) end_ = transformed(*axis_->to);
  if (!std::isfinite(end_ - start_)) start_ = end_ = 0;

  const double size = std::max(std::abs(start_), std::abs(end_));
  const bool has_length = end_ - start_ > kResolution * size;
  const double padding = has_length ? kPadding * (end_ - start_) : size > 0 ? size / 10 : 1;
  if (!has_length) end_ = start_;
  if (!given(axis_->from)) start_ -= padding;
  if (!given(axis_->to) || !has_length) end_ += padding;
}

double Ruler::transformed(double value) const {
  return axis_->logarithmic ? std::log10(value) : value;
}

double Ruler::share(double value) const { return (transformed(value) - start_) / (end_ - start_); }

std::vector<Tick> Ruler::ticks(int at_most) const {
  std::vector<Tick> ticks;
  if (!axis_->ticks) return ticks;
  for (const std::string& name : axis_->categories) {
    ticks.push_back({static_cast<double>(ticks.size()), name});
  }
  if (!ticks.empty()) return ticks;
  return axis_->logarithmic ? logarithmic_ticks(start_, end_, at_most)
                            : linear_ticks(start_, end_, at_most, axis_->whole_numbers);
}

double bar_pitch(const Marks& bars) {
  double pitch = kInfinite;
  for (size_t i = 1; i < bars.x.size(); ++i) {
    pitch = std::min(pitch, std::abs(bars.x[i] - bars.x[i - 1]));
  }
  return std::isfinite(pitch) ? pitch : 1;
}

}  // namespace tenon
