#include "model/spread.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/prior/rules.hpp"
#include "numeric/lists.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

// The terms may then be unable to reach their exact fit.
bool fixes_a_term(const Keyed<PriorSpec>& rule) {
  return rule.value.kind == PriorKind::fixed &&
         contains<std::string>({"beta", "mu", "tau", "tau2", "sd", "var"},
                               rule.prefix.components.front());
}

bool peaks_at_zero(PriorKind kind) {
  return kind == PriorKind::half_normal || kind == PriorKind::half_student ||
         kind == PriorKind::exponential || kind == PriorKind::pc;
}

bool priors_hold(const Spec& spec, const Name& name) {
  if (std::ranges::any_of(spec.priors, fixes_a_term)) return true;
  const bool is_sigma = name.head == "sigma";
  if (const auto match = Rules<PriorSpec>("priors", spec.priors).find(name))
    return !is_sigma || !peaks_at_zero(match.rule->value.kind);
  return is_sigma && spec.default_priors != DefaultPriors::tenon;
}

}  // namespace

std::optional<Error> lacking_spread(const Builder& builder, int outcome, std::string parameter,
                                    std::string_view fault) {
  const OutcomeSpec& asked = builder.spec().outcomes[outcome];
  const PredictorSpec* log_sigma = asked.find(PredictorSpec::Role::sigma);
  const Name name = log_sigma ? Name{"beta", {log_sigma->name, "Intercept"}}
                              : Name{std::move(parameter), {asked.name}};
  if (priors_hold(builder.spec(), name)) return std::nullopt;
  const std::string& table = builder.data().dataset.outcomes[outcome].frame.origin.table;
  const std::vector<std::string> columns = asked.response.expr.variables();
  const std::string column = columns.empty() ? "" : columns.front();
  return Error(
      Status::invalid_data,
      fmt::format("{}, column {}: {}, which leaves no spread to estimate {} from. Check "
                  "the column and the formula, or put {} = \"fixed(VALUE)\" under [priors].",
                  table, in_quotes(column), fault, name.text(), in_quotes(name.text())),
      {.table = table, .column = column});
}

}  // namespace tenon
