#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "numeric/wording.hpp"
#include "predict/curve_summariser.hpp"
#include "predict/moment_summariser.hpp"
#include "predict/request.hpp"
#include "predict/subject_predictor.hpp"

namespace tenon {
namespace {

constexpr int kUsualDraws = 2048;
constexpr int64_t kMaxPredictedRows = 20'000'000;

// Given rows all count; of those that were fitted, only the ones up to the landmark.
double last_counted(const PredictionSettings& settings) {
  return settings.data.empty() ? settings.from.value_or(HUGE_VAL) : HUGE_VAL;
}

NewData load(const Fit& fit, const PredictionSettings& settings) {
  NewDataRequest request = request_tables(fit, settings);
  request.until = last_counted(settings);
  return load_new_data(fit.structure->spec, request);
}

// Where survival is nearly level, the errors of its quantiles could outweigh its fall.
void keep_from_rising(CurveValues& values) {
  for (size_t place = 1; place < values.size(); ++place) {
    const std::span<double> before = values.row(place - 1), row = values.row(place);
    row[0] = std::min(row[0], before[0]);
    for (size_t k = 2; k < row.size(); ++k) row[k] = std::min(row[k], before[k]);
  }
}

class SubjectRun {
 public:
  SubjectRun(const Fit& fit, const PredictionSettings& settings)
      : settings_(settings),
        spec_(fit.structure->spec),
        curves_(list_curves(*fit.structure, true, settings.events)),
        cohort_(*fit.structure, load(fit, settings)),
        subjects_(chosen_subjects()),
        horizon_(horizon_of(*fit.structure, settings)),
        predictor_(fit, cohort_, curves_, settings, kUsualDraws),
        by_moments_(*fit.structure, settings.probabilities, predictor_.draws()) {
    double latest = horizon_;
    for (const int s : subjects_) latest = std::max(latest, landmark_of(s));
    cohort_.follow_until(latest);
    const size_t rows = subjects_.size() * curves_.size() *
                        (settings.times.empty() ? kDefaultTimes : settings.times.size());
    if (rows > kMaxPredictedRows) {
      throw Error(
          Status::limit,
          fmt::format(
              "{} predictions are past the limit of {}. Ask for fewer times or subjects at once.",
              rows, kMaxPredictedRows));
    }
  }

  SubjectPredictions run(const Progress& progress) {
    std::vector<std::vector<PredictedCurve>> each(subjects_.size());
    predictor_.for_each(static_cast<int>(each.size()), progress,
                        [&](int k) { each[k] = predict(subjects_[k]); });
    SubjectPredictions all{{}, predictor_.draws(), cohort_.dataset().notes, predictor_.warnings()};
    for (auto& curves : each) std::ranges::move(curves, std::back_inserter(all.curves));
    note_scales(cohort_.structure(), settings_, all.notes);
    tell_of_absent_measurements(spec_, cohort_.dataset(), all.notes);
    warn_of_idle_settings(all.curves, settings_, all.warnings);
    add_warnings(all.warnings);
    return all;
  }

 private:
  std::vector<int> chosen_subjects() const {
    const std::vector<std::string>& labels = cohort_.dataset().subjects;
    std::vector<int> chosen(settings_.subjects.empty() ? labels.size() : 0);
    std::iota(chosen.begin(), chosen.end(), 0);
    for (const std::string& label : settings_.subjects) {
      const int place = static_cast<int>(std::ranges::find(labels, label) - labels.begin());
      if (place == cohort_.size()) {
        require_setting(false, fmt::format("the data have no subject {}.{}", in_quotes(label),
                                           did_you_mean(label, labels)));
      }
      if (std::ranges::count(chosen, place) == 0) chosen.push_back(place);
    }
    return chosen;
  }

  bool has_events() const { return std::ranges::any_of(spec_.outcomes, &OutcomeSpec::is_event); }

  bool recurs(int outcome) const {
    return cohort_.structure().outcomes[outcome].event->pattern == EventPattern::recurrent;
  }

  double last_visit(int subject) const {
    double last = 0;
    for (int o = 0; o < std::ssize(spec_.outcomes); ++o) {
      const std::vector<double>& times = cohort_.dataset().outcomes[o].time;
      const RowRange rows = visits_until(cohort_, o, subject, last_counted(settings_));
      if (!times.empty() && !rows.empty()) last = std::fmax(last, times[rows.end - 1]);
    }
    return last;
  }

  // By default, when it was last seen: at a visit, at entry, or followed for recurrent events.
  double landmark_of(int subject) const {
    double last = last_visit(subject);
    for (int o = 0; o < std::ssize(spec_.outcomes); ++o) {
      if (!spec_.outcomes[o].is_event()) continue;
      last = std::max(last, cohort_.coverage(o).start[subject]);
      const std::span<const Spell> spells = cohort_.spells(o, subject);
      if (recurs(o) && !spec_.outcomes[o].repeated && !spells.empty())
        last = std::max(last, spells.back().exit);
    }
    return settings_.from.value_or(last);
  }

  std::vector<double> times_for(int subject, int curve) const {
    const int outcome = curves_[curve].outcomes.front();
    const Coverage& coverage = cohort_.coverage(outcome);
    if (!can_forecast(cohort_, subject, curves_, curve)) return {};
    if (!is_timed(curves_[curve], coverage)) {
      return std::vector<double>(cohort_.history_rows(outcome, subject).size(), kUndefined);
    }
    const bool from_landmark = settings_.from || has_events();
    return times_of(curves_[curve], settings_,
                    from_landmark ? landmark_of(subject) : coverage.start[subject], horizon_);
  }

  void add_visits(int subject, int outcome, PredictedCurve& curve) const {
    const OutcomeData& data = cohort_.dataset().outcomes[outcome];
    const Responses& responses = cohort_.responses(outcome);
    if (data.time.empty() || settings_.scale == PredictionScale::link) return;
    const RowRange rows = visits_until(cohort_, outcome, subject, last_counted(settings_));
    for (int32_t row = rows.first; row < rows.end; ++row) {
      curve.visit_times.push_back(data.time[row]);
      curve.visit_values.push_back(responses.value[row] /
                                   (responses.trials.empty() ? 1 : responses.trials[row]));
    }
  }

  std::vector<PredictedCurve> predict(int subject) {
    const Landmark landmark{landmark_of(subject), last_counted(settings_)};
    CurveTimes times;
    std::vector<PredictedCurve> made;
    made.reserve(curves_.size());
    for (const Curve& curve : curves_) {
      times.push_back(times_for(subject, static_cast<int>(times.size())));
      made.push_back({cohort_.dataset().subjects[subject],
                      curve.name,
                      curve.kind,
                      times.back(),
                      {times.back().size(), settings_.probabilities.size()},
                      landmark.time});
      made.back().quantity = quantity_of(spec_, curve, settings_);
      add_visits(subject, curve.outcomes.front(), made.back());
    }
    std::vector summarisers(curves_.size(),
                            CurveSummariser(settings_.probabilities, predictor_.draws()));
    CurveVisitor visit{[&](int curve, int place, const PerDraw& values) {
      summarisers[curve].summarise(values, made[curve].values.row(place));
    }};
    // The errors of these would show beside those of more draws.
    if (predictor_.draws() <= kUsualDraws) {
      visit.hazard = [&](int curve, int place, FloatHazard hazard) {
        return by_moments_.summarise(hazard, made[curve].values.row(place));
      };
      visit.linear = [&](int curve, const LinearRows& rows, const InputTable& table) {
        return by_moments_.summarise(rows, table, made[curve].values);
      };
      visit.gap = [&](int curve, const Thinning& thinning, int gap) {
        return thinning.fill(gap, made[curve].values);
      };
    }
    predictor_.predict(subject, landmark, times, visit);
    for (PredictedCurve& curve : made) {
      if (curve.kind == CurveKind::survival) keep_from_rising(curve.values);
    }
    std::erase_if(made, [](const PredictedCurve& curve) { return curve.times.empty(); });
    return made;
  }

  bool had_event(int subject) const {
    for (int o = 0; o < std::ssize(spec_.outcomes); ++o) {
      if (!spec_.outcomes[o].is_event() || recurs(o) || spec_.outcomes[o].repeated) continue;
      for (const Spell& spell : cohort_.spells(o, subject)) {
        if (spell.has_event() && spell.limit <= landmark_of(subject)) return true;
      }
    }
    return false;
  }

  void add_warnings(std::vector<std::string>& warnings) const {
    const auto warn = [&](std::string_view sentence, auto applies) {
      std::vector<std::string> labels;
      for (const int s : subjects_) {
        if (applies(s)) labels.push_back(cohort_.dataset().subjects[s]);
      }
      if (!labels.empty())
        warnings.push_back(fmt::format("{}: {}.", sentence, quoted_list(labels)));
    };
    warn_of_extrapolation(cohort_.structure(), curves_, horizon_, warnings);
    if (!has_events()) return;
    warn("These subjects have visits after the landmark, which inform their predictions too",
         [&](int s) { return last_visit(s) > landmark_of(s); });
    warn(
        "These subjects' rows show an event by the landmark, but they are predicted as if free of "
        "it",
        [&](int s) { return had_event(s); });
    warn("These subjects' landmarks are past the horizon, so their survival to it is 1",
         [&](int s) { return landmark_of(s) > horizon_; });
  }

  const PredictionSettings& settings_;
  const Spec& spec_;
  const std::vector<Curve> curves_;
  BoundCohort cohort_;
  const std::vector<int> subjects_;
  const double horizon_;
  SubjectPredictor predictor_;
  const MomentSummariser by_moments_;
};

}  // namespace

SubjectPredictions predict_subjects(const Fit& fit, const PredictionSettings& settings,
                                    const Progress& progress) {
  check_for_subjects(check_settings(fit, settings), settings);
  return SubjectRun(fit, settings).run(progress);
}

}  // namespace tenon
