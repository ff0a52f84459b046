#include "model/data/needs.hpp"

#include <algorithm>

#include "spec/calls.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

using UseFlag = bool ColumnUse::*;

// What the associations that name an outcome read of it.
struct ColumnReading {
  bool trajectory = false;  // the main predictor, at any time
  bool mean = false;        // the other predictors too
};

class NeedFinder {
 public:
  NeedFinder(const Spec& spec, const OutcomeSpec& outcome, OutcomeNeeds& needs)
      : spec_(spec), outcome_(outcome), needs_(needs) {}

  void run(ColumnReading reading) {
    marks_ = {.own = true, .complete = true};
    if (!spec_.subject.empty()) add(spec_.subject, &ColumnUse::labels);
    if (!spec_.time.empty() && !outcome_.is_event()) need(spec_.time).optional = true;
    add_response();
    marks_ = {};
    for (const CensorLimit* limit : {&outcome_.censor_below, &outcome_.censor_above}) {
      if (const auto* column = std::get_if<std::string>(limit)) add(*column, &ColumnUse::number);
    }
    for (const PredictorSpec& predictor : outcome_.predictors) {
      const bool is_main = predictor.role == PredictorSpec::Role::main;
      add_formula(predictor.formula, is_main ? reading.trajectory : reading.mean,
                  !is_main && reading.mean);
    }
    if (!spec_.time.empty() && !outcome_.is_event()) settle_time(reading.trajectory);
  }

 private:
  ColumnNeed& need(const std::string& name) {
    for (ColumnNeed& column : needs_.columns) {
      if (column.name == name) return column;
    }
    ColumnNeed& column = needs_.columns.emplace_back(ColumnNeed{name});
    if (const auto levels = spec_.levels.find(name); levels != spec_.levels.end()) {
      column.use.declared = &levels->second;
    }
    return column;
  }

  void add(const std::string& name, UseFlag role) {
    if (marks_.covariate && outcome_.is_event() && name == spec_.time) return;
    ColumnNeed& column = need(name);
    column.use.*role = true;
    column.own |= marks_.own;
    column.complete |= marks_.complete;
    column.response |= marks_.response;
    column.covariate |= marks_.covariate;
    column.in_history |= marks_.in_history;
  }

  // `role` is that of a column which is the whole expression.
  void add(const Expr& whole, UseFlag role) {
    const Expr& expr = whole.without_parentheses();
    if (expr.is_variable()) return add(expr.name, role);
    if (const Expr* factor = factor_argument(expr)) return add(*factor, &ColumnUse::levels);
    if (const auto basis = as_basis(expr)) return add(*basis->x, &ColumnUse::number);
    if (const auto scale = as_scale(expr)) return add(*scale->x, &ColumnUse::number);

    const bool equality = expr.is_call("==") || expr.is_call("!=");
    if (equality || expr.is_call("%in%")) needs_.comparisons.push_back(&expr);
    if (const auto test = as_label_test(expr)) return add(*test->column, &ColumnUse::levels);
    const bool of_columns =
        equality && expr.arguments[0].is_variable() && expr.arguments[1].is_variable();
    for (const Expr& argument : expr.arguments) {
      add(argument, of_columns ? &ColumnUse::alone : &ColumnUse::number);
    }
  }

  // Text in an event indicator is let through, so that its message can suggest a comparison.
  bool may_be_text(const Expr& argument) const {
    const Response& response = outcome_.response;
    if (response.kind == Response::Kind::value) return !outcome_.is_censored();
    if (!response.is_event() || response.kind == Response::Kind::interval) return false;
    if (&argument != &response.arguments.back()) return false;
    const auto levels = spec_.levels.find(argument.name);
    if (levels == spec_.levels.end()) return true;
    return !parse_number(levels->second.front()) && !parse_logical(levels->second.front());
  }

  void add_response() {
    const Response& response = outcome_.response;
    marks_ = {.complete = response.kind != Response::Kind::interval, .response = true};
    for (const Expr& argument : response.arguments) {
      add(argument, may_be_text(argument) ? &ColumnUse::alone : &ColumnUse::number);
    }
    // The others may be stored once, as in y - baseline_y.
    need(response.expr.variables().front()).own = true;
  }

  void add_terms(const Terms& terms) {
    for (const Variable& variable : terms.variables) {
      if (!variable.association) add(variable.expr, &ColumnUse::alone);
    }
  }

  void add_formula(const Formula& formula, bool terms_in_history, bool offsets_in_history) {
    marks_ = {.complete = true, .covariate = true, .in_history = terms_in_history};
    add_terms(formula.fixed);
    for (const RandomTerm& term : formula.random) add_terms(term.effects);
    marks_.in_history = offsets_in_history;
    for (const Expr& offset : formula.offsets) add(offset, &ColumnUse::number);
    marks_.in_history = false;
    for (const std::string& name : formula.strata) add(name, &ColumnUse::levels);
    if (!formula.exnex.empty()) add(formula.exnex, &ColumnUse::levels);
    marks_.in_history = true;
    for (const RandomTerm& term : formula.random) {
      for (const std::string& name : term.group_columns) add(name, &ColumnUse::labels);
    }
  }

  // Visits may be labelled, as in factor(time), unless a hazard follows the trajectory.
  void settle_time(bool followed) {
    ColumnNeed& time = need(spec_.time);
    const bool labelled = time.use.levels || time.use.labels || time.use.declared;
    time.use.number |= followed || !labelled;
    time.complete |= followed;
    time.own = time.complete;
    time.optional = !time.complete;
    time.covariate = time.in_history = false;
    needs_.has_time = time.use.number || (time.use.alone && !time.use.declared);
  }

  const Spec& spec_;
  const OutcomeSpec& outcome_;
  OutcomeNeeds& needs_;
  ColumnNeed marks_{};  // the flags that add() gives a column
};

}  // namespace

std::vector<OutcomeNeeds> find_needs(const Spec& spec) {
  const int count = static_cast<int>(spec.outcomes.size());
  std::vector<OutcomeNeeds> needs(count);
  std::vector<ColumnReading> readings(count);
  for (int o = 0; o < count; ++o) {
    for (const Association& association : spec.outcomes[o].formula().associations()) {
      const int marker = spec.outcome_index(association.outcome);
      needs[marker].readers.push_back(o);
      readings[marker].trajectory |= association.kind != Association::Kind::effects;
      readings[marker].mean |= association.kind == Association::Kind::mean;
    }
  }
  for (int o = 0; o < count; ++o) NeedFinder(spec, spec.outcomes[o], needs[o]).run(readings[o]);
  return needs;
}

}  // namespace tenon
