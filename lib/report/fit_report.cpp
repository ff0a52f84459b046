#include <algorithm>
#include <numeric>
#include <utility>

#include "posterior/catalogue.hpp"
#include "posterior/chain_warnings.hpp"
#include "posterior/fitted.hpp"
#include "report/common_parts.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

ResultTable summary_table(const Fit& fit, std::span<const Summary> rows,
                          std::span<const double> probabilities) {
  ResultTable table = named_rows(rows);
  add_summaries(table, fit, rows, probabilities);
  return table;
}

ResultTable fitted_table(const Fit& fit, std::span<const double> probabilities) {
  const std::vector<Fitted> fitted = fitted_values(fit, probabilities);
  const auto rows = cells<Summary>(fitted, &Fitted::summary);
  ResultTable table;
  table.add_text("outcome", cells<std::string>(fitted, &Fitted::outcome));
  table.add_text("kind", cells<std::string>(rows, &Summary::name));
  table.add_numbers("row", Style::count, cells<double>(fitted, &Fitted::row));
  add_statistics(table, rows, probabilities);
  table.scale = cells<double>(rows, &Summary::sd);
  return table;
}

template <typename Number>
double average(const std::vector<Number>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Part sampler_part(const Fit& fit) {
  ResultTable table;
  const auto add = [&](const char* name, Style style, auto field) {
    table.add_numbers(name, style, cells<double>(fit.chains, field));
  };
  using Chain = const ChainRecord&;
  add("chain", Style::count, [&](Chain chain) { return 1 + (&chain - fit.chains.data()); });
  add("step_size", Style::thousandths, &ChainRecord::step_size);
  add("accept", Style::thousandths, [](Chain chain) { return average(chain.accept); });
  add("gradients", Style::hundredths, [](Chain chain) { return average(chain.gradients); });
  add("divergences", Style::count, divergences);
  add("at_max_depth", Style::count,
      [&](Chain chain) { return trees_at_limit(chain, fit.options.max_depth); });
  return ready_part("sampler", "What the sampler did", std::move(table), Part::Shown::in_json);
}

Part settings_part(const Fit& fit) {
  ResultTable fields;
  add_settings(fields, fit);
  if (fit.structure) add_fingerprint(fields, *fit.structure);
  return run_part(std::move(fields));
}

}  // namespace

Report fit_report(const std::shared_ptr<const Fit>& fit, const ReportOptions& options) {
  const std::vector<double>& probabilities = options.probabilities;
  std::vector<Quantity> reported = Catalogue(*fit).reported(options.quantities);
  const std::vector<Summary> rows = summarise(*fit, reported, probabilities);
  const auto table_of = [fit, probabilities](auto select) {
    return [fit, probabilities, select] {
      const Catalogue catalogue(*fit);
      const auto summaries = summarise(*fit, std::invoke(select, catalogue), probabilities);
      return summary_table(*fit, summaries, probabilities);
    };
  };

  std::vector<Part> parts = {
      settings_part(*fit),
      ready_part("parameters", "Parameters", summary_table(*fit, rows, probabilities)),
      optional_part("variances", "Variances and covariances", table_of(&Catalogue::twins)),
      optional_part("effects", "Random effects", table_of(&Catalogue::effects)),
  };
  if (fit->model) {
    parts.push_back(
        optional_part("fitted", "Linear predictors and fitted means",
                      [fit, probabilities] { return fitted_table(*fit, probabilities); }));
  }
  if (!fit->chains.empty()) parts.push_back(sampler_part(*fit));
  if (fit->structure) parts.push_back(priors_part(*fit->structure));
  parts.push_back(notes_part(fit->model.get()));
  parts.push_back(warnings_part(all_warnings(*fit, rows)));
  parts.push_back(draws_part(fit, std::move(reported)));
  return {"Posterior by " + describe(*fit), std::move(parts), options};
}

bool needs_effects(const Model& model, const ReportOptions& options) {
  bool needed = std::any_of(options.show.begin(), options.show.end(), [](const std::string& part) {
    return part == "effects" || part == "fitted";
  });
  for (const Quantity& quantity : Catalogue(model).reported(options.quantities)) {
    for (const Stored input : quantity.inputs()) {
      needed = needed || input.kind == Stored::Kind::subject_effect;
    }
  }
  return needed;
}

}  // namespace tenon
