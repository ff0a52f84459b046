// The thresholds of final success: as the design gives them, or calibrated.
#pragma once

#include <string>
#include <vector>

#include "posterior/sample_statistics.hpp"
#include "simulate/design/trial_plan.hpp"

namespace tenon {

struct FinalThreshold {
  double value;
  double mcse = kUndefined;  // if it is calibrated
};

// Per decision. A calibrated one is the most lenient that keeps the share of errors among these
// trials at or under the goal; if there is none, a warning says so.
std::vector<FinalThreshold> final_thresholds(const TrialPlan& plan, const TrialRecords& records,
                                             int analysis, std::vector<std::string>& warnings);

}  // namespace tenon
