// What is asked of a prediction or a score.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace tenon {

inline constexpr int kDefaultTimes = 50;
inline constexpr int kMaxPredictionTimes = 2000;
inline constexpr int kMaxPredictionDraws = 65536;
inline constexpr int kMaxCalibrationGroups = 100;

// New rows for an outcome. Tables with one name are taken to be one table.
struct OutcomeTable {
  std::string outcome;  // its name; or a `data` key, for all the outcomes that have that key
  Table table;
};

// A column, and a value as it would be typed in a cell.
struct CovariateValue {
  std::string column;
  std::string value;
};

enum class PredictionScale { response, link };

struct PredictionSettings {
  std::vector<OutcomeTable> data{};  // none: the rows that were fitted

  std::optional<double> from{};     // the landmark; each subject's last visit, or 0 for populations
  std::optional<double> horizon{};  // the last time that was fitted
  std::vector<double> times{};      // in place of a grid up to the horizon
  PredictionScale scale = PredictionScale::response;
  bool events = true;  // if not, trajectories alone, as a fit's figures draw them
  std::vector<double> probabilities{0.025, 0.5, 0.975};

  // For subjects.
  std::vector<std::string> subjects{};  // only those with these labels
  bool noise = false;                   // new measurements, in place of their means

  // For populations.
  std::vector<CovariateValue> at{};   // given to everybody; without data, the whole profile
  std::string by{};                   // everybody is put in each of its levels; baskets by default
  std::vector<std::string> levels{};  // of `by`, the reference first; by default those fitted
  bool typical = false;               // random effects at zero, in place of averaged over
  bool measures = true;               // whether to find medians, restricted means and ranks
  int most_subjects = 0;              // that a fit's figures average over; 0 is all
  std::vector<double> thresholds{};
  std::string measure{};  // that they apply to: "median" if there are events, and else "mean"

  // For scores.
  std::string outcome{};  // by default, every event outcome
  int groups = 0;         // of the calibration table; 0 chooses by the number of subjects

  int draws = 0;  // 0 chooses by the work
  uint64_t seed = 1;
  int threads = 0;  // 0: one per processor. Never changes a result.
};

}  // namespace tenon
