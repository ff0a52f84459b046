#include "simulate/design/characteristics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

using At = RecordLayout;
using Row = std::span<const double>;

void add_decisions(Row row, const RecordLayout& layout, const DecisionRule& rule,
                   std::span<const FinalThreshold> thresholds, Characteristics& all) {
  int nulls = 0, errors = 0, alternatives = 0, found = 0;
  double subjects = 0;
  for (int d = 0; d < layout.decisions; ++d) {
    const Row cells = row.subspan(layout.decision(d));
    const bool success = is_success(cells, rule, thresholds[d]);
    const bool null = cells[At::kNull] != 0;
    DecisionRates& rates = all.decisions[d];
    rates.success.add(success);
    (null ? rates.type_one_error : rates.power).add(success);
    rates.early_futility.add(has_ending(cells, Ending::early_futility));
    rates.early_success.add(has_ending(cells, Ending::early_success));
    rates.subjects.add(cells[At::kSubjects]);
    subjects += cells[At::kSubjects];
    ++(null ? nulls : alternatives);
    (null ? errors : found) += success;
  }
  all.subjects.add(subjects);
  if (nulls > 0) all.family_wise_error.add(errors > 0);
  if (alternatives == 0) return;
  all.power_any.add(found > 0);
  all.power_all.add(found == alternatives);
}

void add_estimate(Row cells, EstimateErrors& errors) {
  const double truth = cells[At::kTruth];
  const double error = cells[At::kMean] - truth;
  errors.truth.add(truth);
  errors.width.add(cells[At::kUpper] - cells[At::kLower]);
  if (std::isnan(error)) return;
  errors.bias.add(error);
  errors.squared_error.add(error * error);
  errors.coverage.add(cells[At::kLower] <= truth && truth <= cells[At::kUpper]);
}

// Messages that begin alike, but for their numbers, are of one kind.
std::string kind_of(std::string message) {
  constexpr size_t kTelling = 40;
  std::erase_if(message, [](char c) { return c >= '0' && c <= '9'; });
  return message.substr(0, kTelling);
}

void add_trouble(bool failed, int trial, const std::string& message, Characteristics& all) {
  ++(failed ? all.failed : all.warned);
  const std::string kind = kind_of(message);
  for (TrialTrouble& trouble : all.troubles) {
    if (trouble.failed != failed || kind_of(trouble.message) != kind) continue;
    ++trouble.count;
    return;
  }
  all.troubles.push_back({failed, 1, trial + 1, message});
}

Characteristics characterise(const TrialPlan& plan, const TrialRecords& records, int scenario,
                             int analysis, std::span<const FinalThreshold> thresholds) {
  const RecordLayout& layout = records.layout;
  Characteristics all{scenario, analysis};
  all.decisions.resize(layout.decisions);
  all.estimates.resize(layout.estimates);
  for (int trial = 0; trial < records.trials; ++trial) {
    const size_t index = records.index(trial, scenario, analysis);
    const Row row = records.row(index);
    add_decisions(row, layout, plan.design().success, thresholds, all);
    all.duration.add(row[At::kDuration]);
    for (int e = 0; e < layout.estimates; ++e)
      add_estimate(row.subspan(layout.estimate(e)), all.estimates[e]);
    if (const auto message = records.messages.find(index); message != records.messages.end()) {
      add_trouble(row[At::kFailed] != 0, trial, message->second, all);
    }
  }
  return all;
}

void warn_of_troubles(const TrialDesign& design, DesignResults& results) {
  int64_t warned = 0;
  for (const Characteristics& all : results.characteristics) {
    warned += all.warned;
    if (all.failed == 0) continue;
    results.warnings.push_back(fmt::format(
        "A fit of {} failed in {} of {} trials of {}. Baskets still open count as without success, "
        "so error rates and power may be too low by up to {:.2g}.",
        in_quotes(design.analyses[all.analysis].name), all.failed, design.trials,
        in_quotes(design.scenarios[all.scenario].name), 1.0 * all.failed / design.trials));
  }
  if (warned == 0) return;
  results.warnings.push_back(fmt::format(
      "Fits gave warnings in {}, whose results are used. The table of failures lists them.",
      count_of(warned, "analysed trial")));
}

}  // namespace

void TrialMean::add(double x) {
  if (std::isnan(x)) return;
  const double before = count_ > 0 ? value() : 0;
  ++count_;
  sum_ += x;
  squares_ += (x - before) * (x - value());
}

double TrialMean::mcse() const {
  return count_ > 1 ? std::sqrt(std::max(squares_, 0.0)) / count_ : kUndefined;
}

bool is_success(Row cells, const DecisionRule& rule, FinalThreshold threshold) {
  if (!has_ending(cells, Ending::final_look)) return has_ending(cells, Ending::early_success);
  return DecisionRule{{}, rule.above, threshold.value}.is_met(cells[At::kStatistic]);
}

DesignResults summarise_trials(const TrialPlan& plan, const TrialRecords& records) {
  DesignResults results{{}, {}, plan.simulator(0).warnings()};
  for (int a = 0; a < records.layout.analyses; ++a) {
    results.thresholds.push_back(final_thresholds(plan, records, a, results.warnings));
  }
  for (int s = 0; s < records.layout.scenarios; ++s) {
    for (int a = 0; a < records.layout.analyses; ++a) {
      results.characteristics.push_back(characterise(plan, records, s, a, results.thresholds[a]));
    }
  }
  warn_of_troubles(plan.design(), results);
  return results;
}

}  // namespace tenon
