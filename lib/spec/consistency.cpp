#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "numeric/wording.hpp"
#include "spec/model_file.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;

std::string unknown_outcome(const Spec& spec, const std::string& name) {
  std::vector<std::string> names;
  for (const OutcomeSpec& outcome : spec.outcomes) names.push_back(outcome.name);
  return fmt::format("there is no outcome {}.{}", in_quotes(name), did_you_mean(name, names));
}

void check_keys(const OutcomeSpec& outcome) {
  if (quote_label(outcome.name) != outcome.name) {
    throw outcome.error("name", "a name cannot hold a comma, a bracket or a backtick.");
  }
  if (outcome.find(Role::zero_inflation) && outcome.find(Role::hurdle)) {
    throw outcome.error("hurdle", "an outcome takes zero_inflation or hurdle, not both.");
  }
  if (outcome.repeated && !outcome.is_event()) {
    throw outcome.error("repeated", "this is for an event outcome, with Surv() or Interval().");
  }
  if (!outcome.is_censored()) return;
  const Response& response = outcome.response;
  const char* key = outcome.censor_below.index() != 0 ? "censor_below" : "censor_above";
  if (limited_column(response).empty()) {
    throw outcome.error(
        key, "the response must be one column, a function of one, or written as cbind(y, n - y).");
  }
  const double* below = std::get_if<double>(&outcome.censor_below);
  const double* above = std::get_if<double>(&outcome.censor_above);
  if (below && above && *below >= *above) {
    throw outcome.error(key, "it must be less than censor_above.");
  }
}

void check_association(const Spec& spec, const OutcomeSpec& outcome, const Variable& variable) {
  const Association& association = *variable.association;
  const Expr& at = variable.expr;
  const int index = spec.outcome_index(association.outcome);
  if (index < 0) throw at.error(unknown_outcome(spec, association.outcome));
  const OutcomeSpec& target = spec.outcomes[index];
  if (&target == &outcome) throw at.error("an outcome cannot be associated with itself.");
  if (spec.subject.empty()) {
    throw at.error("an association needs the key `subject`, the column that links the outcomes.");
  }
  if (association.kind == Association::Kind::effects) return;
  if (target.is_event()) {
    throw at.error(fmt::format("{} is an event outcome, which only effects() takes.", target.name));
  }
  if (spec.time.empty()) {
    throw at.error(
        fmt::format("{} needs the key `time`, the column of visit times.", variable.name));
  }
  if (outcome.repeated) {
    throw at.error(
        "with repeated = true each spell has its own clock, so only effects() can be used. For "
        "spells on the marker's clock, write Surv(start, stop, event).");
  }
}

void check_predictor(const Spec& spec, const OutcomeSpec& outcome, const PredictorSpec& predictor) {
  const Formula& formula = predictor.formula;
  const bool of_hazard = outcome.is_event() && predictor.role == Role::main;
  for (const Variable& variable : formula.fixed.variables) {
    if (!variable.association) continue;
    if (!of_hazard) {
      throw variable.expr.error("an association belongs in the formula of an event outcome.");
    }
    check_association(spec, outcome, variable);
  }
  if (!formula.strata.empty() && !of_hazard) {
    throw formula.expr.error("strata() belongs in the formula of an event outcome.");
  }
  if (formula.exnex.empty()) return;
  const bool has_random = std::any_of(outcome.predictors.begin(), outcome.predictors.end(),
                                      [](auto& p) { return !p.formula.random.empty(); });
  if (predictor.role != Role::main || spec.outcomes.size() > 1 || has_random) {
    throw formula.expr.error(
        "exnex() belongs in the formula of a model with one outcome and no random effects.");
  }
}

void check_competing(const Spec& spec, const std::string& name) {
  const int index = spec.outcome_index(name);
  if (index < 0) throw key_error("competing", unknown_outcome(spec, name));
  const OutcomeSpec& outcome = spec.outcomes[index];
  if (!outcome.is_event()) {
    throw key_error("competing", in_quotes(name) + " is not an event outcome.");
  }
  if (outcome.response.kind == Response::Kind::interval) {
    throw key_error("competing", in_quotes(name) + " uses Interval(), which cannot compete.");
  }
}

}  // namespace

void check_consistency(const Spec& spec) {
  if (!spec.subject.empty() && spec.subject == spec.time) {
    throw key_error("time", "it names the same column as `subject`.");
  }
  if (!spec.baseline.empty() && spec.subject.empty()) {
    throw key_error("baseline", "it needs the key `subject`.");
  }
  std::set<std::string> names;
  for (const OutcomeSpec& outcome : spec.outcomes) {
    check_keys(outcome);
    for (const PredictorSpec& predictor : outcome.predictors) {
      if (!names.insert(predictor.name).second) {
        throw outcome.error("name",
                            in_quotes(predictor.name) + " names two outcomes or predictors.");
      }
      check_predictor(spec, outcome, predictor);
    }
  }
  if (!spec.competing) return;
  for (const std::string& name : *spec.competing) check_competing(spec, name);
}

}  // namespace tenon
