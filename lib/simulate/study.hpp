// The study file: who is enrolled, when they are seen, and what is true.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulate/random_formula.hpp"
#include "spec/spec.hpp"

namespace tenon {

struct TomlValue;

inline constexpr int kMaxSimulatedRows = 20'000'000;  // of one table

// A column of labels, each with a size, a ratio or a probability.
struct WeightedLevels {
  std::string column{};
  std::vector<std::string> levels{};  // in the file's order
  std::vector<double> weights{};

  bool empty() const { return levels.empty(); }
};

struct StudyCovariate {
  WeightedLevels factor;  // has the column's name, and no levels if there is a formula
  std::optional<RandomFormula> formula{};
};

struct VisitSchedule {
  std::vector<double> times{};  // since enrolment; none if the file has no `visits`
  double jitter = 0;            // these two do not apply at time 0
  double missed = 0;
};

// With neither, everybody enrols at time 0.
struct Accrual {
  std::vector<double> rates{};  // of Poisson arrivals: one for the study, or one per basket
  double duration = 0;          // of uniform arrivals

  bool is_instant() const { return rates.empty() && duration == 0; }
};

// Where the parameters come from that `values` does not give.
enum class TruthSource { values, prior, fit };

struct TruthSpec {
  std::string key = "parameters";       // where the values are in the file
  std::optional<TruthSource> source{};  // by default the fit, if there is one
  // One number for every parameter that the key is a prefix of, or one each.
  std::vector<Keyed<std::vector<double>>> values{};

  // Each takes the place of the values whose keys it is a prefix of.
  void replace(const std::vector<Keyed<std::vector<double>>>& newer);
};

// By default: the model's own subjects, at a draw from a fit.
struct Study {
  // The covariate table is looked for in `directory`.
  static Study from_text(const std::string& text, std::string directory = {});
  static Study from_file(const std::string& path);

  std::string directory{};
  TruthSpec truth{};

  int subjects = 0;  // in all; zero for those of the covariate table, or else the model's own
  WeightedLevels baskets{};
  WeightedLevels arms{};  // randomised in these ratios, within each basket
  std::string covariate_table{};
  std::vector<StudyCovariate> covariates{};

  VisitSchedule visits{};
  Accrual accrual{};
  std::optional<RandomFormula> dropout{};  // the time to it
  std::optional<double> follow_up{};       // the longest for a subject
  std::optional<double> end{};             // since the study opened

  std::string subject_column = "id";  // for a model without a `subject` key
  std::vector<std::string> recurrent{};
  int spells = 1;           // per subject, of an outcome with repeated = true
  int binomial_trials = 1;  // of a response written cbind(successes, failures)
  // Whether levels, knots, cuts and default priors are those of the model on its own data.
  bool learn_from_data = false;

  bool has_new_subjects() const { return subjects > 0 || !covariate_table.empty(); }
};

// The study's keys of a document, which may hold `other_keys` besides.
Study read_study(const TomlValue& document, std::vector<std::string> other_keys);
// `parameters` and `from`, of a document or a scenario, on top of those already read.
void read_truth(const TomlValue& table, TruthSpec& truth);

}  // namespace tenon
