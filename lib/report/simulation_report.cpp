#include <fmt/core.h>

#include <cmath>

#include "report/common_parts.hpp"
#include "report/simulation_reports.hpp"

namespace tenon {
namespace {

ResultTable table_of(const Frame& frame) {
  ResultTable table;
  for (const Column& column : frame.columns) {
    if (column.codes.empty()) {
      table.add_numbers(column.name, Style::estimate, column.numbers);
      continue;
    }
    table.add_text(column.name, cells<std::string>(column.codes, [&](int32_t code) {
                     return code < 0 ? std::string() : column.labels[code];
                   }));
  }
  return table;
}

ResultTable truth_table(const Structure& structure, const Truth& truth) {
  std::vector<std::string> names;
  std::vector<double> values;
  for (size_t p = 0; p < truth.values.size(); ++p) {
    if (std::isnan(truth.values[p])) continue;
    names.push_back(structure.layout.parameters[p].name);
    values.push_back(truth.values[p]);
  }
  ResultTable table;
  table.add_text("name", std::move(names));
  table.add_numbers("value", Style::estimate, std::move(values));
  return table;
}

}  // namespace

Report simulation_report(const Simulator& simulator, const Truth& truth, const Observed& observed,
                         uint64_t seed, const ReportOptions& options) {
  constexpr const char* kSources[] = {"values", "prior", "fit"};
  constexpr const char* kHeadlines[] = {"given values", "a draw from the prior",
                                        "a posterior draw"};
  const auto source =
      static_cast<int>(simulator.study().truth.source.value_or(TruthSource::values));
  ResultTable fields;
  fields.add_text("from", {kSources[source]});
  fields.add_numbers("seed", Style::count, {static_cast<double>(seed)});

  ResultTable sizes;
  sizes.add_text(
      "table", cells<std::string>(observed.tables, [](const Frame& f) { return f.origin.table; }));
  sizes.add_numbers("rows", Style::count, cells<double>(observed.tables, &Frame::rows));
  std::vector<std::string> warnings = simulator.warnings();
  warnings.insert(warnings.end(), observed.warnings.begin(), observed.warnings.end());
  if (std::string obstacle = simulator.obstacle_to_fitting(observed); !obstacle.empty())
    warnings.push_back(std::move(obstacle));

  std::vector<Part> parts = {
      run_part(std::move(fields)),
      ready_part("tables", "Tables", std::move(sizes)),
      ready_part("truth", "True parameters", truth_table(simulator.structure(), truth)),
      warnings_part(std::move(warnings)),
  };
  for (const Frame& frame : observed.tables) {
    const std::string& name = frame.origin.table;
    parts.push_back(
        optional_part(fmt::format("data[{}]", name), name, [frame] { return table_of(frame); }));
  }
  return {fmt::format("Data simulated at {}, seed {}", kHeadlines[source], seed), std::move(parts),
          options};
}

}  // namespace tenon
