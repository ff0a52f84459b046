// What event times say without a model.
#pragma once

#include <span>
#include <vector>

namespace tenon {

// At risk in (entry, exit].
struct AtRisk {
  double entry;
  double exit;
  int cause;  // of the event at exit, from 0; or -1 if there is none
};

// Values at the times asked for; NaN after the last exit.
struct ObservedCurves {
  std::vector<double> survival;  // Kaplan and Meier's, from events of any cause
  // A 95% interval, from Greenwood's variance on the log-log scale.
  std::vector<double> low;
  std::vector<double> high;
  std::vector<std::vector<double>> incidence;  // Aalen and Johansen's, by cause
};

// The times ascend.
ObservedCurves observed_curves(std::span<const AtRisk> spells, int causes,
                               std::span<const double> times);

}  // namespace tenon
