// The design file: a study, its scenarios, the models that analyse it and the rules that decide.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "posterior/fit_options.hpp"
#include "simulate/study.hpp"

namespace tenon {

inline constexpr int kMaxTrials = 10'000'000;
inline constexpr int kMaxScenarios = 1'000;

// Stands for each basket's label in a quantity.
inline constexpr std::string_view kBasketSlot = "{basket}";

// A quantity as the design file writes it.
struct QuantityText {
  std::string key{};
  std::string text{};
};

// It is met when the quantity's posterior mean, a probability if it is a comparison, is past the
// threshold.
struct DecisionRule {
  QuantityText quantity{};
  bool above = true;
  double threshold = 0;

  bool is_met(double mean) const { return above ? mean > threshold : mean < threshold; }
};

struct InterimLook {
  enum class Trigger { subjects, subjects_per_basket, events, time };

  Trigger trigger = Trigger::subjects;
  double at = 0;
  std::optional<double> wait{};  // further follow-up before the data are cut
  std::optional<DecisionRule> futility{};
  std::optional<DecisionRule> success{};
};

struct TrialScenario {
  std::string name{};
  TruthSpec truth{};
  // Per decision, whether success is an error. If empty, the true parameters settle it.
  std::vector<bool> null{};
  // If it is one point of a scenario with `vary`: that one's name, the key and its value here.
  std::string curve{};
  std::string varied{};
  double value = 0;
};

struct TrialAnalysis {
  std::string name{};
  Spec spec{};
  FitOptions options{};
  std::optional<double> threshold{};  // its own for final success
  // Pieces of the quantities' text, each with what stands for it in this model.
  std::vector<std::pair<std::string, std::string>> substitutes{};
};

struct CalibrationGoal {
  double type_one_error = 0;
  bool per_basket = false;       // a threshold for each basket; otherwise one, family-wise
  std::vector<int> scenarios{};  // the error is held in each of these
};

struct TrialDesign {
  // Model files and the covariate table are looked for in `directory`.
  static TrialDesign from_text(std::string text, std::string directory = {});
  static TrialDesign from_file(const std::string& path);

  std::string text{};
  std::vector<std::string> model_files{};  // the paths that were read
  Spec model{};                            // the one that data are drawn from
  Study study{};
  int trials = 1000;  // per scenario
  uint64_t seed = 1;

  std::vector<TrialScenario> scenarios{};
  std::vector<TrialAnalysis> analyses{};
  std::vector<InterimLook> looks{};
  std::optional<int> final_events{};  // the final look comes as soon as there are this many
  DecisionRule success{};
  // Whether each basket has a decision of its own, because the rules name {basket}.
  bool per_basket = false;
  std::vector<QuantityText> estimates{};
  double level = 0.95;  // of the estimates' intervals
  std::optional<CalibrationGoal> calibration{};

  int decisions() const { return per_basket ? static_cast<int>(study.baskets.levels.size()) : 1; }
};

}  // namespace tenon
