#include "predict/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/event/event_structure.hpp"
#include "model/model.hpp"
#include "numeric/lists.hpp"
#include "numeric/unicode.hpp"
#include "numeric/wording.hpp"
#include "spec/response.hpp"

namespace tenon {
namespace {

constexpr size_t kMaxTimesByDraws = 10'000'000;

double last_time_of(const OutcomeStructure& outcome) {
  return outcome.event ? outcome.event->baseline.last_time : outcome.last_time;
}

bool has_events(const Structure& structure) {
  return std::ranges::any_of(structure.spec.outcomes, &OutcomeSpec::is_event);
}

void check_times(const Structure& structure, const PredictionSettings& settings) {
  require_setting(!settings.horizon || settings.times.empty(),
                  "give either a horizon or times, and not both.");
  if (settings.times.size() > kMaxPredictionTimes) {
    throw Error(Status::limit, fmt::format("{} times are past the limit of {}.",
                                           settings.times.size(), kMaxPredictionTimes));
  }
  if (settings.times.size() * settings.draws > kMaxTimesByDraws) {
    throw Error(Status::limit,
                fmt::format("the times multiplied by the draws are past the limit of {}.",
                            kMaxTimesByDraws));
  }
  const auto finite = [](double time) { return std::isfinite(time); };
  require_setting(finite(settings.from.value_or(0)) && finite(settings.horizon.value_or(0)) &&
                      std::ranges::all_of(settings.times, finite),
                  "the landmark, the horizon and all times must be finite.");
  require_setting(!has_events(structure) || settings.from.value_or(0) >= 0,
                  "the landmark `from` is negative, but times to events count from 0.");
  if (!settings.times.empty() || (!settings.from && !settings.horizon)) return;
  const double from = settings.from.value_or(has_events(structure) ? 0 : -HUGE_VAL);
  const double horizon = horizon_of(structure, settings);
  require_setting(horizon > from,
                  fmt::format("the {}, {}, is not after the landmark, {}. Give a later horizon: it "
                              "is a time, and not a span from the landmark.",
                              settings.horizon ? "horizon" : "last fitted time", horizon, from));
}

void check_noise(const Structure& structure, const PredictionSettings& settings) {
  if (!settings.noise || settings.scale != PredictionScale::link) return;
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const OutcomeStructure& outcome = structure.outcomes[o];
    require_setting(
        outcome.event || (find_family(outcome.response.family)->domain == Domain::real &&
                          outcome.response.zeros == Zeros::none),
        fmt::format("the noise of {} is not on the scale of its link. Use the response "
                    "scale, or leave the noise out.",
                    structure.spec.outcomes[o].name));
  }
}

int place_of(const Table& table, std::vector<Table>& tables) {
  const auto place = std::ranges::find(tables, table.name(), &Table::name) - tables.begin();
  if (place == std::ssize(tables)) tables.push_back(table);
  return static_cast<int>(place);
}

// A table given by an outcome's name comes before one given by its `data` key.
void assign_table(const Spec& spec, const OutcomeTable& given, NewDataRequest& request) {
  const int table = place_of(given.table, request.tables);
  const int named = spec.outcome_index(composed(given.outcome));
  if (named >= 0) request.sources[named] = {table, true};
  std::vector<std::string> names;
  bool found = named >= 0;
  for (size_t o = 0; o < spec.outcomes.size() && named < 0; ++o) {
    names.push_back(spec.outcomes[o].name);
    if (!same_text(spec.outcomes[o].data, given.outcome)) continue;
    if (!request.sources[o].responses) request.sources[o] = {table, true};
    found = true;
  }
  require_setting(found, fmt::format("the data are for {}, but the model has no such outcome.{}",
                                     in_quotes(given.outcome), did_you_mean(given.outcome, names)));
}

std::vector<OutcomeTable> fitted_tables(const Fit& fit) {
  require_setting(fit.model != nullptr,
                  "this fit was saved without its data. Give the rows of the subjects to predict, "
                  "as in --data OUTCOME=FILE.");
  const std::vector<Table>& tables = fit.model->data().dataset.tables;
  std::vector<OutcomeTable> given;
  for (const OutcomeSpec& outcome : fit.structure->spec.outcomes) {
    given.push_back({outcome.name, *std::ranges::find(tables, outcome.data, &Table::name)});
  }
  return given;
}

}  // namespace

void require_setting(bool holds, const std::string& message) {
  if (!holds) throw Error(Status::invalid_argument, message);
}

const Structure& check_settings(const Fit& fit, const PredictionSettings& settings) {
  require_setting(fit.structure && !fit.is_from_elsewhere(),
                  "draws from elsewhere have no model to predict with. Use a fit made by tenon.");
  require_setting(settings.draws >= 0 && settings.draws <= kMaxPredictionDraws,
                  fmt::format("a prediction takes at most {} draws.", kMaxPredictionDraws));
  require_setting(
      std::ranges::all_of(settings.probabilities, [](double p) { return p >= 0 && p <= 1; }),
      "the probability of a quantile is between 0 and 1.");
  check_times(*fit.structure, settings);
  check_noise(*fit.structure, settings);
  return *fit.structure;
}

void check_for_subjects(const Structure& structure, const PredictionSettings& settings) {
  require_setting(settings.at.empty() && settings.by.empty() && settings.levels.empty() &&
                      !settings.typical && settings.thresholds.empty() && settings.measure.empty(),
                  "at, by, levels, typical, thresholds and measure are settings of a population's "
                  "prediction, and not of single subjects'.");
  if (structure.subjects != Subjects::grouping || !structure.spec.subject.empty()) return;
  throw key_error(
      "subject",
      fmt::format("predicting for subjects needs this key, to tell whose rows are whose. "
                  "Add it to the model file, as in subject = {}.",
                  in_quotes(structure.subject_grouping()->columns.back())));
}

NewDataRequest request_tables(const Fit& fit, const PredictionSettings& settings, bool all_events) {
  const Spec& spec = fit.structure->spec;
  NewDataRequest request{.lenient = settings.data.empty()};
  request.sources.assign(spec.outcomes.size(), {0, false});
  for (const OutcomeTable& given : settings.data.empty() ? fitted_tables(fit) : settings.data) {
    require_setting(std::ranges::count(settings.data, given.outcome, &OutcomeTable::outcome) < 2,
                    fmt::format("{} is given two tables.", in_quotes(given.outcome)));
    assign_table(spec, given, request);
  }
  const std::vector<NewDataRequest::Source> given = request.sources;
  for (size_t o = 0; o < given.size(); ++o) {
    for (size_t other = 0; other < given.size() && !given[o].responses; ++other) {
      if (!given[other].responses || spec.outcomes[other].data != spec.outcomes[o].data) continue;
      request.sources[o] = {given[other].table, all_events && spec.outcomes[o].is_event()};
    }
  }
  return request;
}

double horizon_of(const Structure& structure, const PredictionSettings& settings) {
  if (!settings.times.empty()) return std::ranges::max(settings.times);
  double last = 0;
  for (const OutcomeStructure& outcome : structure.outcomes) {
    if (outcome.event || !has_events(structure)) last = std::max(last, last_time_of(outcome));
  }
  return settings.horizon.value_or(last);
}

double default_time(double from, double horizon, int place) {
  return std::lerp(std::min(from, horizon), horizon, place / (kDefaultTimes - 1.0));
}

std::vector<double> times_of(const Curve& curve, const PredictionSettings& settings, double from,
                             double horizon) {
  std::vector<double> times = settings.times;
  if (times.empty() && !curve.own_times.empty()) {
    times = curve.own_times;
    std::erase_if(times, [&](double time) { return time > settings.horizon.value_or(HUGE_VAL); });
  } else if (times.empty()) {
    for (int k = 0; k < kDefaultTimes; ++k) {
      times.push_back(default_time(from, horizon, k));
    }
  }
  sort_distinct(times);
  return times;
}

bool is_timed(const Curve& curve, const Coverage& coverage) {
  return coverage.timed || !curve.own_times.empty();
}

std::string quantity_of(const Spec& spec, const Curve& curve, const PredictionSettings& settings) {
  if (curve.kind != CurveKind::mean) return kind_name(curve.kind);
  if (settings.scale == PredictionScale::link) return "linear predictor";
  return response_label(spec.outcomes[curve.outcomes.front()].response);
}

void note_scales(const Structure& structure, const PredictionSettings& settings,
                 std::vector<std::string>& notes) {
  if (settings.scale == PredictionScale::link) return;
  for (size_t o = 0; o < structure.outcomes.size(); ++o) {
    const OutcomeSpec& outcome = structure.spec.outcomes[o];
    const std::vector<std::string>& levels = structure.outcomes[o].response_levels;
    if (!levels.empty()) {
      notes.push_back(fmt::format("The values of {} count its levels from 0: {}.", outcome.name,
                                  quoted_list(levels)));
    } else if (outcome.response.kind == Response::Kind::value &&
               !outcome.response.expr.is_variable()) {
      notes.push_back(fmt::format("The values of {} are those of {}.", outcome.name,
                                  response_label(outcome.response)));
    }
  }
}

void tell_of_absent_measurements(const Spec& spec, const Dataset& dataset,
                                 std::vector<std::string>& remarks) {
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    if (spec.outcomes[o].is_event() || dataset.outcomes[o].frame.rows() > 0) continue;
    remarks.push_back(fmt::format("No measurements of {} were given.", spec.outcomes[o].name));
  }
}

void warn_of_idle_settings(std::span<const PredictedCurve> curves,
                           const PredictionSettings& settings, std::vector<std::string>& warnings) {
  if ((settings.noise || settings.scale == PredictionScale::link) &&
      std::ranges::count(curves, CurveKind::mean, &PredictedCurve::kind) == 0) {
    warnings.emplace_back("The noise and the link scale are for trajectories, and there are none.");
  }
  const auto is_untimed = [](const PredictedCurve& curve) {
    return std::isnan(curve.times.front());
  };
  if ((settings.from || settings.horizon || !settings.times.empty()) &&
      std::ranges::all_of(curves, is_untimed)) {
    warnings.emplace_back(
        "The times that were given did nothing, as no outcome runs over time. To predict "
        "trajectories, name the visits' column by the key `time` in the model file.");
  }
}

void warn_of_extrapolation(const Structure& structure, std::span<const Curve> curves,
                           double horizon, std::vector<std::string>& warnings) {
  const double followed = horizon_of(structure, {});
  for (const Curve& curve : curves) {
    const OutcomeStructure& outcome = structure.outcomes[curve.outcomes.front()];
    const double last =
        outcome.event ? last_time_of(outcome) : std::max(followed, outcome.last_time);
    const bool timed = outcome.event || outcome.last_time > 0;
    if (curve.outcomes.size() > 1 || !timed || horizon <= last) continue;
    const char* rule = !outcome.event ? "its formula in time goes on as fitted"
                       : outcome.event->baseline.log_hazard >= 0
                           ? "its baseline hazard stays at its last level"
                           : "its baseline hazard goes on as its family says";
    warnings.push_back(fmt::format(
        "{} is extrapolated from the last follow-up time, {:g}, to {:g}: {}, and covariates keep "
        "their last values. The intervals take that rule for granted.",
        curve.name, last, horizon, rule));
  }
}

}  // namespace tenon
