// A design, checked against its models and ready to run. Immutable.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "simulate/design/measure.hpp"
#include "simulate/design/trial_records.hpp"
#include "simulate/simulator.hpp"

namespace tenon {

struct PlannedEstimate {
  std::string name;
  int decision;  // the basket that it names, or -1
  Measure truth;
};

struct PlannedAnalysis {
  struct Look {
    std::vector<Measure> futility{};  // per decision; empty if the look has no such rule
    std::vector<Measure> success{};
  };

  Spec spec;
  // From a whole trial, for a look that comes before some basket has a subject.
  std::shared_ptr<const Structure> structure;
  std::vector<Look> looks{};
  std::vector<Measure> success{};  // per decision
  std::vector<Measure> estimates{};
};

class TrialPlan {
 public:
  // Tables and the fit are as for a Simulator. Set the design's trials and seed first.
  explicit TrialPlan(TrialDesign design, std::span<const Table> tables = {},
                     const std::shared_ptr<const Fit>& fit = nullptr);

  const TrialDesign& design() const { return design_; }
  const Simulator& simulator(int scenario) const { return simulators_[scenario]; }
  const PlannedAnalysis& analysis(int index) const { return analyses_[index]; }
  const std::vector<PlannedEstimate>& estimates() const { return estimates_; }
  // Whether success would be an error, in a trial with these true parameters.
  bool is_null(int scenario, int decision, std::span<const double> values) const;
  RecordLayout layout() const;
  // Of everything that the trials depend on.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  void plan_scenarios(std::span<const Table> tables, const std::shared_ptr<const Fit>& fit);
  void plan_truths();
  PlannedAnalysis plan_analysis(const TrialAnalysis& analysis) const;
  void check_nulls() const;
  void take_fingerprint(const Fit* fit);

  TrialDesign design_;
  std::vector<Simulator> simulators_;
  std::vector<Measure> hypotheses_;  // per decision; none if every scenario states its nulls
  std::vector<PlannedEstimate> estimates_;
  std::vector<PlannedAnalysis> analyses_;
  uint64_t fingerprint_ = 0;
};

}  // namespace tenon
