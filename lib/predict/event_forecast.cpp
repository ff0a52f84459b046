// Over a step, survival falls by the factor exp(-H), where H is the sum of the causes' cumulative
// hazards, and each cause takes the share of that fall that it has of H. So survival is as exact as
// the hazards, the incidences and survival sum to 1, and the shares err only as far as the hazards'
// ratios change within a step.
#include "predict/event_forecast.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/lists.hpp"

namespace tenon {
namespace {

// Graded times, but for those where the given ones are at most twice as far apart.
std::vector<double> finer_times(double landmark, std::span<const double> times) {
  constexpr int kCompetingSteps = 48;
  std::vector<double> finer;
  double before = landmark;
  for (const double time : graded_times(landmark, times.back(), kCompetingSteps)) {
    const auto next = std::ranges::lower_bound(times, time);
    if (next == times.end()) break;
    const double gap = *next - (next == times.begin() ? landmark : next[-1]);
    if (gap > 2 * (time - std::exchange(before, time))) finer.push_back(time);
  }
  return finer;
}

bool has_cure(const BoundCohort& cohort, int outcome) {
  return cohort.structure().spec.outcomes[outcome].find(PredictorSpec::Role::cure) != nullptr;
}

}  // namespace

void CurveVisitor::walk(int curve, int places, const std::optional<Thinning>& thinning,
                        const std::function<void(int)>& draw) const {
  const bool thins = thinning && gap;
  for (int place = 0; place < places; ++place) {
    if (!thins || !thinning->skips(place)) draw(place);
  }
  for (int k = 0; thins && k < Thinning::kGaps; ++k) {
    if (gap(curve, *thinning, k)) continue;
    for (int place = thinning->anchor(k) + 1; place < thinning->anchor(k + 1); ++place) draw(place);
  }
}

std::vector<double> graded_times(double from, double to, int steps) {
  std::vector<double> times;
  for (int k = 1; k <= steps; ++k)
    times.push_back(std::lerp(from, to, 1.0 * k * k / (steps * steps)));
  return times;
}

EventForecast::EventForecast(const BoundCohort& cohort, int subject, int curve,
                             std::span<const int> outcomes, double landmark,
                             std::span<const double> times, HazardDigits digits,
                             SubjectInputs& inputs)
    : curve_(curve),
      draws_(inputs.sample().count()),
      times_(times.begin(), times.end()),
      ends_(times_) {
  const auto add = [&](const std::vector<double>& more) {
    ends_.insert(ends_.end(), more.begin(), more.end());
  };
  if (outcomes.size() > 1) {
    add(finer_times(landmark, times));
    for (const int o : outcomes) add(cohort.structure().outcomes[o].event->baseline.cuts);
  }
  std::erase_if(ends_, [&](double time) { return time <= landmark || time > times.back(); });
  ends_.insert(ends_.begin(), landmark);
  sort_distinct(ends_);
  if (digits == HazardDigits::six && outcomes.size() == 1 && !has_cure(cohort, outcomes[0]) &&
      AcceleratedHazard::applies(cohort, outcomes[0], subject) && ends_.size() > 1 &&
      AcceleratedHazard::resolves(landmark, ends_[1])) {
    accelerated_.emplace(cohort, outcomes[0], subject, landmark, inputs);
    return;
  }
  for (const int o : outcomes) add_cause(cohort, subject, o, digits, inputs);
}

void EventForecast::add_cause(const BoundCohort& cohort, int subject, int outcome,
                              HazardDigits digits, SubjectInputs& inputs) {
  const Hazard& hazard = cohort.hazard(outcome);
  Cause& cause = causes_.emplace_back();
  std::vector<double> edges = ends_;
  if (has_cure(cohort, outcome)) {
    const Instants at_start{{cohort.history_rows(outcome, subject).first}, {0.0}};
    cause.cure_logit.emplace(hazard.cure_logit(at_start), inputs);
    cause.first_step = 1;
    edges.insert(edges.begin(), 0);
  }
  std::vector<Stretch> stretches;
  if (digits == HazardDigits::six && SmoothHazard::applies(hazard.predictor())) {
    cohort.add_stretches(outcome, subject, edges.front(), edges.back(), stretches);
    cause.smooth.emplace(hazard.predictor(), stretches, edges, inputs);
    return;
  }
  // An accelerated family's stretch is a difference of two from 0, which its neighbours share.
  if (AcceleratedHazard::applies(cohort, outcome, subject)) {
    const int32_t row = cohort.history_rows(outcome, subject).first;
    for (const double edge : edges) stretches.push_back({row, 0, edge});
    cause.cumulative.emplace(hazard.cumulative(stretches), inputs);
    return;
  }
  cause.starts = {0};
  for (size_t k = 1; k < edges.size(); ++k) {
    cohort.add_stretches(outcome, subject, edges[k - 1], edges[k], stretches);
    cause.starts.push_back(static_cast<int>(stretches.size()));
  }
  cause.cumulative.emplace(hazard.cumulative(stretches), inputs);
}

void EventForecast::Cause::start(const InputTable& table, int draws) {
  if (smooth) smooth->start(table);
  step = PerDraw::unset(draws);
  if (cumulative && starts.empty()) cumulative->add_row(0, table, reached = PerDraw(draws));
  if (!cure_logit) return;
  integrate(0, table);
  cured_log_odds = step;
  cure_logit->add_all(table, cured_log_odds);
}

void EventForecast::Cause::integrate(int own_step, const InputTable& table) {
  if (smooth) {
    smooth->advance(own_step + 1);
    smooth->take_total(step);
  } else if (cumulative) {
    fill(0, step);
    if (starts.empty()) {
      cumulative->add_row(own_step + 1, table, step);
      add_scaled(-1, std::exchange(reached, step).packs(), step);
    } else {
      for (int row = starts[own_step]; row < starts[own_step + 1]; ++row)
        cumulative->add_row(row, table, step);
    }
    bound_hazard(step);
  }
}

void EventForecast::take_step(int step, const InputTable& table) {
  for (Cause& cause : causes_) {
    cause.integrate(cause.first_step + step, table);
    if (cause.cure_logit) mix_with_cured(cause.cured_log_odds, cause.step);
  }
  if (causes_.size() == 1) return lower_survival(causes_.front().step, survival_, false);
  PerDraw total = causes_.front().step;
  for (const Cause& cause : std::span(causes_).subspan(1)) add_scaled(1, cause.step.packs(), total);
  lower_survival(total, survival_, true);
  for (Cause& cause : causes_) add_product(1, total, cause.step, cause.incidence);
}

void EventForecast::visit_hazard(int place, FloatHazard hazard, const CurveVisitor& visit) {
  if (visit.hazard && visit.hazard(curve_, place, hazard)) return;
  get_survival(hazard, survival_);
  visit.draws(curve_, place, survival_);
}

void EventForecast::run_accelerated(const InputTable& table, const CurveVisitor& visit) {
  const double landmark = ends_.front();
  accelerated_->start(table);
  visit.walk(curve_, static_cast<int>(times_.size()),
             visit.gap ? Thinning::of_survival(landmark, times_) : std::nullopt, [&](int place) {
               if (times_[place] <= landmark) return visit.draws(curve_, place, survival_);
               visit_hazard(place, accelerated_->until(times_[place]), visit);
             });
}

void EventForecast::run(const InputTable& table, const CurveVisitor& visit) {
  const bool competing = causes_.size() > 1;
  survival_ = PerDraw(draws_, 1);
  if (accelerated_) return run_accelerated(table, visit);
  for (Cause& cause : causes_) {
    cause.start(table, draws_);
    if (competing) cause.incidence = PerDraw(draws_);
  }
  Cause& first = causes_.front();
  int done = 0;
  for (int place = 0; place < std::ssize(times_); ++place) {
    int end = done;
    while (ends_[end] < times_[place]) ++end;
    const int start = std::exchange(done, end);
    if (competing || first.cure_logit || !first.smooth) {
      for (int step = start; step < end; ++step) take_step(step, table);
    } else if (end > 0) {
      first.smooth->advance(end);
      visit_hazard(place, first.smooth->total(), visit);
      continue;
    }
    visit.draws(curve_, place, survival_);
    for (int k = 0; competing && k < std::ssize(causes_); ++k)
      visit.draws(curve_ + 1 + k, place, causes_[k].incidence);
  }
}

}  // namespace tenon
