#include "report/design_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/figures/panel_limit.hpp"

namespace tenon {
namespace {

constexpr std::string_view kBars = "Bars reach two Monte Carlo errors to either side.";

struct Points {
  Panel::Numbers at, rate, low, high;

  void add(double place, const TrialMean& success) {
    at.push_back(place);
    rate.push_back(success.value());
    low.push_back(success.value() - 2 * success.mcse());
    high.push_back(success.value() + 2 * success.mcse());
  }
};

// The line goes through the mean of the points at each place.
void add_curve(const Series& series, const Points& points, Panel& panel) {
  std::map<double, TrialMean> means;
  for (size_t k = 0; k < points.at.size(); ++k) means[points.at[k]].add(points.rate[k]);
  panel.line(series, cells<double>(means, [](const auto& entry) { return entry.first; }),
             cells<double>(means, [](const auto& entry) { return entry.second.value(); }));
  panel.intervals(series, points.at, points.rate, points.low, points.high);
}

// `place_of` gives a scenario's place on the axis, or NaN to leave it out.
template <class PlaceOf>
void add_panel(const TrialDesign& design, const DesignResults& results, int decision,
               const std::string& curve, std::string axis, PlaceOf place_of, Figure& figure) {
  const std::string basket = design.per_basket ? design.study.baskets.levels[decision] : "";
  Panel panel{.title = curve + (curve.empty() || basket.empty() ? "" : ": ") + basket,
              .x = {std::move(axis)},
              .y = {.label = "probability of success", .from = 0, .to = 1}};
  for (int a = 0; a < std::ssize(design.analyses); ++a) {
    Points points;
    for (const Characteristics& all : results.characteristics) {
      if (all.analysis != a || std::isnan(place_of(all))) continue;
      points.add(place_of(all), all.decisions[decision].success);
    }
    if (points.at.empty()) return;
    add_curve({design.analyses[a].name, a}, points, panel);
  }
  if (design.calibration && (design.calibration->per_basket || !design.per_basket)) {
    panel.horizontal_rule(design.calibration->type_one_error);
  }
  figure.panels.push_back(std::move(panel));
}

void add_varied(const TrialDesign& design, const DesignResults& results, Figure& figure) {
  std::string curve;
  for (const TrialScenario& first : design.scenarios) {
    if (first.curve.empty() || first.curve == curve) continue;
    curve = first.curve;
    const auto place_of = [&](const Characteristics& all) {
      const TrialScenario& scenario = design.scenarios[all.scenario];
      return scenario.curve == curve ? scenario.value : NAN;
    };
    for (int d = 0; d < design.decisions(); ++d)
      add_panel(design, results, d, curve, first.varied, place_of, figure);
  }
}

void add_across_scenarios(const TrialPlan& plan, const DesignResults& results, Figure& figure) {
  const TrialDesign& design = plan.design();
  const std::vector<PlannedEstimate>& estimates = plan.estimates();
  for (int d = 0; d < design.decisions() && !estimates.empty(); ++d) {
    const auto own = std::ranges::find(estimates, d, &PlannedEstimate::decision);
    const size_t e = own == estimates.end() ? 0 : own - estimates.begin();
    const auto place_of = [&](const Characteristics& all) {
      return all.estimates[e].truth.value();
    };
    add_panel(design, results, d, "", "true " + estimates[e].name, place_of, figure);
  }
}

}  // namespace

Figure power_figure(const TrialPlan& plan, const DesignResults& results) {
  Figure figure{fmt::format("Type I error where the null holds, and power elsewhere. {}", kBars)};
  add_varied(plan.design(), results, figure);
  if (figure.panels.empty()) {
    add_across_scenarios(plan, results, figure);
    figure.caption +=
        " Each point is a scenario; where several share a true value, the line goes through their "
        "mean.";
  }
  cap_panels(figure);
  return figure;
}

Figure basket_figure(const TrialPlan& plan, const DesignResults& results) {
  constexpr double kBand = 0.6;  // of a basket's row, which its analyses share
  const TrialDesign& design = plan.design();
  Figure figure{fmt::format("Success in a basket marked (null) is an error. {}", kBars)};
  for (const Characteristics& all : results.characteristics) {
    if (!design.per_basket || !design.scenarios[all.scenario].curve.empty()) continue;
    if (all.analysis == 0) {
      figure.panels.push_back({.title = design.scenarios[all.scenario].name,
                               .x = {.label = "probability of success", .from = 0, .to = 1}});
    }
    Panel& panel = figure.panels.back();
    panel.y.categories = design.study.baskets.levels;
    const double shift =
        kBand * ((all.analysis + 0.5) / static_cast<double>(design.analyses.size()) - 0.5);
    Points points;
    for (int d = 0; d < design.decisions(); ++d) {
      points.add(d + shift, all.decisions[d].success);
      if (all.decisions[d].power.count() == 0) panel.y.categories[d] += " (null)";
    }
    panel.spans({design.analyses[all.analysis].name, all.analysis}, points.rate, points.at,
                points.low, points.high);
  }
  figure.columns = std::min(2, static_cast<int>(figure.panels.size()));
  cap_panels(figure);
  return figure;
}

}  // namespace tenon
