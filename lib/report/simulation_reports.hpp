// The reports of simulated data and of simulated trials.
#pragma once

#include <cstdint>
#include <memory>

#include "report/report.hpp"
#include "simulate/design/trial_plan.hpp"
#include "simulate/simulator.hpp"

namespace tenon {

// The sizes of the tables, and the true parameters. Each table is the part data[NAME], on request.
Report simulation_report(const Simulator& simulator, const Truth& truth, const Observed& observed,
                         uint64_t seed, const ReportOptions& options);

// Of all the design's trials. It holds no timing, so merged shards give the same bytes as one run.
Report design_report(const std::shared_ptr<const TrialPlan>& plan, TrialRecords records,
                     const ReportOptions& options);

}  // namespace tenon
