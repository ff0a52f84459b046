#include "model/design/factor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "numeric/large_vector.hpp"
#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "table/cell_text.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

// Codes and labels, one code per row.
Column labelled(const Expr& expr, const Rows& rows) {
  Column result{.codes = large_vector<int32_t>(rows.size())};
  if (expr.is_variable() && !rows.replaces(expr.name)) {
    const Column& column = rows.frame().column(expr.name);
    if (!column.codes.empty()) {
      for (size_t i = 0; i < rows.size(); ++i) result.codes[i] = column.codes[rows.frame_row(i)];
      result.labels = column.labels;
      return result;
    }
  }
  const std::vector<double> values = rows.evaluate(expr);
  rows.require_finite(expr, values);
  std::vector<double> distinct = values;
  sort_distinct(distinct);
  for (const double value : distinct) result.labels.push_back(number_label(value));
  for (size_t i = 0; i < rows.size(); ++i) {
    result.codes[i] = static_cast<int32_t>(
        std::lower_bound(distinct.begin(), distinct.end(), values[i]) - distinct.begin());
  }
  return result;
}

// New data may say TRUE where the fitted data said true.
std::vector<int32_t> places_of(const std::vector<std::string>& labels,
                               const std::vector<std::string>& levels) {
  std::vector<int32_t> places = places_among(labels, levels);
  for (size_t k = 0; k < labels.size(); ++k) {
    const std::optional<bool> truth = parse_logical(labels[k]);
    if (places[k] >= 0 || !truth) continue;
    const auto same = std::ranges::find(levels, truth, parse_logical);
    if (same != levels.end()) places[k] = static_cast<int32_t>(same - levels.begin());
  }
  return places;
}

}  // namespace

std::vector<std::string> factor_levels(const Expr& expr, const Rows& rows) {
  const Column column = labelled(expr, rows);
  std::vector<bool> occurs(column.labels.size());
  for (const int32_t code : column.codes) occurs[code] = true;
  std::vector<std::string> levels;
  for (size_t k = 0; k < occurs.size(); ++k) {
    if (occurs[k]) levels.push_back(column.labels[k]);
  }
  return levels;
}

std::vector<int32_t> factor_codes(const Expr& expr, const Rows& rows,
                                  const std::vector<std::string>& levels) {
  Column column = labelled(expr, rows);
  const std::vector<int32_t> places = places_of(column.labels, levels);
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string& label = column.labels[column.codes[i]];
    if ((column.codes[i] = places[column.codes[i]]) >= 0) continue;
    throw rows.frame().origin.error(
        rows.frame_row(i), expr.is_variable() ? expr.name : "",
        fmt::format("{} is a new level of {}, with no coefficient. The fitted levels are {}.",
                    in_quotes(label), expr.to_string(), quoted_list(levels, 20)));
  }
  return std::move(column.codes);
}

}  // namespace tenon
