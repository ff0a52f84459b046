// How an expression varies with time: its shape, and where its pieces meet.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/design/coding.hpp"

namespace tenon {

TimeShape time_shape_of(const Expr& expr, const std::string& time);

class BreakFinder {
 public:
  BreakFinder(const Frame& frame, const std::string& time, double from, double to)
      : frame_(frame), time_(time), from_(from), to_(to) {}

  // Where a comparison, abs(), pmin() or pmax() within the expression switches.
  void add_switches(const Expr& expr);
  // Where the expression passes any of the levels, such as a spline's knots.
  void add_crossings(const Expr& expr, std::span<const double> levels);

  TimeBreaks finish();

 private:
  std::vector<double> at(const Expr& expr, std::span<const int32_t> rows,
                         std::span<const double> times) const;
  void solve_line(const Expr& expr, std::span<const int32_t> rows, std::span<const double> levels);
  void search(const Expr& expr, std::span<const int32_t> rows, double level);
  void record(const Expr& expr, std::span<const int32_t> rows, std::span<const double> times);

  const Frame& frame_;
  const std::string& time_;
  double from_;
  double to_;
  TimeBreaks breaks_;
};

}  // namespace tenon
