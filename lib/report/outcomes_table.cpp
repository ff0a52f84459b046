#include "report/outcomes_table.hpp"

#include <algorithm>
#include <cmath>

#include "model/model.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

// Rows are sorted by subject.
double count_subjects(const OutcomeData& data) {
  if (data.subject.empty()) return kUndefined;
  double count = 1;
  for (size_t i = 1; i < data.subject.size(); ++i) count += data.subject[i] != data.subject[i - 1];
  return count;
}

// An event response ends with its indicator or, for an interval, with its upper end.
double count_events(const OutcomeSpec& spec, const OutcomeData& data) {
  if (!spec.is_event()) return kUndefined;
  const bool interval = spec.response.kind == Response::Kind::interval;
  const std::vector<double>& last = data.response.back();
  return static_cast<double>(std::count_if(last.begin(), last.end(), [&](double value) {
    return interval ? std::isfinite(value) : value != 0;
  }));
}

}  // namespace

ResultTable outcomes_table(const Model& model) {
  const std::vector<OutcomeSpec>& specs = model.structure()->spec.outcomes;
  const std::vector<OutcomeData>& data = model.data().dataset.outcomes;
  std::vector<double> events;
  for (size_t k = 0; k < specs.size(); ++k) events.push_back(count_events(specs[k], data[k]));

  ResultTable table;
  table.add_text("outcome", cells<std::string>(specs, &OutcomeSpec::name));
  table.add_text("family", cells<std::string>(specs, &OutcomeSpec::family));
  table.add_text("data", cells<std::string>(specs, &OutcomeSpec::data));
  table.add_numbers("rows", Style::count,
                    cells<double>(data, [](const OutcomeData& d) { return d.frame.rows(); }));
  table.add_numbers("subjects", Style::count, cells<double>(data, count_subjects));
  table.add_numbers("events", Style::count, std::move(events));
  table
      .add_text("formula", cells<std::string>(specs,
                                              [](const OutcomeSpec& spec) {
                                                return spec.response.expr.to_string() + " ~ " +
                                                       spec.formula().expr.to_string();
                                              }))
      .detail = true;
  return table;
}

}  // namespace tenon
