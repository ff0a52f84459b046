// A design's operating characteristics, each with its Monte Carlo error.
#pragma once

#include <string>
#include <vector>

#include "simulate/design/thresholds.hpp"

namespace tenon {

// The mean of a number over trials, or the share in which something holds. NaN without any.
class TrialMean {
 public:
  // NaN is left out.
  void add(double x);
  int count() const { return count_; }
  double value() const { return count_ > 0 ? sum_ / count_ : kUndefined; }
  double mcse() const;

 private:
  int count_ = 0;
  double sum_ = 0;
  double squares_ = 0;  // about the mean
};

// A trial whose fit failed counts as one without success.
struct DecisionRates {
  TrialMean success;
  TrialMean type_one_error;  // among the trials in which success is an error
  TrialMean power;           // among the others
  TrialMean early_futility;
  TrialMean early_success;
  TrialMean subjects;
};

// Of the posterior mean and the central interval, at the last look of trials that did not fail.
struct EstimateErrors {
  TrialMean truth;
  TrialMean bias;
  TrialMean squared_error;
  TrialMean coverage;
  TrialMean width;
};

// The trials whose fits failed, or warned, with one message but for its numbers.
struct TrialTrouble {
  bool failed;
  int count;
  int first_trial;  // from 1
  std::string message;
};

// Of one analysis in one scenario.
struct Characteristics {
  int scenario = 0;
  int analysis = 0;
  TrialMean family_wise_error{};  // among the trials with any null
  TrialMean power_any{};          // these two among the trials with any alternative
  TrialMean power_all{};
  TrialMean subjects{};
  TrialMean duration{};
  int failed = 0;
  int warned = 0;
  std::vector<DecisionRates> decisions{};
  std::vector<EstimateErrors> estimates{};
  std::vector<TrialTrouble> troubles{};
};

struct DesignResults {
  std::vector<std::vector<FinalThreshold>> thresholds;  // per analysis and decision
  std::vector<Characteristics> characteristics;         // by scenario, then analysis
  std::vector<std::string> warnings;
};

DesignResults summarise_trials(const TrialPlan& plan, const TrialRecords& records);

// Whether a decision ended in success; `cells` start at its place in a row.
bool is_success(std::span<const double> cells, const DecisionRule& rule, FinalThreshold threshold);

}  // namespace tenon
