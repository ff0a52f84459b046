#include "simulate/response_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/data/needs.hpp"
#include "numeric/wording.hpp"
#include "spec/calls.hpp"
#include "spec/response.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

using Transform = ResponseColumn::Transform;

// The level in `column == level`, or null.
const Expr* tested_level(const Expr& expr, std::string& column) {
  if (!expr.is_call("==")) return nullptr;
  for (const int side : {0, 1}) {
    const Expr& level = expr.arguments[1 - side];
    const bool is_constant = level.kind == Expr::Kind::text || level.kind == Expr::Kind::number;
    if (!expr.arguments[side].is_variable() || !is_constant) continue;
    column = expr.arguments[side].name;
    return &level;
  }
  return nullptr;
}

class ResponsePlanner {
 public:
  ResponsePlanner(const Spec& spec, const KnownLevels& levels) : spec_(spec), levels_(levels) {}

  std::vector<ResponseColumn> plan(const OutcomeSpec& outcome) const {
    const std::vector<Expr>& arguments = outcome.response.arguments;
    std::vector<ResponseColumn> columns;
    for (size_t a = 0; a < arguments.size(); ++a) {
      const Expr& expr = bare_response(arguments[a]);
      const bool follows = is_remainder(outcome.response, a);
      columns.push_back(follows || expr.kind == Expr::Kind::number ? ResponseColumn{}
                                                                   : invert(expr, outcome));
    }
    return columns;
  }

 private:
  std::vector<std::string> known(const std::string& column) const {
    const auto found = levels_.find(column);
    return found == levels_.end() ? std::vector<std::string>{} : found->second;
  }

  ResponseColumn invert(const Expr& expr, const OutcomeSpec& outcome) const {
    const Expr* factor = factor_argument(expr);
    if (const Expr& plain = factor ? *factor : expr; plain.is_variable()) {
      const bool may_be_factor = outcome.response.kind == Response::Kind::value;
      return {plain.name, {}, may_be_factor ? known(plain.name) : std::vector<std::string>{}};
    }
    if ((expr.is_call("log") || expr.is_call("sqrt")) && expr.arguments.size() == 1) {
      ResponseColumn column = invert(bare_response(expr.arguments.front()), outcome);
      column.transforms.insert(column.transforms.begin(),
                               expr.is_call("log") ? Transform::log : Transform::sqrt);
      column.labels.clear();
      return column;
    }
    ResponseColumn column{.is_test = true};
    if (const Expr* level = tested_level(expr, column.name)) {
      settle_test(*level, outcome.is_event() ? "censored" : "other", column);
      return column;
    }
    throw expr.error(
        "simulation cannot turn this back into a column. A response may use log(), sqrt() and "
        "`column == level`; compute anything else in the table.");
  }

  // Every level that some response compares the column with.
  std::vector<std::string> tested_levels(const std::string& name) const {
    std::vector<std::string> levels;
    for (const OutcomeSpec& outcome : spec_.outcomes) {
      for (const Expr& argument : outcome.response.arguments) {
        std::string column;
        const Expr* level = tested_level(bare_response(argument), column);
        if (level && column == name && std::ranges::count(levels, label_of(*level)) == 0) {
          levels.push_back(label_of(*level));
        }
      }
    }
    return levels;
  }

  static std::string label_of(const Expr& level) {
    return level.kind == Expr::Kind::text ? level.name : number_label(level.number);
  }

  // What is not the level is the first known one that no response tests for, or else a new one.
  void settle_test(const Expr& level, std::string other, ResponseColumn& column) const {
    const std::vector<std::string> tested = tested_levels(column.name);
    const auto is_free = [&](const std::string& l) { return std::ranges::count(tested, l) == 0; };
    const std::vector<std::string> labels = known(column.name);
    const auto free = std::ranges::find_if(labels, is_free);
    if (level.kind == Expr::Kind::number) {
      column.yes = level.number;
      while (!is_free(number_label(column.no))) ++column.no;
      if (free != labels.end()) column.no = parse_number(*free).value_or(column.no);
      return;
    }
    while (!is_free(other)) other += '_';
    column.labels = tested;
    column.labels.push_back(free == labels.end() ? other : *free);
    column.yes = static_cast<double>(std::ranges::find(tested, level.name) - tested.begin());
    column.no = static_cast<double>(tested.size());
  }

  const Spec& spec_;
  const KnownLevels& levels_;
};

void refuse_responses_as_covariates(const Spec& spec, const ResponsePlan& plan) {
  const std::vector<OutcomeNeeds> needs = find_needs(spec);
  for (size_t o = 0; o < plan.size(); ++o) {
    for (const ResponseColumn& response : plan[o]) {
      for (size_t reader = 0; reader < needs.size(); ++reader) {
        const auto need =
            std::ranges::find(needs[reader].columns, response.name, &ColumnNeed::name);
        if (need == needs[reader].columns.end() || !need->covariate) continue;
        throw spec.outcomes[reader].error(
            "formula",
            fmt::format("{} is a covariate here and a response of {}, so it cannot be "
                        "held fixed while responses are drawn. Copy it to another column.",
                        in_quotes(response.name), spec.outcomes[o].name));
      }
    }
  }
}

}  // namespace

double ResponseColumn::cell(double response) const {
  for (const Transform transform : transforms) {
    response =
        transform == Transform::log ? std::exp(response) : std::pow(std::max(response, 0.0), 2);
  }
  return is_test ? (response != 0 ? yes : no) : response;
}

Column ResponseColumn::stored(std::vector<double> cells) const {
  if (labels.empty()) return {name, false, std::move(cells)};
  Column column{.name = name, .is_factor = true, .labels = labels};
  for (const double cell : cells)
    column.codes.push_back(std::isnan(cell) ? -1 : static_cast<int32_t>(cell));
  return column;
}

bool ResponseColumn::is_impossible(double response) const {
  return !transforms.empty() && transforms.front() == Transform::sqrt && response < 0;
}

ResponsePlan plan_responses(const Spec& spec, const KnownLevels& levels) {
  const ResponsePlanner planner(spec, levels);
  ResponsePlan plan;
  for (const OutcomeSpec& outcome : spec.outcomes) plan.push_back(planner.plan(outcome));
  refuse_responses_as_covariates(spec, plan);
  return plan;
}

void declare_labels(const ResponsePlan& plan, Spec& spec) {
  for (const std::vector<ResponseColumn>& columns : plan) {
    for (const ResponseColumn& column : columns) {
      const auto uses_it = [&](const OutcomeSpec& o) { return o.response.expr.uses(column.name); };
      if (column.labels.empty() || std::ranges::none_of(spec.outcomes, uses_it)) continue;
      std::vector<std::string>& levels = spec.levels[column.name];
      for (const std::string& label : column.labels) {
        if (std::ranges::count(levels, label) == 0) levels.push_back(label);
      }
    }
  }
}

}  // namespace tenon
