#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "predict/arms.hpp"
#include "predict/average.hpp"
#include "predict/curve_summariser.hpp"
#include "predict/measures.hpp"
#include "predict/request.hpp"

namespace tenon {
namespace {

constexpr int kFewerDraws = 1024, kMoreDraws = 4096;
// A median past the horizon is sought at times that grow by this factor, to 50 times as far.
constexpr double kTailGrowth = 1.15;
constexpr int kTailSteps = 28;
constexpr size_t kMaxHeldValues = 20'000'000;

class PopulationRun {
 public:
  PopulationRun(const Fit& fit, const PredictionSettings& settings, const Progress& progress)
      : fit_(fit),
        settings_(settings),
        progress_(progress),
        curves_(list_curves(*fit.structure, true, settings.events)),
        arms_(choose_arms(fit, settings)),
        from_(settings.from.value_or(0)),
        horizon_(horizon_of(*fit.structure, settings)),
        has_events_(std::ranges::count(curves_, CurveKind::survival, &Curve::kind) > 0),
        judged_(!settings.measure.empty() ? settings.measure
                : has_events_             ? "median"
                                          : "mean") {
    require_setting(!has_events_ || horizon_ > from_,
                    "the last time must be after the landmark `from`.");
    if (!settings.measures || !has_events_) return;
    for (int k = 1; k <= kTailSteps; ++k)
      tail_.push_back(from_ + (horizon_ - from_) * std::pow(kTailGrowth, k));
  }

  PopulationPredictions run() && {
    results_.by = arms_.by;
    results_.horizon = horizon_;
    for (size_t arm = 0; arm < arms_.levels.size(); ++arm) predict_arm(arm);
    note_scales(*fit_.structure, settings_, results_.notes);
    warn_of_idle_settings(results_.curves, settings_, results_.warnings);
    warn_of_extrapolation(*fit_.structure, curves_, horizon_, results_.warnings);
    if (settings_.measures) compare();
    return std::move(results_);
  }

 private:
  void report_progress(double arms_done) {
    arms_done_ = arms_done;
    progress_.report("predicting", arms_done / static_cast<double>(arms_.levels.size()));
  }

  void predict_arm(size_t arm) {
    report_progress(static_cast<double>(arm));
    BoundCohort cohort(*fit_.structure, load_new_data(fit_.structure->spec, arms_.request(arm)));
    cohort.follow_until(tail_.empty() ? horizon_ : tail_.back());
    const PopulationAverage average(cohort, curves_, settings_);
    if (arm == 0) start(cohort, average);
    drawn_ = average.run(*sample_, computed_,
                         [&](double part) { report_progress(static_cast<double>(arm) + part); });
    condition_on_landmark();
    DrawnCurves shown;
    for (size_t c = 0; c < curves_.size(); ++c) {
      shown.push_back(values_at(c, shown_[c]));
      if (shown[c].empty()) continue;
      results_.curves.push_back(summarise_curve(arms_.levels[arm], c, shown[c]));
      if (settings_.measures) add_measures(c, shown[c].back(), average);
      if (arm > 0) add_difference(arm, c, shown[c]);
    }
    if (arm == 0) reference_ = std::move(shown);
  }

  void start(const BoundCohort& cohort, const PopulationAverage& average) {
    const int draws = settings_.draws > 0            ? settings_.draws
                      : average.nodes() > kManyNodes ? kFewerDraws
                                                     : kMoreDraws;
    if (!tail_.empty()) area_ = area_rule(from_, horizon_, average.nodes() > kManyNodes);
    size_t held = 0;
    for (const Curve& curve : curves_) {
      const bool timed = is_timed(curve, cohort.coverage(curve.outcomes.front()));
      std::vector<double> times =
          timed ? times_of(curve, settings_, from_, horizon_) : std::vector{kUndefined};
      shown_.push_back(times);
      if (curve.kind != CurveKind::mean) {
        times.push_back(from_);
        times.insert(times.end(), area_.times.begin(), area_.times.end());
        sort_distinct(times);
      }
      held += times.size() * draws;
      computed_.push_back(std::move(times));
    }
    if (held > kMaxHeldValues) {
      throw Error(Status::limit, fmt::format("the curves would hold {} values at once, and the "
                                             "limit is {}. Ask for fewer times or draws.",
                                             held, kMaxHeldValues));
    }
    results_.draws = sample_.emplace(fit_, draws).count();
    results_.subjects = average.subjects();
    results_.notes = {arms_.note};
    results_.warnings = cohort.dataset().warnings;
  }

  const PerDraw& value_at(size_t curve, double time) const {
    return drawn_[curve]
                 [std::ranges::lower_bound(computed_[curve], time) - computed_[curve].begin()];
  }

  std::vector<PerDraw> values_at(size_t curve, std::span<const double> times) const {
    std::vector<PerDraw> values;
    for (const double time : times) {
      values.push_back(
          value_at(curve, curves_[curve].kind == CurveKind::mean ? time : std::max(time, from_)));
    }
    return values;
  }

  // Among those who are free of events at the landmark.
  void condition_on_landmark() {
    survivors_.resize(curves_.size());
    for (size_t c = 0; c < curves_.size(); ++c) {
      if (curves_[c].kind == CurveKind::mean) continue;
      const bool is_survival = curves_[c].kind == CurveKind::survival;
      const PerDraw start = value_at(c, from_);
      survivors_[c] = is_survival ? start : survivors_[c - 1];
      for (PerDraw& values : drawn_[c]) {
        if (!is_survival) add_scaled(-1, start.packs(), values);
        among_survivors(c, values);
      }
    }
  }

  void among_survivors(size_t curve, PerDraw& values) const {
    for (int d = 0; d < values.size(); ++d) values[d] /= survivors_[curve][d];
  }

  PredictedCurve summarise_curve(std::string label, size_t c,
                                 std::span<const PerDraw> values) const {
    PredictedCurve made{std::move(label), curves_[c].name, curves_[c].kind, shown_[c], {}, from_};
    made.quantity = quantity_of(fit_.structure->spec, curves_[c], settings_);
    made.values = {values.size(), settings_.probabilities.size()};
    CurveSummariser summariser(settings_.probabilities, values.front().size());
    for (size_t k = 0; k < values.size(); ++k) summariser.summarise(values[k], made.values.row(k));
    return made;
  }

  void add_difference(size_t arm, size_t c, std::vector<PerDraw> values) {
    for (size_t k = 0; k < values.size(); ++k) add_scaled(-1, reference_[c][k].packs(), values[k]);
    results_.differences.push_back(
        summarise_curve(arms_.levels[arm] + " - " + arms_.levels[0], c, values));
  }

  void record(size_t c, const std::string& name, PerDraw values) {
    auto found = std::ranges::find_if(measures_, [&](const DrawnMeasure& measure) {
      return measure.outcome == curves_[c].name && measure.name == name;
    });
    if (found == measures_.end()) found = measures_.insert(found, {curves_[c].name, name});
    found->arms.push_back(std::move(values));
  }

  // Adds survival at more times, which ascend.
  void sample_survival(size_t c, const std::vector<double>& times, const PopulationAverage& average,
                       SampledSurvival& survival) {
    CurveTimes wanted(curves_.size());
    for (size_t k = c; k == c || (k < wanted.size() && curves_[k].kind == CurveKind::incidence);
         ++k)
      wanted[k] = times;
    DrawnCurves drawn = average.run(*sample_, wanted, [&](double) { report_progress(arms_done_); });
    for (size_t k = 0; k < times.size(); ++k) {
      among_survivors(c, drawn[c][k]);
      survival.add(times[k], std::move(drawn[c][k]));
    }
  }

  // Where survival falls within a few steps, as on a scale whose origin is far away, the steps are
  // divided. Returns whether any was.
  bool resolve_falls(size_t c, const PopulationAverage& average, SampledSurvival& survival) {
    constexpr double kSteep = 0.2;
    constexpr int kMostRounds = 10;
    if (!(std::ranges::max(survival.falls()) > kSteep)) return false;
    for (int round = 0; round < kMostRounds; ++round) {
      const std::vector<double> times = survival.finer_times();
      if (times.empty()) break;
      sample_survival(c, times, average, survival);
    }
    return true;
  }

  void add_measures(size_t c, const PerDraw& at_horizon, const PopulationAverage& average) {
    record(c, kind_name(curves_[c].kind), at_horizon);
    if (curves_[c].kind != CurveKind::survival) return;
    SampledSurvival survival{from_, area_.times, values_at(c, area_.times)};
    const bool divided = resolve_falls(c, average, survival);
    record(c, "rmst",
           divided ? survival.trapezoid_area() : restricted_mean(area_, survival.values));
    if (std::ranges::max(at_horizon) > 0.5) {
      sample_survival(c, tail_, average, survival);
      resolve_falls(c, average, survival);
    }
    record(c, "median", survival.median());
  }

  void warn_of_late_medians(const DrawnMeasure& median) {
    constexpr double kNoticeable = 0.025;
    const double last = horizon_of(*fit_.structure, {});
    std::vector<std::string> arms;
    for (size_t a = 0; a < median.arms.size(); ++a) {
      const PerDraw& draws = median.arms[a];
      if (std::ranges::count_if(draws, [&](double x) { return x > last; }) >
          kNoticeable * draws.size()) {
        arms.push_back(arms_.levels[a]);
      }
    }
    if (arms.empty()) return;
    results_.warnings.push_back(fmt::format(
        "The median of {} may lie past the last follow-up time, {:g}, for {}. There it is "
        "extrapolated, and it counts as infinite past {:g}. The restricted mean needs no "
        "extrapolation.",
        median.outcome, last, quoted_list(arms), tail_.back()));
  }

  void compare() {
    std::vector<std::string> names;
    for (const DrawnMeasure& measure : measures_) {
      const bool judged = measure.name == judged_;
      compare_arms(measure, arms_.levels, judged ? settings_.thresholds : std::vector<double>{},
                   settings_.probabilities, results_);
      if (measure.name == "median") warn_of_late_medians(measure);
      if (std::ranges::count(names, measure.name) == 0) names.push_back(measure.name);
    }
    require_setting(names.empty() || std::ranges::count(names, judged_) > 0,
                    fmt::format("this model has no measure {}. It has {}.", in_quotes(judged_),
                                quoted_list(names)));
  }

  const Fit& fit_;
  const PredictionSettings& settings_;
  const Progress& progress_;
  const std::vector<Curve> curves_;
  const Arms arms_;
  const double from_;
  const double horizon_;
  const bool has_events_;
  const std::string judged_;  // the measure that the thresholds are for
  // The times that measures need, up to the horizon and past it.
  AreaRule area_;
  std::vector<double> tail_;
  CurveTimes shown_, computed_;
  std::optional<ParameterSample> sample_;
  double arms_done_ = 0;
  DrawnCurves drawn_;               // of the current arm, at the computed times
  std::vector<PerDraw> survivors_;  // its survival to the landmark, per curve
  DrawnCurves reference_;           // of the first arm, at the shown times
  std::vector<DrawnMeasure> measures_;
  PopulationPredictions results_;
};

}  // namespace

PopulationPredictions predict_population(const Fit& fit, const PredictionSettings& settings,
                                         const Progress& progress) {
  check_settings(fit, settings);
  require_setting(!settings.noise && settings.subjects.empty(),
                  "noise and subjects are settings of single subjects' predictions, and not of a "
                  "population's.");
  require_setting(settings.measure.empty() || !settings.thresholds.empty(),
                  "`measure` names what the thresholds apply to, so give `thresholds` too.");
  return PopulationRun(fit, settings, progress).run();
}

}  // namespace tenon
