// What a hazard reads from another outcome, as a function of time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "family/expression.hpp"
#include "model/bound_data.hpp"
#include "model/event/event_structure.hpp"
#include "model/event/time_course.hpp"
#include "model/structure.hpp"

namespace tenon {

bool mean_is_predictor(const ResponseModel& response);

// A view: the structure and the data must outlive it. It is asked about times up to `horizon`.
class Marker {
 public:
  Marker(const Structure& structure, const Data& data, Reading reading, double horizon);

  // Whether it is linear in the coefficients and effects, and so has a design.
  bool is_linear() const;
  // Per entry of `subject` and `time`. area() is quickest if each subject's times ascend.
  Design design(std::span<const int32_t> subject, std::span<const double> time) const;
  // At a time for each row of the sheet.
  Expression add_to(Sheet& sheet, std::span<const double> time) const;

  double lag() const { return reading_.lag; }
  // Of the reading itself, between breaks.
  int degree() const;
  // Of the trajectory that it is read from, before the lag.
  const TimeCourse& trajectory() const { return trajectory_; }
  // Appends the times within (from, to) at which it may jump or lose a derivative.
  void add_breaks(int32_t subject, double from, double to, std::vector<double>& found) const;

 private:
  // Rows of the history, at times of the marker's own.
  struct Visits {
    std::vector<int32_t> row;
    std::vector<double> time;
  };

  Visits look_back(std::span<const int32_t> subject, std::span<const double> time) const;
  Rows rows_of(const Visits& visits) const;
  Design predictor_design(int predictor, const Visits& visits, DesignParts parts) const;
  Design area(std::span<const int32_t> subject, std::span<const double> until) const;
  void add_trajectory_breaks(int32_t subject, double shift, double from, double to,
                             std::vector<double>& found) const;

  const Structure* structure_;
  const OutcomeStructure* outcome_;
  const CovariateHistory* history_;
  Reading reading_;
  TimeCourse trajectory_;
};

}  // namespace tenon
