// The table and figures of a posterior predictive check.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "numeric/wording.hpp"
#include "report/choice_reports.hpp"
#include "report/common_parts.hpp"
#include "report/figures/bands.hpp"
#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

using Outcome = PredictiveCheck::Outcome;

Summary summarise_measure(const Outcome& outcome, size_t measure,
                          std::span<const double> probabilities) {
  const std::span<const double> replicated = outcome.replicated.of(static_cast<int>(measure));
  std::vector<double> values(replicated.begin(), replicated.end());
  return summarise_sample(values, probabilities);
}

// Ties count half, so that a statistic that cannot vary gets one half.
double share_above(std::span<const double> replicated, double observed) {
  return mean_of(replicated, [=](double x) { return x > observed ? 1 : x == observed ? 0.5 : 0; });
}

ResultTable statistics_table(const PredictiveCheck& check, std::span<const double> probabilities,
                             std::vector<std::string>& findings) {
  constexpr double kSurprising = 0.01;
  std::vector<std::string> outcomes;
  std::vector<Summary> rows;
  std::vector<double> observed;
  std::vector<double> above;
  for (const Outcome& outcome : check.outcomes) {
    std::vector<std::string> surprising;
    for (int k = 0; k < std::ssize(outcome.measures.statistics); ++k) {
      outcomes.push_back(outcome.name);
      rows.push_back(summarise_measure(outcome, k, probabilities));
      rows.back().name = outcome.measures.statistics[k];
      observed.push_back(outcome.observed[k]);
      above.push_back(share_above(outcome.replicated.of(k), observed.back()));
      if (std::min(above.back(), 1 - above.back()) < kSurprising)
        surprising.push_back(rows.back().name);
    }
    if (surprising.empty()) continue;
    findings.push_back(
        fmt::format("{}: fewer than 1% of replicates are as extreme as the data in {}.",
                    outcome.name, quoted_list(surprising)));
  }
  ResultTable table;
  table.add_text("outcome", std::move(outcomes));
  table.add_text("statistic", cells<std::string>(rows, &Summary::name));
  table.add_numbers("observed", Style::estimate, std::move(observed));
  add_statistics(table, rows, probabilities);
  table.add_numbers("p_above", Style::thousandths, std::move(above));
  table.scale = cells<double>(rows, &Summary::sd);
  return table;
}

// The measures from `first` on, at the given xs.
void draw_measures(const Outcome& outcome, size_t first, const std::vector<double>& x,
                   Panel& panel) {
  Band band;
  std::vector<double> observed;
  for (size_t k = first; k < first + x.size(); ++k) {
    band.add(summarise_measure(outcome, k, kBandProbabilities));
    observed.push_back(outcome.observed[k]);
  }
  band.draw({"replicates", 0}, x, panel);
  panel.points({"data", kDataStyle}, x, std::move(observed));
}

Figure finished(Figure figure) {
  cap_panels(figure, "outcomes");
  return figure;
}

Figure distribution_figure(const PredictiveCheck& check) {
  Figure figure{
      "The band holds 95% of the replicates at each point. Data that leave it over a "
      "stretch point to the wrong family or baseline hazard."};
  for (const Outcome& outcome : check.outcomes) {
    Panel panel{outcome.name,
                {outcome.axis},
                {.label = outcome.is_event ? "cumulative hazard" : "share at or below", .from = 0}};
    draw_measures(outcome, outcome.measures.statistics.size(), outcome.measures.curve_points,
                  panel);
    figure.panels.push_back(std::move(panel));
  }
  return finished(std::move(figure));
}

Figure trend_figure(const PredictiveCheck& check) {
  Figure figure{
      "Means of about equal numbers of visits. The band holds 95% of the replicates; data "
      "that leave it point to the wrong function of time."};
  for (const Outcome& outcome : check.outcomes) {
    const std::vector<double>& times = outcome.measures.trend_times;
    if (times.empty()) continue;
    Panel panel{outcome.name, {"time"}, {"mean " + outcome.axis}};
    draw_measures(outcome, outcome.observed.size() - times.size(), times, panel);
    figure.panels.push_back(std::move(panel));
  }
  return finished(std::move(figure));
}

}  // namespace

Report predictive_check_report(const Fit& fit, const ReplicationOptions& replication,
                               const ReportOptions& options, const Progress& progress) {
  const auto check =
      std::make_shared<const PredictiveCheck>(check_predictions(fit, replication, progress));
  ResultTable fields;
  fields.add_numbers("replicates", Style::count, {static_cast<double>(check->replicates)});
  fields.add_numbers("seed", Style::count, {static_cast<double>(replication.seed)});
  std::vector<std::string> findings;
  ResultTable statistics = statistics_table(*check, options.probabilities, findings);
  return {
      fmt::format("Posterior predictive check with {}", count_of(check->replicates, "replicate")),
      {run_part(std::move(fields)),
       ready_part("statistics", "The data beside their replicates", std::move(statistics)),
       list_part("findings", "Findings", "finding", std::move(findings)),
       figure_part("distribution_plot", "Distributions",
                   [check] { return distribution_figure(*check); }),
       figure_part("trend_plot", "Means over time", [check] { return trend_figure(*check); }),
       warnings_part(with_fit_warnings(check->warnings, fit))},
      options};
}

}  // namespace tenon
