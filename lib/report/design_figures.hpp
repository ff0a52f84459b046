// The figures of a design's report.
#pragma once

#include "report/plot/figure.hpp"
#include "simulate/design/characteristics.hpp"

namespace tenon {

// The probability of success against the truth: for each scenario that varies a parameter, or else
// over all scenarios.
Figure power_figure(const TrialPlan& plan, const DesignResults& results);
// The probability of success of each basket, in a panel for each scenario.
Figure basket_figure(const TrialPlan& plan, const DesignResults& results);

}  // namespace tenon
