// The tables and figures that rank models.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/units.hpp"
#include "report/choice_reports.hpp"
#include "report/common_parts.hpp"
#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

using Term = double UnitCriteria::*;

// A row per fit.
class CandidateTable {
 public:
  explicit CandidateTable(const ModelChoice& choice) : fits_(choice.candidates) {
    table.add_text("model",
                   cells<std::string>(fits_, [](const Candidate& c) { return c.named.name; }));
  }

  template <class Field>
  ResultTable::Column& add(const std::string& name, Field field, Style style = Style::hundredths) {
    return table.add_numbers(name, style, cells<double>(fits_, field));
  }
  void add_total(const std::string& name, Term term) {
    add(name, [&](const Candidate& c) { return criterion(c.criteria, term).estimate; });
  }
  // A multiple of a sum, less the best fit's if it is a difference; and its standard error.
  void add_sum(const std::string& name, Term term, double factor, bool difference) {
    const Criteria* best = difference ? &fits_.front().criteria : nullptr;
    const auto sum = [&](const Candidate& c) { return criterion(c.criteria, term, best); };
    add(name, [&](const Candidate& c) { return factor * sum(c).estimate + 0.0; });
    add("se_" + name, [&](const Candidate& c) { return std::abs(factor) * sum(c).se; }).heading =
        "se";
  }

  ResultTable table;

 private:
  const std::vector<Candidate>& fits_;
};

ResultTable criteria_table(const ModelChoice& choice) {
  CandidateTable made(choice);
  made.add_sum("elpd_loo", &UnitCriteria::elpd_loo, 1, false);
  made.add_total("p_loo", &UnitCriteria::p_loo);
  made.add(
      "high_k", [](const Candidate& c) { return c.criteria.unreliable; }, Style::count);
  made.add_sum("waic", &UnitCriteria::elpd_waic, -2, false);
  made.table.columns.back().detail = true;
  made.add_total("p_waic", &UnitCriteria::p_waic);
  made.add_sum("dic", &UnitCriteria::elpd_dic, -2, false);
  made.table.columns.back().detail = true;
  made.add_total("p_dic", &UnitCriteria::p_dic);
  made.add("log_marginal_likelihood", &Candidate::log_marginal_likelihood).heading = "log_ml";
  made.add(
          "draws", [](const Candidate& c) { return c.criteria.draws; }, Style::count)
      .detail = true;
  return std::move(made.table);
}

ResultTable differences_table(const ModelChoice& choice) {
  CandidateTable made(choice);
  made.add_sum("elpd_loo", &UnitCriteria::elpd_loo, 1, true);
  made.add_sum("waic", &UnitCriteria::elpd_waic, -2, true);
  made.add_sum("dic", &UnitCriteria::elpd_dic, -2, true);
  made.add("log_bayes_factor", [&](const Candidate& c) {
    return c.log_marginal_likelihood - choice.candidates.front().log_marginal_likelihood;
  });
  return std::move(made.table);
}

// A subject's label, or a row's outcome and line.
std::vector<std::string> unit_names(const Model& model) {
  const Spec& spec = model.structure()->spec;
  const Dataset& dataset = model.data().dataset;
  if (!spec.subject.empty()) return dataset.subjects;
  const Units units = find_units(model);
  std::vector<std::string> names(units.count);
  for (size_t o = 0; o < units.of_row.size(); ++o) {
    for (size_t row = 0; row < units.of_row[o].size(); ++row) {
      names[units.of_row[o][row]] =
          fmt::format("{}:{}", spec.outcomes[o].name, dataset.outcomes[o].frame.origin.lines[row]);
    }
  }
  return names;
}

ResultTable pointwise_table(const ModelChoice& choice) {
  std::vector<std::string> models;
  std::vector<std::string> names;
  std::vector<UnitCriteria> units;
  for (const Candidate& candidate : choice.candidates) {
    units.insert(units.end(), candidate.criteria.units.begin(), candidate.criteria.units.end());
    models.resize(units.size(), candidate.named.name);
    for (std::string& name : unit_names(*candidate.named.fit->model))
      names.push_back(std::move(name));
  }
  ResultTable table;
  table.add_text("model", std::move(models));
  table.add_text("unit", std::move(names));
  for (const auto& [name, term] : {std::pair{"elpd_loo", &UnitCriteria::elpd_loo},
                                   {"p_loo", &UnitCriteria::p_loo},
                                   {"pareto_k", &UnitCriteria::pareto_k},
                                   {"elpd_waic", &UnitCriteria::elpd_waic},
                                   {"p_waic", &UnitCriteria::p_waic}}) {
    table.add_numbers(name, Style::thousandths, cells<double>(units, term));
  }
  return table;
}

Figure differences_figure(const ModelChoice& choice) {
  if (choice.candidates.size() < 2) return {};
  Panel panel{.x = {"elpd_loo, less the best model's"}};
  Panel::Numbers estimates, places, lows, highs;
  for (const Candidate& candidate : choice.candidates) {
    const UnitSum sum =
        criterion(candidate.criteria, &UnitCriteria::elpd_loo, &choice.candidates.front().criteria);
    places.push_back(static_cast<double>(places.size()));
    panel.y.categories.push_back(candidate.named.name);
    estimates.push_back(sum.estimate);
    lows.push_back(sum.estimate - 2 * sum.se);
    highs.push_back(sum.estimate + 2 * sum.se);
  }
  panel.vertical_rule(0);
  panel.spans({}, estimates, places, lows, highs);
  return {
      "Each line spans two standard errors on either side. A model whose line reaches zero is "
      "not clearly worse than the best.",
      {std::move(panel)}};
}

Figure pareto_figure(const ModelChoice& choice) {
  constexpr size_t kMaxDots = 2000;
  Figure figure{fmt::format(
      "Leaving out a unit above the line changes the posterior too much for importance sampling. "
      "At most {} models are shown, each with the {} highest values.",
      kMostPanels, kMaxDots)};
  for (const Candidate& candidate : choice.candidates) {
    if (figure.panels.size() == kMostPanels) break;
    std::vector<std::pair<double, double>> dots;  // k and the unit's number
    for (size_t i = 0; i < candidate.criteria.units.size(); ++i) {
      const double k = candidate.criteria.units[i].pareto_k;
      if (std::isfinite(k)) dots.emplace_back(k, i + 1);
    }
    std::ranges::sort(dots, std::greater());
    dots.resize(std::min(dots.size(), kMaxDots));
    Panel panel{candidate.named.name, {.label = "unit", .whole_numbers = true}, {"Pareto k"}};
    panel.horizontal_rule(candidate.criteria.threshold);
    panel.cloud({}, cells<double>(dots, &std::pair<double, double>::second),
                cells<double>(dots, &std::pair<double, double>::first));
    figure.panels.push_back(std::move(panel));
  }
  return figure;
}

std::vector<std::string> notes_of(const ModelChoice& choice) {
  std::vector<std::string> notes;
  for (const Candidate& candidate : choice.candidates) {
    const auto note = [&](const std::vector<std::string>& groupings, const char* treatment) {
      if (groupings.empty()) return;
      notes.push_back(fmt::format("{}: the effects of {} are {}.", candidate.named.name,
                                  quoted_list(groupings), treatment));
    };
    note(candidate.criteria.integrated, "integrated out");
    note(candidate.criteria.conditioned, "learned from the other units");
  }
  return notes;
}

std::vector<std::string> warnings_of(const ModelChoice& choice) {
  std::vector<std::string> warnings = choice.warnings;
  for (const Candidate& candidate : choice.candidates) {
    const auto& [name, fit] = candidate.named;
    for (const std::string& text : with_fit_warnings(candidate.criteria.warnings, *fit)) {
      warnings.push_back(name + ": " + text);
    }
  }
  return warnings;
}

}  // namespace

Report choice_report(std::span<const NamedFit> fits, int threads, const ReportOptions& options,
                     const Progress& progress) {
  const auto choice = std::make_shared<const ModelChoice>(choose_model(fits, threads, progress));
  const Candidate& best = choice->candidates.front();
  const char* unit = best.named.fit->structure->spec.subject.empty() ? "row" : "subject";
  const int64_t units = std::ssize(best.criteria.units);
  ResultTable fields;
  fields.add_text("unit", {unit});
  fields.add_numbers("units", Style::count, {static_cast<double>(units)});

  return {
      fmt::format("Model criteria, leaving out each of {}", count_of(units, unit)),
      {run_part(std::move(fields)),
       ready_part("criteria", "Criteria (higher elpd and lower WAIC or DIC are better)",
                  criteria_table(*choice)),
       ready_part("differences", "Differences from " + best.named.name, differences_table(*choice),
                  fits.size() > 1 ? Part::Shown::always : Part::Shown::on_request),
       figure_part("differences_plot", "Differences in predictive accuracy",
                   [choice] { return differences_figure(*choice); }),
       figure_part("pareto_plot", "Influence of each unit",
                   [choice] { return pareto_figure(*choice); }),
       optional_part("pointwise", "Criteria unit by unit",
                     [choice] { return pointwise_table(*choice); }),
       list_part("notes", "Notes", "note", notes_of(*choice)), warnings_part(warnings_of(*choice))},
      options};
}

}  // namespace tenon
