#include "model/data/response_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/design/rows.hpp"
#include "numeric/wording.hpp"
#include "spec/calls.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

// NaN where there is none.
std::vector<double> limits_of(const CensorLimit& limit, const Frame& frame) {
  if (const auto* column = std::get_if<std::string>(&limit)) return frame.column(*column).numbers;
  const double* number = std::get_if<double>(&limit);
  return std::vector<double>(frame.rows(), number ? *number : NAN);
}

// The column whose labels are the response, or null.
const Column* factor_response(const Spec& spec, const Expr& argument, const Frame& frame) {
  if (const Expr* factor = factor_argument(argument)) return &frame.column(factor->name);
  if (!argument.is_variable()) return nullptr;
  const Column& column = frame.column(argument.name);
  const bool is_logical = !column.numbers.empty() && !spec.levels.contains(column.name);
  return column.is_factor && !is_logical ? &column : nullptr;
}

void refuse_text_indicator(const Expr& argument, const Frame& frame) {
  if (!argument.is_variable() || frame.rows() == 0) return;
  const Column& column = frame.column(argument.name);
  if (!column.numbers.empty()) return;
  const std::string& label = column.labels[column.codes.front()];
  throw frame.origin.error(
      0, column.name,
      fmt::format(
          "an event indicator is 0/1 or true/false, not {0}. Compare it with the value that "
          "means an event, as in {1} == '{2}' or {1} == 2. Its values are {3}.",
          in_quotes(label), argument.spelling, label, quoted_list(column.labels)));
}

// An end is open where one of its cells is empty, or where it is the infinity on its own side.
std::vector<double> interval_end(const Expr& argument, const Frame& frame, double infinity) {
  std::vector<double> values = Rows(frame).evaluate(argument);
  std::vector<bool> open(values.size());
  for (const std::string& name : argument.variables()) {
    const Column& column = frame.column(name);
    for (size_t row = 0; row < column.numbers.size(); ++row) {
      const bool blank = std::isnan(column.numbers[row]) && std::isnan(values[row]);
      if (blank || (values[row] == infinity && std::isinf(column.numbers[row]))) open[row] = true;
    }
  }
  for (size_t row = 0; row < values.size(); ++row) values[row] = open[row] ? 0 : values[row];
  Rows(frame).require_finite(argument, values);
  for (size_t row = 0; row < values.size(); ++row) values[row] = open[row] ? NAN : values[row];
  return values;
}

// Under a decreasing function, such as 1 / y, a limit below becomes one above.
void orient_censoring(const OutcomeSpec& outcome, OutcomeData& data) {
  const Expr& response = data.frozen_response.front();
  const std::string column = response.variables().front();
  const std::vector<double> slopes = Rows(data.frame).differentiate(response, column);
  for (int row = 0; row < data.frame.rows(); ++row) {
    if (data.censored[row] == 0 || slopes[row] > 0) continue;
    if (!(slopes[row] < 0)) {
      throw data.frame.origin.error(
          row, column,
          fmt::format("this is censored, but {} neither rises nor falls with it there.",
                      outcome.response.expr.to_string()));
    }
    data.censored[row] = static_cast<int8_t>(-data.censored[row]);
  }
}

}  // namespace

void apply_censoring(const OutcomeSpec& outcome, Frame& frame, std::vector<int8_t>& sides) {
  const std::vector<double> below = limits_of(outcome.censor_below, frame);
  const std::vector<double> above = limits_of(outcome.censor_above, frame);
  const std::string name = limited_column(outcome.response);
  std::vector<double>& values = frame.columns[&frame.column(name) - frame.columns.data()].numbers;
  for (int row = 0; row < frame.rows(); ++row) {
    if (below[row] >= above[row]) {
      throw frame.origin.error(row, {},
                               fmt::format("censor_below is {}, which is not less than "
                                           "censor_above, {}.",
                                           below[row], above[row]));
    }
    if (sides[row] != 0) continue;
    sides[row] = static_cast<int8_t>((values[row] >= above[row]) - (values[row] <= below[row]));
    if (sides[row] != 0) values[row] = sides[row] < 0 ? below[row] : above[row];
  }
}

void evaluate_response(const Spec& spec, const OutcomeSpec& outcome, OutcomeData& data) {
  const Response& response = outcome.response;
  const Rows rows(data.frame);
  for (const Expr& argument : response.arguments) {
    data.frozen_response.push_back(rows.freeze_scales(argument));
  }
  const bool plain = response.kind == Response::Kind::value && !outcome.is_censored();
  if (const Column* factor =
          plain ? factor_response(spec, response.arguments.front(), data.frame) : nullptr) {
    data.response.emplace_back(factor->codes.begin(), factor->codes.end());
    data.response_levels = factor->labels;
    data.response_levels_declared = spec.levels.contains(factor->name);
    return;
  }
  for (size_t a = 0; a < response.arguments.size(); ++a) {
    const Expr& argument = data.frozen_response[a];
    if (response.kind == Response::Kind::interval) {
      data.response.push_back(interval_end(argument, data.frame, a == 0 ? -HUGE_VAL : HUGE_VAL));
      continue;
    }
    refuse_text_indicator(argument, data.frame);
    rows.require_finite(response.arguments[a], data.response.emplace_back(rows.evaluate(argument)));
  }
  if (outcome.is_censored()) orient_censoring(outcome, data);
}

}  // namespace tenon
