// Over a step, survival falls by the factor exp(-H), where H is the sum of the causes' cumulative
// hazards, and each cause takes the share of that fall that it has of H. So survival is as exact as
// the hazards, the incidences and survival sum to 1, and the shares err only as far as the hazards'
// ratios change within a step.
#include "predict/event_forecast.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/lists.hpp"
#include "numeric/log_sum.hpp"

namespace tenon {
namespace {

constexpr int kCompetingSteps = 48;
constexpr double kHugeHazard = 1e300;  // stands for one that has overflowed

}  // namespace

std::vector<double> graded_times(double from, double to, int steps) {
  std::vector<double> times;
  for (int k = 1; k <= steps; ++k)
    times.push_back(std::lerp(from, to, 1.0 * k * k / (steps * steps)));
  return times;
}

EventForecast::EventForecast(const BoundCohort& cohort, int subject, int curve,
                             std::span<const int> outcomes, double landmark,
                             std::span<const double> times, SubjectInputs& inputs)
    : curve_(curve),
      draws_(inputs.sample().count()),
      times_(times.begin(), times.end()),
      ends_(times_) {
  const auto add = [&](const std::vector<double>& more) {
    ends_.insert(ends_.end(), more.begin(), more.end());
  };
  if (outcomes.size() > 1) {
    add(graded_times(landmark, times.back(), kCompetingSteps));
    for (const int o : outcomes) add(cohort.structure().outcomes[o].event->baseline.cuts);
  }
  std::erase_if(ends_, [&](double time) { return time <= landmark || time > times.back(); });
  ends_.push_back(landmark);
  sort_distinct(ends_);
  for (const int o : outcomes) add_cause(cohort, subject, o, landmark, inputs);
}

void EventForecast::add_cause(const BoundCohort& cohort, int subject, int outcome, double landmark,
                              SubjectInputs& inputs) {
  const Hazard& hazard = cohort.hazard(outcome);
  const bool curable = cohort.structure().spec.outcomes[outcome].find(PredictorSpec::Role::cure);
  std::vector<Stretch> stretches;
  if (curable) cohort.add_stretches(outcome, subject, 0, landmark, stretches);
  std::vector<int> starts{static_cast<int>(stretches.size())};
  for (size_t k = 1; k < ends_.size(); ++k) {
    cohort.add_stretches(outcome, subject, ends_[k - 1], ends_[k], stretches);
    starts.push_back(static_cast<int>(stretches.size()));
  }
  causes_.push_back({DrawnSheet(hazard.cumulative(stretches), inputs), std::move(starts)});
  if (!curable) return;
  const Instants at_start{{cohort.history_rows(outcome, subject).first}, {0.0}};
  causes_.back().cure_logit.emplace(hazard.cure_logit(at_start), inputs);
}

void EventForecast::Cause::start(const InputTable& table, int draws) {
  cured_log_odds = step = incidence = PerDraw(draws);
  if (!cure_logit) return;
  cure_logit->add_all(table, cured_log_odds);
  for (int row = 0; row < starts.front(); ++row) cumulative.add_row(row, table, cured_log_odds);
}

// Survivors' log odds of being cured rise by the hazard of the uncured, and the population's
// cumulative hazard is the rise in the log probability of being cured.
void EventForecast::Cause::advance(size_t to_step, const InputTable& table) {
  std::ranges::fill(step, 0);
  for (int row = starts[to_step - 1]; row < starts[to_step]; ++row)
    cumulative.add_row(row, table, step);
  for (double& hazard : step) {
    const double finite = hazard < kHugeHazard ? hazard : kHugeHazard;
    hazard = finite > 0 ? finite : 0;
  }
  for (int d = 0; cure_logit && d < step.size(); ++d) {
    const double before = cured_log_odds[d];
    cured_log_odds[d] += step[d];
    step[d] = log_add_exp(0, -before) - log_add_exp(0, -cured_log_odds[d]);
  }
}

void EventForecast::advance(size_t step, const InputTable& table) {
  for (Cause& cause : causes_) cause.advance(step, table);
  total_ = causes_.front().step;
  for (const Cause& cause : std::span(causes_).subspan(1))
    add_scaled(1, cause.step.packs(), total_);
  kept_ = total_;
  exponentiate(-1, kept_);
  if (causes_.size() > 1) {
    // The fall in survival per unit of hazard; the least double keeps 0 / 0 away.
    for (int d = 0; d < draws_; ++d)
      total_[d] = survival_[d] * (1 - kept_[d]) / (total_[d] + 1e-300);
    for (Cause& cause : causes_) add_product(1, total_, cause.step, cause.incidence);
  }
  multiply(kept_, survival_);
}

void EventForecast::run(const InputTable& table, const CurveVisitor& visit) {
  survival_ = PerDraw(draws_, 1);
  for (Cause& cause : causes_) cause.start(table, draws_);
  size_t step = 0;
  for (int place = 0; place < std::ssize(times_); ++place) {
    while (ends_[step] < times_[place]) advance(++step, table);
    visit(curve_, place, survival_);
    for (int k = 0; causes_.size() > 1 && k < std::ssize(causes_); ++k) {
      visit(curve_ + 1 + k, place, causes_[k].incidence);
    }
  }
}

}  // namespace tenon
