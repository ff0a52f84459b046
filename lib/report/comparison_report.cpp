#include <algorithm>
#include <array>
#include <utility>

#include "posterior/catalogue.hpp"
#include "report/common_parts.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

using Sides = std::array<std::vector<Summary>, 2>;

Sides summarise_both(const Comparison& comparison, std::span<const Quantity> quantities,
                     std::span<const double> probabilities) {
  return {summarise(*comparison.fit(0), quantities, probabilities),
          summarise(*comparison.fit(1), quantities, probabilities)};
}

ResultTable side_by_side(const Comparison& comparison, const Sides& rows,
                         std::span<const double> probabilities) {
  ResultTable table = named_rows(rows[1]);
  for (const int side : {0, 1}) {
    add_summaries(table, *comparison.fit(side), rows[side], probabilities, comparison.label(side));
  }
  std::vector<Difference> gaps(rows[0].size());
  std::transform(rows[0].begin(), rows[0].end(), rows[1].begin(), gaps.begin(), difference);
  table.add_numbers("difference", Style::estimate, cells<double>(gaps, &Difference::value));
  table
      .add_numbers("difference_in_mcse", Style::hundredths,
                   cells<double>(gaps, &Difference::in_mcse))
      .heading = "in_mcse";
  table
      .add_numbers("scaled_difference", Style::thousandths,
                   cells<double>(gaps, &Difference::scaled))
      .heading = "scaled";
  return table;
}

Part settings_part(const Comparison& comparison) {
  ResultTable fields;
  fields.add_numbers("seconds", Style::thousandths,
                     {comparison.fit(0)->seconds + comparison.fit(1)->seconds});
  add_fingerprint(fields, *comparison.fit(0)->structure);
  for (const int side : {0, 1}) add_settings(fields, *comparison.fit(side), comparison.label(side));
  return run_part(std::move(fields));
}

// A warning that only one of the fits has is labelled with it.
std::vector<std::string> merged_warnings(const Comparison& comparison, const Sides& rows) {
  const std::array lists = {all_warnings(*comparison.fit(0), rows[0]),
                            all_warnings(*comparison.fit(1), rows[1])};
  std::vector<std::string> merged;
  for (const int side : {0, 1}) {
    const std::vector<std::string>& other = lists[1 - side];
    for (const std::string& warning : lists[side]) {
      if (std::count(other.begin(), other.end(), warning) == 0) {
        merged.push_back(comparison.label(side) + ": " + warning);
      } else if (side == 0) {
        merged.push_back(warning);
      }
    }
  }
  return merged;
}

}  // namespace

Report comparison_report(const Comparison& comparison, const ReportOptions& options) {
  const std::vector<double>& probabilities = options.probabilities;
  const std::shared_ptr<const Fit>& reference = comparison.fit(1);
  std::vector<Quantity> reported = Catalogue(*reference).reported(options.quantities);
  const Sides rows = summarise_both(comparison, reported, probabilities);
  const auto table_of = [comparison, probabilities](auto select) {
    return [comparison, probabilities, select] {
      const Catalogue catalogue(*comparison.fit(1));
      const Sides sides = summarise_both(comparison, std::invoke(select, catalogue), probabilities);
      return side_by_side(comparison, sides, probabilities);
    };
  };

  std::vector<Part> parts = {
      settings_part(comparison),
      list_part("findings", "Findings", "finding", findings(comparison, rows[0], rows[1])),
      ready_part("parameters", "Parameters", side_by_side(comparison, rows, probabilities)),
      optional_part("variances", "Variances and covariances", table_of(&Catalogue::twins)),
      optional_part("effects", "Random effects", table_of(&Catalogue::effects)),
      priors_part(*reference->structure),
      notes_part(reference->model.get()),
      warnings_part(merged_warnings(comparison, rows)),
      draws_part(reference, std::move(reported)),
  };
  return {describe(*comparison.fit(0)) + " against " + describe(*reference), std::move(parts),
          options};
}

}  // namespace tenon
