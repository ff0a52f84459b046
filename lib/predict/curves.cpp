#include "predict/curves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/event/pattern.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

std::vector<std::string> levels_in(const OutcomeStructure& outcome, const std::string& column) {
  for (const Predictor& predictor : outcome.predictors) {
    std::vector<const Coding*> codings{&*predictor.fixed};
    for (const RandomPart& part : predictor.random) codings.push_back(&part.coding);
    for (const Coding* coding : codings) {
      for (const CodedVariable& variable : coding->state().variables) {
        const bool is_factor = variable.kind == CodedVariable::Kind::factor;
        if (is_factor && variable.expression == column) return variable.levels;
      }
    }
  }
  return {};
}

std::vector<double> as_times(const std::vector<std::string>& levels) {
  std::vector<double> times;
  for (const std::string& level : levels) {
    const std::optional<double> time = parse_number(level);
    if (!time || number_label(*time) != level) return {};
    times.push_back(*time);
  }
  std::ranges::sort(times);
  return times;
}

void require_competing_key(const Spec& spec) {
  std::vector<std::string> names;
  for (const OutcomeSpec& outcome : spec.outcomes) {
    if (outcome.is_event()) names.push_back(outcome.name);
  }
  if (names.size() < 2 || spec.competing) return;
  throw key_error("competing",
                  fmt::format("to predict from the events {}, the model must say which of them end "
                              "follow-up. List those under `competing`, or write competing = [].",
                              quoted_list(names)));
}

void add_event_curves(const Spec& spec, int outcome, std::vector<Curve>& curves) {
  const std::string& name = spec.outcomes[outcome].name;
  const std::vector<std::string> rivals = spec.competing.value_or(std::vector<std::string>{});
  if (rivals.size() < 2 || std::ranges::count(rivals, name) == 0) {
    curves.push_back({name, CurveKind::survival, {outcome}});
    return;
  }
  if (name != rivals.front()) return;
  Curve all{"", CurveKind::survival, {}};
  for (const std::string& rival : rivals) {
    all.name += (all.name.empty() ? "" : "+") + rival;
    all.outcomes.push_back(spec.outcome_index(rival));
  }
  curves.push_back(all);
  for (const int o : all.outcomes)
    curves.push_back({spec.outcomes[o].name, CurveKind::incidence, {o}});
}

}  // namespace

std::vector<Curve> list_curves(const Structure& structure, bool trajectories, bool events) {
  const Spec& spec = structure.spec;
  if (events) {
    refuse_multi_state(structure, "Prediction");
    require_competing_key(spec);
  }
  std::vector<Curve> curves;
  for (int o = 0; o < std::ssize(spec.outcomes); ++o) {
    if (spec.outcomes[o].is_event()) {
      if (events) add_event_curves(spec, o, curves);
    } else if (trajectories) {
      curves.push_back({spec.outcomes[o].name,
                        CurveKind::mean,
                        {o},
                        as_times(levels_in(structure.outcomes[o], spec.time))});
    }
  }
  return curves;
}

std::vector<std::string> fitted_levels(const Structure& structure, const std::string& column) {
  const std::vector<std::string> alone{column};
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const OutcomeStructure& outcome = structure.outcomes[o];
    if (auto levels = levels_in(outcome, column); !levels.empty()) return levels;
    if (structure.spec.outcomes[o].formula().strata == alone) return outcome.event->strata;
  }
  for (const Grouping& grouping : structure.groupings) {
    if (grouping.columns == alone) return grouping.levels;
  }
  const auto declared = structure.spec.levels.find(column);
  return declared == structure.spec.levels.end() ? std::vector<std::string>{} : declared->second;
}

}  // namespace tenon
