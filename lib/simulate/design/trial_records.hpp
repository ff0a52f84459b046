// What simulated trials leave behind: a row of numbers per trial, scenario and analysis.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace tenon {

// Where a basket, or a whole trial, came to its decision.
enum class Ending { final_look, early_futility, early_success, failed_fit };

// The places of a row's numbers.
struct RecordLayout {
  enum OfTrial { kFailed, kWarned, kDuration, kOfTrial };
  enum OfDecision { kSubjects, kEnding, kStatistic, kNull, kOfDecision };
  enum OfEstimate { kTruth, kMean, kLower, kUpper, kOfEstimate };

  int scenarios = 0;
  int analyses = 0;
  int decisions = 0;
  int estimates = 0;

  int decision(int d) const { return kOfTrial + d * kOfDecision; }
  int estimate(int e) const { return decision(decisions) + e * kOfEstimate; }
  size_t row_size() const { return estimate(estimates); }
  size_t rows_per_trial() const { return static_cast<size_t>(scenarios) * analyses; }
};

// `cells` start at a decision's place in a row.
inline bool has_ending(std::span<const double> cells, Ending ending) {
  return cells[RecordLayout::kEnding] == static_cast<double>(ending);
}

struct TrialRecords {
  RecordLayout layout{};
  int trials = 0;
  std::vector<double> numbers{};
  // By row: why its fit failed, or else the first warning of its fits.
  std::map<uint64_t, std::string> messages{};

  static TrialRecords blank(RecordLayout layout, int trials) {
    return {layout, trials,
            std::vector<double>(trials * layout.rows_per_trial() * layout.row_size())};
  }

  size_t index(int trial, int scenario, int analysis) const {
    return (static_cast<size_t>(trial) * layout.scenarios + scenario) * layout.analyses + analysis;
  }
  std::span<double> row(size_t index) {
    return {numbers.data() + index * layout.row_size(), layout.row_size()};
  }
  std::span<const double> row(size_t index) const {
    return {numbers.data() + index * layout.row_size(), layout.row_size()};
  }
};

}  // namespace tenon
