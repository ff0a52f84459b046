#include "simulate/design/enrolment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenon {

using Trigger = InterimLook::Trigger;

Enrolment::Enrolment(const TrialDesign& design, const Simulation& simulation)
    : design_(design),
      simulation_(simulation),
      entry_(simulation.cohort.entry),
      standing_(entry_.size(), Standing::waiting) {}

int Enrolment::decision_of(int subject) const {
  return design_.per_basket ? simulation_.cohort.basket[subject] : 0;
}

// Of the events in all outcomes, counted from 1.
std::optional<double> Enrolment::time_of_event(int number) const {
  std::vector<double> times;
  for (int o = 0; o < std::ssize(simulation_.outcomes); ++o) {
    for (const Episode& episode : simulation_.outcomes[o].episodes) {
      const int32_t s = simulation_.roster->person(o, episode.row);
      if (episode.event && standing_[s] != Standing::turned_away)
        times.push_back(entry_[s] + episode.to);
    }
  }
  if (std::ssize(times) < number) return std::nullopt;
  std::ranges::nth_element(times, times.begin() + number - 1);
  // A little later, so that rounding cannot censor that event.
  return times[number - 1] * (1 + 1e-12);
}

double Enrolment::last_time() const {
  const double end = design_.study.end.value_or(HUGE_VAL);
  return design_.final_events ? std::min(end, time_of_event(*design_.final_events).value_or(end))
                              : end;
}

void Enrolment::move_to(double time) {
  now_ = time;
  for (size_t s = 0; s < entry_.size(); ++s) {
    if (standing_[s] == Standing::waiting && entry_[s] < time) standing_[s] = Standing::enrolled;
  }
}

// The study, or each basket, enrols up to its count and then pauses until the look.
bool Enrolment::reach_count(const InterimLook& look) {
  const bool each = look.trigger == Trigger::subjects_per_basket;
  const auto queue_of = [&](int s) { return each ? simulation_.cohort.basket[s] : 0; };
  std::vector<int> order(entry_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int s) { return std::pair(standing_[s] != Standing::enrolled, entry_[s]); });
  std::vector<int> counts(each ? design_.study.baskets.levels.size() : 1);
  std::vector<double> filled(counts.size(), design_.study.accrual.is_instant() ? 0 : now_);
  std::vector<Standing> next = standing_;
  double latest = filled.front();
  for (const int s : order) {
    if (next[s] == Standing::turned_away || counts[queue_of(s)]++ >= look.at) continue;
    next[s] = Standing::enrolled;
    filled[queue_of(s)] = std::max(filled[queue_of(s)], entry_[s]);
    latest = std::max(latest, entry_[s]);
  }
  if (!each && counts.front() < look.at) return false;
  // With no calendar, a look sees its subjects' whole follow-up unless it says otherwise.
  const bool instant = design_.study.accrual.is_instant();
  const double time = latest + look.wait.value_or(instant ? HUGE_VAL : 0);
  if (!instant && time >= last_time()) return false;
  standing_ = std::move(next);
  now_ = time;
  for (const int s : order) {
    if (!instant && standing_[s] == Standing::waiting) entry_[s] += time - filled[queue_of(s)];
  }
  return true;
}

bool Enrolment::reach(const InterimLook& look) {
  if (look.trigger != Trigger::events && look.trigger != Trigger::time) return reach_count(look);
  const std::optional<double> start =
      look.trigger == Trigger::time ? look.at : time_of_event(static_cast<int>(look.at));
  if (!start) return false;
  double time = *start + look.wait.value_or(0);
  if (!design_.study.accrual.is_instant()) time = std::max(time, now_);
  if (time >= last_time()) return false;
  move_to(time);
  return true;
}

void Enrolment::reach_end() { move_to(last_time()); }

void Enrolment::close(int decision) {
  for (int s = 0; s < std::ssize(entry_); ++s) {
    if (decision_of(s) == decision && standing_[s] == Standing::waiting)
      standing_[s] = Standing::turned_away;
  }
}

std::vector<double> Enrolment::followed() const {
  std::vector<double> times(entry_.size(), -1);
  for (size_t s = 0; s < times.size(); ++s) {
    if (standing_[s] == Standing::enrolled) times[s] = now_ - entry_[s];
  }
  return times;
}

int Enrolment::subjects(int decision) const {
  int count = 0;
  for (int s = 0; s < std::ssize(entry_); ++s) {
    count += standing_[s] == Standing::enrolled && decision_of(s) == decision;
  }
  return count;
}

bool Enrolment::lacks_a_basket() const {
  const std::vector<double>& visits = design_.study.visits.times;
  const bool has_events = std::ranges::any_of(design_.model.outcomes, &OutcomeSpec::is_event);
  const double first_sight = has_events || visits.empty() ? 0 : visits.front();
  std::vector<bool> seen(design_.study.baskets.levels.size());
  for (size_t s = 0; s < entry_.size() && !seen.empty(); ++s) {
    const double followed = std::min(now_ - entry_[s], simulation_.cohort.exit[s]);
    if (standing_[s] == Standing::enrolled && followed >= first_sight)
      seen[simulation_.cohort.basket[s]] = true;
  }
  return std::find(seen.begin(), seen.end(), false) != seen.end();
}

double Enrolment::duration() const {
  const Study& study = design_.study;
  if (study.accrual.is_instant()) return NAN;
  double longest = study.follow_up.value_or(HUGE_VAL);
  if (std::ranges::none_of(design_.model.outcomes, &OutcomeSpec::is_event)) {
    longest = std::min(longest, study.visits.times.empty() ? 0 : study.visits.times.back());
  }
  double last = 0;
  for (size_t s = 0; s < entry_.size(); ++s) {
    if (standing_[s] == Standing::enrolled) last = std::max(last, entry_[s] + longest);
  }
  return std::min(now_, last);
}

}  // namespace tenon
