// Baseline hazards.
#include <algorithm>
#include <cmath>

#include "model/event/design_arithmetic.hpp"
#include "model/event/event_structure.hpp"
#include "model/model.hpp"
#include "posterior/drawn_values.hpp"
#include "report/figures/bands.hpp"
#include "report/figures/panel_limit.hpp"
#include "report/figures/shown.hpp"

namespace tenon {
namespace {

constexpr int kTimes = 48;
constexpr size_t kHazardDraws = 1024;
constexpr double kBandReach = 30;  // a band is cut off this many times beyond the median

// They crowd toward 0, where hazards bend most. Both sides of each cut are among them, so that a
// jump is upright.
std::vector<double> hazard_times(const Baseline& baseline, const EventFamily& family) {
  const bool stepped =
      family.proportional && family.proportional->course == ProportionalHazards::Course::constant;
  const double first = family.has_density_at_zero() ? 0 : baseline.last_time / (5 * kTimes);
  std::vector<double> times = evenly_spaced(0, 1, stepped ? 2 : kTimes);
  for (double& time : times) time = first + (baseline.last_time - first) * time * time;
  for (const double cut : baseline.cuts) {
    if (stepped && cut < baseline.last_time) {
      times.insert(times.end(), {cut * (1 - 1e-9), cut * (1 + 1e-9)});
    }
  }
  std::sort(times.begin(), times.end());
  return times;
}

// A row for each time, whose term is the log hazard when all but the intercepts are zero.
Sheet baseline_sheet(const Structure& structure, int outcome, int stratum,
                     const std::vector<double>& times) {
  const OutcomeStructure& layout = structure.outcomes[outcome];
  const Baseline& baseline = layout.event->baseline;
  const auto sum_of = [&](std::initializer_list<int> coefficients) {
    Design design;
    for (const int index : coefficients) {
      if (index >= 0) design.fixed.push_back({index, std::vector(times.size(), 1.0)});
    }
    return design;
  };
  const int contrasts = layout.event->stratum_contrasts;
  Design eta = sum_of({layout.predictors.front().intercept,
                       contrasts >= 0 && stratum > 0 ? contrasts + stratum - 1 : -1});
  Sheet sheet;
  sheet.owner.resize(times.size());
  const EventFamily& family = *find_event_family(baseline.family);
  if (family.proportional) {
    family.proportional->add_log_hazard(baseline, {std::vector(times.size(), stratum), times}, eta);
    add_term(add_design(sheet, std::move(eta)));
    return sheet;
  }
  const OutcomeSpec& asked = structure.spec.outcomes[outcome];
  const PredictorSpec* sigma = asked.find(PredictorSpec::Role::sigma);
  const int log_sigma = sigma ? layout.predictors[sigma - asked.predictors.data()].intercept
                              : baseline.log_own + stratum;
  const AcceleratedFailure::Inputs inputs{
      add_design(sheet, std::move(eta)), add_design(sheet, sum_of({log_sigma})),
      constant(sheet, cells<double>(times, [](double time) { return std::log(time); }))};
  add_term(family.accelerated->add_log_hazard(inputs));
  return sheet;
}

Band hazard_band(const Sheet& sheet, std::span<const DrawnValues> draws) {
  Draws hazards(sheet.rows(), 1, static_cast<int>(draws.size()));
  for (size_t draw = 0; draw < draws.size(); ++draw) {
    hazards.set(draw, evaluate_terms(sheet, draws[draw].unknowns()));
  }
  Band band;
  for (int row = 0; row < sheet.rows(); ++row) {
    band.add(summarise_sample(hazards.of(row), kBandProbabilities));
  }
  for (std::vector<double>* values : {&band.low, &band.median, &band.high}) {
    for (double& value : *values) value = std::exp(value);
  }
  return band;
}

// An interval without events has a band that only the prior ends.
void keep_medians_legible(Panel& panel) {
  double least = HUGE_VAL;
  double most = 0;
  for (const Marks& marks : panel.marks) {
    for (const double median : marks.y) {
      least = std::min(least, median / kBandReach);
      most = std::max(most, median * kBandReach);
    }
  }
  for (const Marks& marks : panel.marks) {
    for (size_t i = 0; i < marks.low.size(); ++i) {
      if (marks.low[i] < least && panel.y.logarithmic) panel.y.from = least;
      if (marks.high[i] > most) panel.y.to = most;
    }
  }
}

Panel empty_hazard_panel(const Structure& structure, int outcome, int stratum,
                         const EventFamily& family) {
  const OutcomeSpec& asked = structure.spec.outcomes[outcome];
  const std::vector<std::string>& strata = structure.outcomes[outcome].event->strata;
  Panel panel{asked.name, {"time", 0}, {"events per unit of time"}};
  if (!strata.empty()) panel.title += ", " + strata[stratum];
  if (asked.find(PredictorSpec::Role::cure)) panel.title += ", if uncured";
  panel.y.logarithmic = family.proportional != nullptr;
  if (!panel.y.logarithmic) panel.y.from = 0;
  return panel;
}

}  // namespace

Figure hazard_figure(ShownFits fits) {
  const Structure& structure = *fits.back().fit->structure;
  std::vector<std::vector<DrawnValues>> draws;
  for (const ShownFit& shown : fits) draws.push_back(drawn_values(*shown.fit, kHazardDraws));
  Figure figure{
      "Posterior medians and pointwise 95% intervals of the hazard when every covariate, offset, "
      "marker and random effect is zero."};
  if (structure.layout.baskets) figure.caption += " The basket's effect is mu.";
  size_t count = 0;
  for (int outcome = 0; outcome < static_cast<int>(structure.outcomes.size()); ++outcome) {
    const std::shared_ptr<const EventStructure>& event = structure.outcomes[outcome].event;
    if (!event) continue;
    const EventFamily& family = *find_event_family(event->baseline.family);
    const std::vector<double> times = hazard_times(event->baseline, family);
    for (int stratum = 0; stratum < event->baseline.strata; ++stratum) {
      if (++count > kMostPanels) continue;
      Panel panel = empty_hazard_panel(structure, outcome, stratum, family);
      const Sheet sheet = baseline_sheet(structure, outcome, stratum, times);
      for (size_t side = 0; side < fits.size(); ++side) {
        const Band band = hazard_band(sheet, draws[side]);
        side == 0 ? band.draw(fits[side].series, times, panel)
                  : band.outline(fits[side].series, times, panel);
      }
      keep_medians_legible(panel);
      figure.panels.push_back(std::move(panel));
    }
  }
  figure.caption += first_of(figure.panels.size(), count, "baselines");
  return figure;
}

}  // namespace tenon
