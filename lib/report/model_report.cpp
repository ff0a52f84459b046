// What was read and how, before any fit.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/catalogue.hpp"
#include "report/common_parts.hpp"
#include "report/outcomes_table.hpp"
#include "report/reports.hpp"

namespace tenon {
namespace {

constexpr size_t kLevelsShown = 8;

struct ColumnRow {
  std::string outcome;
  std::string column;
  std::string type;
  std::string values;
};

std::string range_of(const std::vector<double>& numbers) {
  double low = kUndefined;
  double high = kUndefined;
  for (const double value : numbers) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  return std::isnan(low) ? "all missing" : fmt::format("{:g} to {:g}", low, high);
}

ColumnRow describe_column(const std::string& outcome, const Column& column) {
  if (column.is_factor) {
    return {outcome, column.name, "factor", quoted_list(column.labels, kLevelsShown)};
  }
  if (!column.labels.empty()) {
    return {outcome, column.name, "labels", count_of(std::ssize(column.labels), "label")};
  }
  return {outcome, column.name, "numbers", range_of(column.numbers)};
}

Part columns_part(const Model& model) {
  const std::vector<OutcomeSpec>& specs = model.structure()->spec.outcomes;
  std::vector<ColumnRow> rows;
  for (size_t k = 0; k < specs.size(); ++k) {
    for (const Column& column : model.data().dataset.outcomes[k].frame.columns) {
      rows.push_back(describe_column(specs[k].name, column));
    }
  }
  ResultTable table;
  table.add_text("outcome", cells<std::string>(rows, &ColumnRow::outcome));
  table.add_text("column", cells<std::string>(rows, &ColumnRow::column));
  table.add_text("type", cells<std::string>(rows, &ColumnRow::type));
  table.add_text("values", cells<std::string>(rows, &ColumnRow::values));
  return ready_part("columns", "Columns", std::move(table));
}

Part groups_part(const Model& model) {
  const std::vector<Grouping>& groupings = model.structure()->groupings;
  ResultTable table;
  table.add_text("group", cells<std::string>(groupings, &Grouping::name));
  table.add_numbers("levels", Style::count, cells<double>(groupings, [&](const Grouping& g) {
                      return (g.of_subjects ? model.data().labels : g.levels).size();
                    }));
  table.add_text("effects", cells<std::string>(groupings, [](const Grouping& g) {
                   return list_of(cells<std::string>(g.effects, &Grouping::Effect::name),
                                  g.effects.size());
                 }));
  return ready_part("groups", "Grouping factors", std::move(table));
}

Part parameters_part(const Model& model, const ReportOptions& options) {
  ResultTable table;
  table.add_text(
      "name", cells<std::string>(Catalogue(model).reported(options.quantities), &Quantity::name));
  return ready_part("parameters", "Parameters", std::move(table));
}

}  // namespace

Report model_report(const Model& model, const ReportOptions& options) {
  const Structure& structure = *model.structure();
  ResultTable fields;
  add_fingerprint(fields, structure);
  std::vector<Part> parts = {
      run_part(std::move(fields)),
      ready_part("outcomes", "Outcomes", outcomes_table(model)),
      columns_part(model),
      groups_part(model),
      parameters_part(model, options),
      priors_part(structure),
      notes_part(model.notes()),
      warnings_part(model.warnings()),
  };
  return {fmt::format("A model of {} with {}", count_of(std::ssize(structure.outcomes), "outcome"),
                      count_of(std::ssize(model.parameter_map().parameters()), "parameter")),
          std::move(parts), options};
}

}  // namespace tenon
