#include "simulate/design/trial_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/random.hpp"
#include "numeric/wording.hpp"
#include "simulate/data_table.hpp"
#include "simulate/design/digest.hpp"

namespace tenon {
namespace {

constexpr double kMaxRecordedNumbers = 250e6;
constexpr uint64_t kRehearsalStream = uint64_t{1} << 63;  // far from those of trials

// Returns whether there was any.
bool replace_all(std::string& text, std::string_view from, std::string_view to) {
  size_t at = from.empty() ? text.npos : text.find(from);
  const bool found = at != text.npos;
  for (; at != text.npos; at = text.find(from, at + to.size())) text.replace(at, from.size(), to);
  return found;
}

// One for each basket, if it names {basket}.
std::vector<QuantityText> for_baskets(const QuantityText& quantity, const Study& study) {
  std::vector<QuantityText> filled;
  for (const std::string& label : study.baskets.levels) {
    if (!replace_all(filled.emplace_back(quantity).text, kBasketSlot, quote_label(label))) break;
  }
  if (filled.empty()) filled.push_back(quantity);
  return filled;
}

// If there is one text, every decision shares it.
std::vector<Measure> measures_of(const QuantityText& quantity, size_t count, const Study& study,
                                 const Fit& like) {
  std::vector<Measure> measures;
  for (const QuantityText& text : for_baskets(quantity, study)) measures.emplace_back(text, like);
  measures.resize(count, Measure(measures.front()));
  return measures;
}

Fit empty_fit(const Structure& structure) {
  Fit fit;
  fit.structure = std::make_shared<const Structure>(structure);
  fit.parameters = structure.layout.parameters;
  return fit;
}

template <class Action>
auto in_context(const std::string& context, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("In {}: {}", context, error.what()), error.place());
  }
}

void check_threshold(const Measure& measure, double threshold, const std::string& key) {
  if (!measure.is_condition() || (threshold >= 0 && threshold <= 1)) return;
  throw key_error(
      key, fmt::format("its mean is a probability, so the threshold lies from 0 to 1, not at {}.",
                       threshold));
}

// Writes the design's quantities in the terms of one analysis.
class Translator {
 public:
  Translator(const TrialDesign& design, const TrialAnalysis& analysis, const Structure& structure)
      : design_(design),
        analysis_(analysis),
        like_(empty_fit(structure)),
        used_(analysis.substitutes.size()) {}

  std::vector<Measure> measures(QuantityText quantity, size_t count) {
    for (size_t k = 0; k < used_.size(); ++k) {
      const auto& [from, to] = analysis_.substitutes[k];
      if (replace_all(quantity.text, from, "(" + to + ")")) used_[k] = true;
    }
    return measures_of(quantity, count, design_.study, like_);
  }

  std::vector<Measure> rule(const std::optional<DecisionRule>& rule) {
    if (!rule) return {};
    std::vector<Measure> found = measures(rule->quantity, design_.decisions());
    check_threshold(found.front(), rule->threshold, rule->quantity.key);
    return found;
  }

  void refuse_unused_substitutes() const {
    const auto unused = std::find(used_.begin(), used_.end(), false);
    if (unused == used_.end()) return;
    throw key_error("substitute",
                    fmt::format("no rule or estimate holds the text {}. Spell it as they do.",
                                in_quotes(analysis_.substitutes[unused - used_.begin()].first)));
  }

 private:
  const TrialDesign& design_;
  const TrialAnalysis& analysis_;
  const Fit like_;
  std::vector<bool> used_;
};

}  // namespace

TrialPlan::TrialPlan(TrialDesign design, std::span<const Table> tables,
                     const std::shared_ptr<const Fit>& fit)
    : design_(std::move(design)) {
  if (design_.trials < 1 || design_.trials > kMaxTrials) {
    throw Error(Status::invalid_argument,
                fmt::format("The number of trials must be from 1 to {}.", kMaxTrials));
  }
  plan_scenarios(tables, fit);
  plan_truths();
  const double numbers =
      1.0 * design_.trials * static_cast<double>(layout().rows_per_trial() * layout().row_size());
  if (numbers > kMaxRecordedNumbers) {
    throw Error(
        Status::limit,
        fmt::format("The trials would record {:.0f} numbers, and the limit is {:.0f}. Run fewer "
                    "trials, or split the scenarios among several designs.",
                    numbers, kMaxRecordedNumbers));
  }
  check_nulls();
  for (const TrialAnalysis& analysis : design_.analyses) {
    analyses_.push_back(in_context("the analysis " + in_quotes(analysis.name),
                                   [&] { return plan_analysis(analysis); }));
  }
  take_fingerprint(fit.get());
}

void TrialPlan::plan_scenarios(std::span<const Table> tables,
                               const std::shared_ptr<const Fit>& fit) {
  std::vector<Spec> analyses;
  for (const TrialAnalysis& analysis : design_.analyses) analyses.push_back(analysis.spec);
  Study study = design_.study;
  study.truth = design_.scenarios.front().truth;
  const Simulator first(design_.model, std::move(study), tables, fit, analyses);
  for (const TrialScenario& scenario : design_.scenarios)
    simulators_.push_back(first.with_truth(scenario.truth));
}

void TrialPlan::plan_truths() {
  const Fit like = empty_fit(simulators_.front().structure());
  const auto is_stated = [](const TrialScenario& scenario) { return !scenario.null.empty(); };
  in_context("the model that data are drawn from", [&] {
    if (!std::ranges::all_of(design_.scenarios, is_stated)) {
      hypotheses_ = measures_of(design_.success.quantity, design_.decisions(), design_.study, like);
    }
    for (const QuantityText& estimate : design_.estimates) {
      const std::vector<QuantityText> texts = for_baskets(estimate, design_.study);
      for (int k = 0; k < std::ssize(texts); ++k) {
        const bool is_own = design_.per_basket && texts[k].text != estimate.text;
        estimates_.push_back({texts[k].text, is_own ? k : -1, Measure(texts[k], like)});
      }
    }
  });
}

// A rehearsal of each scenario also shows up what is wrong with the study before any trial runs.
void TrialPlan::check_nulls() const {
  for (size_t s = 0; s < simulators_.size(); ++s) {
    const TrialScenario& scenario = design_.scenarios[s];
    Random random(design_.seed, kRehearsalStream);
    const Simulation rehearsal = in_context("the scenario " + in_quotes(scenario.name),
                                            [&] { return simulators_[s].simulate(random); });
    const auto is_settled = [&](const Measure& hypothesis) {
      return hypothesis.is_condition() && !std::isnan(hypothesis.value_at(rehearsal.truth.values));
    };
    if (!scenario.null.empty() || std::ranges::all_of(hypotheses_, is_settled)) continue;
    throw key_error(
        "scenario." + scenario.name,
        "its parameters do not say whether success would be an error. Write the quantity of "
        "[success] as a comparison of parameters that have true values, or give the key `null`.");
  }
}

PlannedAnalysis TrialPlan::plan_analysis(const TrialAnalysis& analysis) const {
  const Simulator& simulator = simulators_.front();
  PlannedAnalysis planned{analysis.spec, nullptr};
  declare_labels(simulator.responses(), planned.spec);
  Random random(design_.seed, kRehearsalStream);
  const Observed observed = simulator.observe(simulator.simulate(random));
  planned.structure = Model(planned.spec, to_tables(observed.tables)).structure();

  Translator translator(design_, analysis, *planned.structure);
  planned.success = translator.rule(design_.success);
  if (analysis.threshold)
    check_threshold(planned.success.front(), *analysis.threshold, "threshold");
  for (const InterimLook& look : design_.looks) {
    planned.looks.push_back({translator.rule(look.futility), translator.rule(look.success)});
  }
  for (const QuantityText& estimate : design_.estimates) {
    const size_t count = for_baskets(estimate, design_.study).size();
    for (Measure& measure : translator.measures(estimate, count))
      planned.estimates.push_back(std::move(measure));
  }
  translator.refuse_unused_substitutes();
  return planned;
}

void TrialPlan::take_fingerprint(const Fit* fit) {
  Digest digest;
  digest.add(fmt::format("{} {} {}", TENON_VERSION, design_.seed, design_.trials));
  digest.add(design_.text);
  digest.add(design_.model.text);
  for (const TrialAnalysis& analysis : design_.analyses) digest.add(analysis.spec.text);
  digest.add(to_csv(simulators_.front().covariate_table(), false));
  if (design_.study.learn_from_data) {
    digest.add(std::to_string(simulators_.front().structure().fingerprints.data));
  }
  for (int p = 0; fit && p < std::ssize(fit->parameters); ++p)
    digest.add_numbers(fit->draws().values.of(p));
  fingerprint_ = digest.value();
}

bool TrialPlan::is_null(int scenario, int decision, std::span<const double> values) const {
  const std::vector<bool>& stated = design_.scenarios[scenario].null;
  return stated.empty() ? !hypotheses_[decision].is_clearly(design_.success.above, values)
                        : stated[decision];
}

RecordLayout TrialPlan::layout() const {
  return {static_cast<int>(design_.scenarios.size()), static_cast<int>(design_.analyses.size()),
          design_.decisions(), static_cast<int>(estimates_.size())};
}

}  // namespace tenon
