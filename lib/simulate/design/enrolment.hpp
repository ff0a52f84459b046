// The course of one trial in calendar time: who is in it at each look, and for how long.
#pragma once

#include <optional>
#include <vector>

#include "simulate/design/trial_design.hpp"
#include "simulate/simulator.hpp"

namespace tenon {

// A view: the design and the simulation must outlive it.
class Enrolment {
 public:
  Enrolment(const TrialDesign& design, const Simulation& simulation);

  // Goes on to a look. Returns false, and changes nothing, if the study would end first.
  bool reach(const InterimLook& look);
  void reach_end();
  // Its subjects stay in the trial, but no more enrol.
  void close(int decision);

  // For Simulator::observe().
  std::vector<double> followed() const;
  int subjects(int decision) const;
  bool lacks_a_basket() const;
  // The time from opening until now, or until the last follow-up; NaN without accrual.
  double duration() const;

 private:
  enum class Standing : char { waiting, enrolled, turned_away };

  int decision_of(int subject) const;
  double last_time() const;
  std::optional<double> time_of_event(int number) const;
  bool reach_count(const InterimLook& look);
  void move_to(double time);

  const TrialDesign& design_;
  const Simulation& simulation_;
  std::vector<double> entry_;  // later than the cohort's where enrolment has paused
  std::vector<Standing> standing_;
  double now_ = 0;
};

}  // namespace tenon
