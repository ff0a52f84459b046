#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compare/findings.hpp"
#include "posterior/catalogue.hpp"
#include "report/common_parts.hpp"
#include "report/difference_tables.hpp"
#include "report/figures/figure_parts.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

using ComparedRows = std::vector<ComparedRow>;
using Sentences = std::vector<std::string>;

void append(const Sentences& more, Sentences& to) { to.insert(to.end(), more.begin(), more.end()); }

std::string draws_used(const Fit& fit) {
  if (!fit.has_draws()) return "none";
  const Draws& draws = fit.draws().values;
  if (is_sampled(fit)) {
    return fmt::format("1 to {} after warm-up, of each of {} chains, unthinned", draws.length(),
                       draws.chains());
  }
  return fmt::format("{} from the joint approximation, where there is no marginal", draws.count());
}

Part settings_part(const Comparison& comparison, const Verdict& verdict) {
  const std::array<const Fit*, 2> fits = {comparison.fit(0).get(), comparison.fit(1).get()};
  ResultTable fields;
  fields.add_numbers("seconds", Style::thousandths, {fits[0]->seconds + fits[1]->seconds});
  if (const auto& known = fits[comparison.lead()]->structure) add_fingerprint(fields, *known);
  fields.add_text("target", {fits[0]->structure && fits[1]->structure ? "verified" : "unverified"});
  fields.add_text("verdict", {verdict.outcome});
  for (const int side : {0, 1}) {
    const std::string label = comparison.label(side);
    add_settings(fields, *fits[side], label);
    const bool joint = fits[1 - side]->has_draws() || is_sampled(*fits[side]);
    fields.add_text("draws_used", {joint ? draws_used(*fits[side]) : "none"}).group = label;
    if (const Comparison* rerun = comparison.rerun()) {
      add_settings(fields, *rerun->fit(side), "rerun_" + label);
    }
  }
  return run_part(std::move(fields));
}

// A warning that only one of the fits has is labelled with it.
std::vector<std::string> merged_warnings(const Comparison& comparison, const ComparedRows& rows) {
  const std::array lists = {all_warnings(*comparison.fit(0), side_of(rows, 0)),
                            all_warnings(*comparison.fit(1), side_of(rows, 1))};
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

// Of the variances or the random effects.
template <typename Select>
std::function<ResultTable()> table_of(const Comparison& comparison,
                                      const std::vector<double>& probabilities, Select select) {
  return [=] {
    const Catalogue catalogue(*comparison.fit(comparison.lead()));
    const Pairing pairing = pair_with(comparison, std::invoke(select, catalogue));
    return side_by_side(comparison, compare_rows(comparison, pairing, probabilities),
                        probabilities);
  };
}

// Adds its sentences to the findings.
Part stability_part(const Comparison& rerun, const Pairing& pairing, const ComparedRows& rows,
                    const Dependence& dependence, std::span<const double> probabilities,
                    Sentences& found) {
  const ComparedRows again = compare_rows(rerun, pairing, probabilities);
  const std::vector<Persistence> fates =
      persistence(rows, again, dependence, Dependence(rerun, pairing));
  append(stability_findings(rerun, again, fates), found);
  return ready_part(
      "stability", fmt::format("Differences beyond {} MCSEs, at first or in the rerun", kStandsOut),
      stability_table(fates));
}

void add_difference_parts(const Comparison& comparison, const ComparedRows& rows,
                          const Dependence& dependence, std::vector<Part>& parts) {
  parts.push_back(ready_part("largest", "The largest scaled differences, of any statistic",
                             largest_differences(comparison, rows)));
  parts.push_back(ready_part("tails", "Tail probabilities between 0.001 and 0.999",
                             tail_differences(comparison, rows)));
  parts.push_back(ready_part("dependence", "The posterior correlations that differ most",
                             dependence_table(comparison, dependence)));
  parts.push_back(ready_part("statistics", "Every statistic", all_differences(comparison, rows),
                             Part::Shown::in_json));
  parts.push_back(optional_part("correlations", "Posterior correlation matrices",
                                [=] { return correlation_table(comparison, dependence); }));
}

Sentences merged_notes(const Comparison& comparison, const Pairing& pairing) {
  Sentences notes = comparison.fit(0)->notes;
  if (comparison.fit(1)->notes != notes) append(comparison.fit(1)->notes, notes);
  append(pairing.notes, notes);
  return notes;
}

}  // namespace

Report comparison_report(const Comparison& comparison, const ReportOptions& options) {
  const std::vector<double>& probabilities = options.probabilities;
  const Pairing pairing = pair_quantities(comparison, options.quantities);
  const ComparedRows rows = compare_rows(comparison, pairing, probabilities);
  const Dependence dependence(comparison, pairing);
  const Verdict verdict =
      judge(comparison.options().tolerances, rows, !failed_chains(comparison, rows).empty());
  Sentences found = findings(comparison, rows, dependence);
  std::optional<Part> stability;
  if (const Comparison* rerun = comparison.rerun()) {
    stability = stability_part(*rerun, pairing, rows, dependence, probabilities, found);
  }

  std::vector<Part> parts = {
      settings_part(comparison, verdict),
      list_part("findings", "Findings", "finding", std::move(found)),
      list_part("judgement", "Against your tolerance", "judgement", verdict.sentences),
      ready_part("parameters", "Parameters, with the differences of their means and CDFs",
                 side_by_side(comparison, rows, probabilities)),
      optional_part("variances", "Variances and covariances",
                    table_of(comparison, probabilities, &Catalogue::twins)),
      optional_part("effects", "Random effects",
                    table_of(comparison, probabilities, &Catalogue::effects)),
  };
  add_difference_parts(comparison, rows, dependence, parts);
  if (stability) parts.push_back(std::move(*stability));
  const auto shown = [&](int side) -> ShownFit {
    return {comparison.fit(side),
            {comparison.label(side), side},
            pairing.side(side),
            side_of(rows, side)};
  };
  add_figures({shown(0), shown(1)}, parts);
  if (const auto& known = comparison.fit(comparison.lead())->structure) {
    parts.push_back(priors_part(*known));
  }
  parts.push_back(notes_part(merged_notes(comparison, pairing)));
  parts.push_back(warnings_part(merged_warnings(comparison, rows)));
  parts.push_back(draws_part(comparison.fit(1), pairing.side(1)));
  return {describe(*comparison.fit(0)) + " against " + describe(*comparison.fit(1)),
          std::move(parts), options};
}

}  // namespace tenon
