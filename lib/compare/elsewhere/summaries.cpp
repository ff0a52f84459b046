#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/elsewhere/readers.hpp"
#include "compare/elsewhere/stan.hpp"
#include "numeric/wording.hpp"
#include "posterior/sample_statistics.hpp"
#include "table/cell_text.hpp"

namespace tenon {
namespace {

using Column = NumberTable::Column;

// The headings of tenon, R's posterior package, rstan, stansummary and ArviZ.
struct SummaryColumns {
  const Column *mean, *sd, *mcse, *ess_bulk, *ess_tail, *rhat;

  explicit SummaryColumns(const NumberTable& table)
      : mean(table.find_numbers({"mean"})),
        sd(table.find_numbers({"sd", "stddev"})),
        mcse(table.find_numbers({"mcse_mean", "mcse", "se_mean"})),
        ess_bulk(table.find_numbers({"ess_bulk", "n_eff", "ess"})),
        ess_tail(table.find_numbers({"ess_tail"})),
        rhat(table.find_numbers({"rhat", "r_hat"})) {}
};

// That of a heading such as q2.5, 2.5%, 0.025quant or median; or NaN.
double probability_in(std::string_view heading) {
  const auto number = [](std::string_view text) { return parse_number(text).value_or(kUndefined); };
  if (lower_case(heading) == "median") return 0.5;
  if (heading.starts_with('q')) return number(heading.substr(1)) / 100;
  if (heading.ends_with('%')) return number(heading.substr(0, heading.size() - 1)) / 100;
  return heading.ends_with("quant") ? number(heading.substr(0, heading.size() - 5)) : kUndefined;
}

GivenSummary read_row(const NumberTable& table, const SummaryColumns& columns, int row) {
  const auto size = [&](const Column* column) {
    const double value = column != nullptr ? column->values[row] : kUndefined;
    if (value < 0) throw table.origin.error(row, column->name, "it cannot be negative.");
    return value;
  };
  if (!std::isfinite(columns.mean->values[row])) {
    throw table.origin.error(row, columns.mean->name, "every row needs a finite mean.");
  }
  GivenSummary summary{columns.mean->values[row], size(columns.sd),       size(columns.mcse),
                       size(columns.ess_bulk),    size(columns.ess_tail), size(columns.rhat)};
  for (const Column& column : table.columns) {
    const double p = probability_in(column.name);
    if (!(p > 0 && p < 1)) continue;
    if (column.first_text) throw Error(*column.first_text);
    summary.quantiles.emplace_back(p, column.values[row]);
  }
  return summary;
}

}  // namespace

// R's write.csv() puts row numbers under an empty heading too, but those are numbers.
bool holds_summaries(const NumberTable& table) {
  return table.find({"mean"}) != nullptr &&
         std::any_of(table.labels.begin(), table.labels.end(),
                     [](const std::string& label) { return !parse_number(label); });
}

void read_summaries(const NumberTable& table, Fit& fit) {
  const SummaryColumns columns(table);
  if (columns.sd == nullptr) throw table.error("summaries need a column headed \"sd\".");
  for (int row = 0; row < table.rows(); ++row) {
    if (is_sampler_column(table.labels[row])) continue;
    fit.parameters.push_back({table.labels[row]});
    fit.elsewhere.summaries.push_back(read_row(table, columns, row));
  }
  if (fit.parameters.empty()) throw table.error("it summarises no parameter.");
  fit.draws = [error = table.error("it holds only summaries, and this needs draws.")]()
      -> const JointDraws& { throw Error(error); };
}

}  // namespace tenon
