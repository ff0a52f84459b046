#include "predict/score.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/event/pattern.hpp"
#include "numeric/wording.hpp"
#include "predict/request.hpp"
#include "predict/subject_predictor.hpp"

namespace tenon {
namespace {

constexpr int kScoreDraws = 1024;  // only means are needed

// When a subject's follow-up from the landmark ends, and in which outcome's event; -1 for none.
struct Ending {
  double time;
  int outcome;
};

// Of separate spells, the one that is predicted: the last in the table.
std::span<const Spell> scored_spells(const BoundCohort& cohort, int outcome, int subject) {
  const std::span<const Spell> spells = cohort.spells(outcome, subject);
  if (spells.empty() || !cohort.structure().spec.outcomes[outcome].repeated) return spells;
  const auto lines = std::span(cohort.dataset().outcomes[outcome].frame.origin.lines)
                         .subspan(cohort.observed_rows(outcome, subject).first, spells.size());
  return spells.subspan(std::ranges::max_element(lines) - lines.begin(), 1);
}

// None if the subject is not at risk at the landmark. A gap between spells censors.
std::optional<Ending> ending_of(const BoundCohort& cohort, int outcome, int subject,
                                double landmark) {
  std::optional<Ending> ending;
  for (const Spell& spell : scored_spells(cohort, outcome, subject)) {
    if (spell.rough_time() <= landmark) continue;
    if (spell.entry > (ending ? ending->time : landmark)) break;
    ending = {spell.rough_time(), spell.has_event() ? outcome : -1};
    if (spell.has_event()) break;
  }
  return ending;
}

std::optional<Ending> first_ending(const BoundCohort& cohort, const Curve& survival, int subject,
                                   double landmark) {
  Ending first{HUGE_VAL, -1};
  for (const int outcome : survival.outcomes) {
    const std::optional<Ending> own = ending_of(cohort, outcome, subject, landmark);
    if (!own) return std::nullopt;
    if (own->time < first.time || (own->time == first.time && own->outcome >= 0)) first = *own;
  }
  return first;
}

NewData load_to_landmark(const Fit& fit, const PredictionSettings& settings) {
  NewDataRequest request = request_tables(fit, settings, true);
  request.until = *settings.from;
  return load_new_data(fit.structure->spec, request);
}

class ScoreRun {
 public:
  ScoreRun(const Fit& fit, const PredictionSettings& settings)
      : settings_(settings),
        landmark_(*settings.from),
        horizon_(*settings.horizon),
        curves_(list_curves(*fit.structure, false, true)),
        cohort_(*fit.structure, load_to_landmark(fit, settings)),
        predictor_(fit, cohort_, curves_, settings, kScoreDraws),
        risks_(curves_.size(), std::vector<double>(cohort_.size())) {
    cohort_.follow_until(horizon_);
    for (const Curve& curve : curves_) require_events(curve.outcomes.front());
  }

  Scores run(const Progress& progress) {
    predictor_.for_each(cohort_.size(), progress, [&](int subject) { predict(subject); });
    Scores scores{landmark_, horizon_, {}, cohort_.dataset().notes, predictor_.warnings()};
    for (int c = 0; c < std::ssize(curves_); ++c) {
      const bool wanted = settings_.outcome.empty() || settings_.outcome == curves_[c].name;
      if (wanted && curves_[c].outcomes.size() == 1) add_outcome(c, scores);
    }
    tell_of_absent_measurements(cohort_.structure().spec, cohort_.dataset(), scores.warnings);
    warn_of_extrapolation(cohort_.structure(), curves_, horizon_, scores.warnings);
    if (settings_.data.empty()) {
      scores.notes.emplace_back(
          "These are the subjects that were fitted, so the scores are optimistic.");
    }
    return scores;
  }

 private:
  void require_events(int outcome) const {
    if (cohort_.dataset().outcomes[outcome].frame.rows() > 0) return;
    const OutcomeSpec& asked = cohort_.structure().spec.outcomes[outcome];
    throw Error(
        Status::invalid_data,
        fmt::format("scores need to know what happened. Give {0} a table with the columns of "
                    "{1}, as in --data {0}=FILE.",
                    asked.name, asked.response.expr.to_string()));
  }

  std::optional<Ending> ending(int curve, int subject) const {
    if (!can_forecast(cohort_, subject, curves_, curve)) return std::nullopt;
    while (curves_[curve].kind == CurveKind::incidence) --curve;
    return first_ending(cohort_, curves_[curve], subject, landmark_);
  }

  void predict(int subject) {
    CurveTimes times(curves_.size());
    for (int c = 0; c < std::ssize(curves_); ++c) {
      if (ending(c, subject)) times[c] = {horizon_};
    }
    if (std::ranges::all_of(times, [](auto& own) { return own.empty(); })) return;
    const auto keep_mean = [&](int c, int, const PerDraw& values) {
      risks_[c][subject] =
          curves_[c].kind == CurveKind::survival ? 1 - values.mean() : values.mean();
    };
    predictor_.predict(subject, {landmark_, landmark_, true}, times, {keep_mean});
  }

  void add_outcome(int curve, Scores& scores) const {
    using End = ScoredSubject::End;
    const int outcome = curves_[curve].outcomes.front();
    OutcomeScore made{curves_[curve].name, {}, {}, {}};
    for (int s = 0; s < cohort_.size(); ++s) {
      const std::optional<Ending> end = ending(curve, s);
      if (!end) continue;
      const std::string& label = made.subjects.emplace_back(cohort_.dataset().subjects[s]);
      if (std::isnan(risks_[curve][s]))
        throw Error(Status::numerical,
                    fmt::format("the risk of subject {} is not a number.", in_quotes(label)));
      made.scored.push_back({risks_[curve][s], end->time,
                             end->outcome < 0          ? End::censored
                             : end->outcome == outcome ? End::event
                                                       : End::competing});
    }
    if (made.scored.empty()) {
      throw Error(Status::invalid_data,
                  fmt::format("nobody is at risk of {} at time {}. Choose an earlier landmark.",
                              made.outcome, landmark_));
    }
    const int usual_groups = std::clamp(static_cast<int>(made.scored.size()) / 40, 2, 10);
    made.accuracy = measure_accuracy(made.scored, horizon_,
                                     settings_.groups > 0 ? settings_.groups : usual_groups,
                                     settings_.seed, settings_.threads);
    add_warnings(outcome, made, scores.warnings);
    scores.outcomes.push_back(std::move(made));
  }

  void add_warnings(int outcome, const OutcomeScore& made,
                    std::vector<std::string>& warnings) const {
    constexpr int kFewEvents = 10;
    std::vector<std::string> absent;
    for (int s = 0; s < cohort_.size(); ++s) {
      if (cohort_.spells(outcome, s).empty()) absent.push_back(cohort_.dataset().subjects[s]);
    }
    if (!absent.empty() && !cohort_.structure().spec.subject.empty()) {
      warnings.push_back(fmt::format("These subjects have no time of {}, and are left out: {}.",
                                     made.outcome, quoted_list(absent)));
    }
    if (made.accuracy.events < kFewEvents) {
      warnings.push_back(fmt::format(
          "{} has {} in the window, too few for its scores or their intervals to be relied on.",
          made.outcome, count_of(made.accuracy.events, "event")));
    }
    if (std::isnan(made.accuracy.brier.value)) {
      warnings.push_back(
          fmt::format("Nobody is followed for {} to the horizon, so censoring cannot be "
                      "made up for. Choose an earlier horizon.",
                      made.outcome));
    }
    if (cohort_.structure().spec.outcomes[outcome].response.kind == Response::Kind::interval) {
      warnings.push_back(
          fmt::format("Each event of {} is scored at the middle of its interval.", made.outcome));
    }
  }

  const PredictionSettings& settings_;
  const double landmark_;
  const double horizon_;
  const std::vector<Curve> curves_;
  BoundCohort cohort_;
  SubjectPredictor predictor_;
  std::vector<std::vector<double>> risks_;  // per curve and subject
};

}  // namespace

Scores score(const Fit& fit, const PredictionSettings& settings, const Progress& progress) {
  require_setting(settings.from && settings.horizon,
                  "a score needs its window: the landmark `from` and the `horizon`.");
  const Structure& structure = check_settings(fit, settings);
  check_for_subjects(structure, settings);
  refuse_multi_state(structure, "Scoring");
  std::vector<std::string> events;
  for (const OutcomeSpec& outcome : structure.spec.outcomes) {
    if (outcome.is_event()) events.push_back(outcome.name);
  }
  require_setting(!events.empty(),
                  "scores judge predictions of events, and this model has no event outcome.");
  require_setting(settings.outcome.empty() || std::ranges::count(events, settings.outcome) > 0,
                  fmt::format("{} is not an event outcome.{}", in_quotes(settings.outcome),
                              did_you_mean(settings.outcome, events)));
  require_setting(settings.groups >= 0 && settings.groups <= kMaxCalibrationGroups,
                  fmt::format("calibration takes at most {} groups.", kMaxCalibrationGroups));
  require_setting(settings.subjects.empty(), "a score is of all the subjects in its data.");
  return ScoreRun(fit, settings).run(progress);
}

}  // namespace tenon
