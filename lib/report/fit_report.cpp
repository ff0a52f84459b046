#include <algorithm>
#include <utility>

#include "model/structure.hpp"
#include "posterior/catalogue.hpp"
#include "posterior/fitted.hpp"
#include "report/chain_parts.hpp"
#include "report/common_parts.hpp"
#include "report/figures/figure_parts.hpp"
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

// Without its data a fit has the effects of clusters alone.
Part effects_part(const std::shared_ptr<const Fit>& fit, std::function<ResultTable()> table) {
  const bool lacks_subjects = !fit->model && fit->structure &&
                              fit->structure->subjects != Subjects::baskets &&
                              fit->structure->subject_grouping() != nullptr;
  if (!lacks_subjects) return optional_part("effects", "Random effects", std::move(table));
  return optional_part("effects", "Random effects, but for the subjects', which were not saved",
                       [table] {
                         ResultTable made = table();
                         if (made.rows() > 0) return made;
                         throw Error(Status::invalid_argument,
                                     "this fit was saved without its subjects' effects; save it "
                                     "with keep_data and keep_effects");
                       });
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
      effects_part(fit, table_of(&Catalogue::effects)),
  };
  if (fit->model) {
    parts.push_back(
        optional_part("fitted", "Linear predictors and fitted means",
                      [fit, probabilities] { return fitted_table(*fit, probabilities); }));
  }
  add_chain_parts(fit, reported, probabilities, parts);
  const std::string label = fit->is_from_elsewhere() ? "draws" : method_name(fit->options.method);
  add_figures({{fit, {label}, reported, rows}}, parts);
  if (fit->structure) parts.push_back(priors_part(*fit->structure));
  parts.push_back(notes_part(fit->notes));
  parts.push_back(warnings_part(all_warnings(*fit, rows)));
  parts.push_back(draws_part(fit, std::move(reported)));
  return {"Posterior by " + describe(*fit), std::move(parts), options};
}

Report diagnosis_report(const std::shared_ptr<const Fit>& fit, const ReportOptions& options) {
  if (!is_sampled(*fit) || !fit->has_draws()) {
    throw Error(Status::invalid_argument,
                fit->has_draws() ? "an INLA fit has no chains to diagnose; fit by MCMC"
                                 : "summaries have no chains to diagnose; give the draws");
  }
  ReportOptions fuller = options;
  const auto show = [&](const char* part) {
    if (!std::count(options.hide.begin(), options.hide.end(), part)) fuller.show.emplace_back(part);
  };
  show("diagnostics");
  if (!fit->chains.empty()) show("sampler");
  return fit_report(fit, fuller);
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
