#include "simulate/pilot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "family/event/event_family.hpp"
#include "model/model.hpp"
#include "numeric/random.hpp"
#include "simulate/data_table.hpp"
#include "simulate/roster.hpp"

namespace tenon {
namespace {

// A level that the made-up cohort lacked would have no coefficient when a simulated one has it.
constexpr int kLeastSubjects = 2000;
constexpr int kDrawsPerTableRow = 20, kMostTableDraws = 50'000;
constexpr double kLeastShare = 0.02;  // of the commonest level's weight

void refuse_what_needs_responses(const OutcomeSpec& outcome, const ResponseColumn& response) {
  constexpr std::string_view kOrElse = "or set learn_from_data = true in the study";
  const EventFamily* events = outcome.is_event() ? find_event_family(outcome.family) : nullptr;
  if (events && events->cuts && !outcome.cuts) {
    throw outcome.error("cuts",
                        fmt::format("without data there are no event times to place the cuts "
                                    "at. Give them, {}.",
                                    kOrElse));
  }
  const Family* family = outcome.is_event() ? nullptr : find_family(outcome.family);
  if (family && family->domain == Domain::category && response.labels.empty()) {
    throw outcome.error("family",
                        fmt::format("without data its categories are not known. List those "
                                    "of {} under [levels], {}.",
                                    response.name, kOrElse));
  }
}

// Everybody makes every visit until an exit; the exits are spread up to the longest follow-up.
Cohort pilot_cohort(Study study, const Frame& covariate_table, int variant) {
  for (StudyCovariate& covariate : study.covariates) {
    std::vector<double>& weights = covariate.factor.weights;
    const double least = weights.empty() ? 0 : kLeastShare * std::ranges::max(weights);
    for (double& weight : weights) weight = weight > 0 ? std::max(weight, least) : 0;
  }
  const int table_draws =
      kDrawsPerTableRow * std::min(covariate_table.rows(), kMostTableDraws / kDrawsPerTableRow);
  const int wanted = std::max(kLeastSubjects, table_draws);
  const int copies = study.subjects > 0 ? (wanted - 1) / study.subjects + 1 : 1;
  study.subjects *= copies;
  for (double& size : study.baskets.weights) size *= copies;
  study.visits.missed = 0;
  Random random(0, variant);
  Cohort cohort = enrol(study, covariate_table, random);
  const double longest = std::min(study.follow_up.value_or(HUGE_VAL), study.end.value_or(HUGE_VAL));
  for (int s = 0; s < cohort.size(); ++s) {
    cohort.exit[s] = longest * std::pow((s + 1.0) / cohort.size(), variant + 1);
  }
  return cohort;
}

// A value that the family can have produced.
double made_up(const OutcomeSpec& outcome, const ResponseColumn& response, size_t row,
               int variant) {
  if (!response.is_test && !response.labels.empty()) {
    return static_cast<double>(row % (response.labels.size() + variant) % response.labels.size());
  }
  const Family* family = find_family(outcome.family);
  const double high = row % (2 + variant) == 0 ? 1 : 0;
  if (!family || family->domain == Domain::successes) return high;
  return family->domain == Domain::count ? (1 + high) * (1 + variant) : (1 + high) / (3 + variant);
}

void make_up_responses(const Spec& spec, const ResponsePlan& plan, int variant, Frame& frame) {
  for (size_t o = 0; o < plan.size(); ++o) {
    const OutcomeSpec& outcome = spec.outcomes[o];
    if (outcome.data != frame.origin.table || outcome.is_event()) continue;
    const ResponseColumn& response = plan[o][plan[o].front().name.empty() ? 1 : 0];
    std::vector<double> cells(frame.rows());
    for (size_t row = 0; row < cells.size(); ++row) {
      cells[row] = response.cell(made_up(outcome, response, row, variant));
    }
    set_column(frame, response.stored(std::move(cells)));
  }
}

std::vector<Table> pilot_tables(const Spec& spec, const ResponsePlan& plan, const Study& study,
                                const Cohort& cohort, int variant) {
  const bool has_events = std::ranges::any_of(spec.outcomes, &OutcomeSpec::is_event);
  std::vector<Table> tables;
  for (const BlankTable& blank : blank_tables(spec, plan, study, cohort)) {
    std::vector<int32_t> rows;
    for (int32_t row = 0; row < blank.frame.rows(); ++row) {
      if (!has_events || blank.time[row] <= cohort.exit[blank.person[row]]) rows.push_back(row);
    }
    Frame frame = blank.frame.gather(rows);
    make_up_responses(spec, plan, variant, frame);
    tables.push_back(to_table(frame));
  }
  return tables;
}

// Limits are lifted while the structure is learned, as they could censor every made-up response.
Structure learn(const Spec& spec, const ResponsePlan& plan, const Study& study,
                const Frame& covariate_table, int variant) {
  Spec lenient = spec;
  declare_labels(plan, lenient);
  for (OutcomeSpec& outcome : lenient.outcomes) outcome.censor_below = outcome.censor_above = {};
  const Cohort cohort = pilot_cohort(study, covariate_table, variant);
  const Model model(lenient, pilot_tables(lenient, plan, study, cohort, variant));
  Structure structure = *model.structure();
  structure.spec = spec;
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    structure.outcomes[o].response.censored = spec.outcomes[o].is_censored();
  }
  return structure;
}

std::vector<CodedVariable> variables_of(const Structure& structure) {
  std::vector<CodedVariable> variables;
  const auto add = [&](const Coding& coding) {
    const std::vector<CodedVariable>& more = coding.state().variables;
    variables.insert(variables.end(), more.begin(), more.end());
  };
  for (const OutcomeStructure& outcome : structure.outcomes) {
    for (const Predictor& predictor : outcome.predictors) {
      add(*predictor.fixed);
      for (const RandomPart& part : predictor.random) add(part.coding);
    }
  }
  return variables;
}

}  // namespace

Pilot learn_from_pilot(const Spec& spec, const ResponsePlan& plan, const Study& study,
                       const Frame& covariate_table) {
  for (size_t o = 0; o < plan.size(); ++o)
    refuse_what_needs_responses(spec.outcomes[o], plan[o].front());
  Pilot pilot{learn(spec, plan, study, covariate_table, 0)};
  const Structure other = learn(spec, plan, study, covariate_table, 1);
  for (const PriorUsed& prior : pilot.structure.priors) {
    const auto again = std::ranges::find(other.priors, prior.parameter, &PriorUsed::parameter);
    if (prior.is_default && (again == other.priors.end() || again->prior != prior.prior)) {
      pilot.unsettled_priors.push_back(prior.parameter);
    }
  }
  const std::vector<CodedVariable> settled = variables_of(other);
  for (const CodedVariable& variable : variables_of(pilot.structure)) {
    if (std::ranges::count(settled, variable) +
            std::ranges::count(pilot.unsettled_terms, variable.name) ==
        0) {
      pilot.unsettled_terms.push_back(variable.name);
    }
  }
  return pilot;
}

}  // namespace tenon
