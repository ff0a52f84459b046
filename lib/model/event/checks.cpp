#include "model/event/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

using Role = PredictorSpec::Role;

const EventFamily& find_family_of(const OutcomeSpec& outcome) {
  if (const EventFamily* family = find_event_family(outcome.family)) return *family;
  std::vector<std::string> names;
  for (const EventFamily* family : all_event_families()) names.emplace_back(family->name);
  throw outcome.error(
      "family",
      fmt::format("{} is not a family of event times, which {} needs.{}", in_quotes(outcome.family),
                  outcome.response.expr.to_string(), did_you_mean(outcome.family, names)));
}

void check_keys(const OutcomeSpec& outcome, const EventFamily& family) {
  const auto refuse = [&](bool given, std::string_view key, std::string_view remedy) {
    if (!given) return;
    throw outcome.error(key, fmt::format("an event outcome of the {} family has no `{}`. {}",
                                         family.name, key, remedy));
  };
  refuse(!outcome.link.empty(), "link", "Remove the key.");
  refuse(!outcome.zero_link.empty(), "zero_link", "Remove the key.");
  refuse(outcome.marginal, "marginal", "Remove the key.");
  constexpr std::string_view kCure = "For subjects who never have the event, use `cure`.";
  refuse(outcome.find(Role::zero_inflation) != nullptr, "zero_inflation", kCure);
  refuse(outcome.find(Role::hurdle) != nullptr, "hurdle", kCure);
  constexpr std::string_view kCensoring = "Write its censoring with Surv() or Interval().";
  refuse(outcome.censor_below.index() != 0, "censor_below", kCensoring);
  refuse(outcome.censor_above.index() != 0, "censor_above", kCensoring);
  refuse(outcome.find(Role::sigma) && !family.accelerated, "sigma",
         "Use the lognormal or loglogistic family, or strata().");
  constexpr std::string_view kCuts = "Remove the key, or use the piecewise or spline family.";
  refuse(outcome.cuts && !family.cuts, "cuts", kCuts);
  refuse(outcome.smooth && !family.cuts, "smooth", kCuts);
}

bool uses_time(const Spec& spec, const Formula& formula) {
  const auto in_terms = [&](const Terms& terms) {
    return std::ranges::any_of(terms.variables, [&](const Variable& variable) {
      return !variable.association && variable.expr.uses(spec.time);
    });
  };
  return !spec.time.empty() &&
         (in_terms(formula.fixed) ||
          std::ranges::any_of(formula.random, in_terms, &RandomTerm::effects) ||
          std::ranges::any_of(formula.offsets, [&](const Expr& e) { return e.uses(spec.time); }));
}

void check_predictor(const Spec& spec, const PredictorSpec& predictor, const EventFamily& family) {
  const Formula& formula = predictor.formula;
  const bool main = predictor.role == Role::main;
  if (uses_time(spec, formula) && (!main || family.accelerated)) {
    throw formula.expr.error(fmt::format(
        "{} means running time here, but {} cannot change with time. Use another column{}.",
        in_quotes(spec.time), main ? "an accelerated failure time model" : predictor.name,
        main ? ", or a proportional-hazards family such as weibull" : ""));
  }
  if (!formula.exnex.empty() && !family.has_intercept()) {
    throw formula.expr.error(
        fmt::format("exnex() replaces an intercept, which the {} family does not have. Use a "
                    "parametric family, such as weibull or lognormal.",
                    family.name));
  }
}

void check_accelerated_associations(const OutcomeSpec& outcome) {
  for (const Association& association : outcome.formula().associations()) {
    if (association.kind == Association::Kind::effects) continue;
    throw outcome.formula().expr.error(fmt::format(
        "{} changes with time, but {} is an accelerated failure time family, which takes only "
        "effects(). Use a proportional-hazards family, such as weibull or piecewise.",
        association.name, outcome.family));
  }
}

void check_competing_key(const Spec& spec, const OutcomeSpec& outcome) {
  if (outcome.repeated && spec.competing && std::ranges::count(*spec.competing, outcome.name) > 0) {
    throw key_error("competing",
                    fmt::format("{} has repeated spells, so its event does not end follow-up. "
                                "Take it out of `competing`.",
                                in_quotes(outcome.name)));
  }
}

}  // namespace

const EventFamily& check_event_outcome(const Spec& spec, int outcome) {
  const OutcomeSpec& asked = spec.outcomes[outcome];
  const EventFamily& family = find_family_of(asked);
  check_keys(asked, family);
  check_competing_key(spec, asked);
  for (const PredictorSpec& predictor : asked.predictors) check_predictor(spec, predictor, family);
  if (family.accelerated) check_accelerated_associations(asked);
  return family;
}

}  // namespace tenon
