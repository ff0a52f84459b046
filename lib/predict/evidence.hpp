// What a subject's rows, and its survival to a landmark, say about its unknown effects.
#pragma once

#include "predict/cohort.hpp"

namespace tenon {

// A visit without a time always counts.
RowRange visits_until(const BoundCohort& cohort, int outcome, int subject, double until);

struct Landmark {
  double time;
  double visits_until;
  // Whether the event rows say what had happened by then. If not, the subject is taken to be free
  // of every event that cannot recur.
  bool as_observed = false;
};

Likelihood gather_evidence(const BoundCohort& cohort, int subject, const Landmark& landmark);

}  // namespace tenon
