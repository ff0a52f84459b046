#include "simulate/outcome_draws.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/longitudinal.hpp"
#include "numeric/random.hpp"
#include "simulate/event_times.hpp"
#include "simulate/hazard_table.hpp"

namespace tenon {
namespace {

constexpr int kMostRecurrences = 10'000;  // on one row

void end_at_terminal_events(const Spec& spec, const Roster& roster, std::span<OutcomeDraw> draws) {
  if (std::ranges::count_if(spec.outcomes, &OutcomeSpec::is_event) < 2) return;
  // Per person, the time and the outcome of the first.
  std::vector<std::pair<double, int>> first(roster.persons(), {HUGE_VAL, -1});
  for (int o = 0; o < std::ssize(draws); ++o) {
    if (!roster.outcomes[o].terminal) continue;
    for (const Episode& episode : draws[o].episodes) {
      auto& end = first[roster.person(o, episode.row)];
      if (episode.event && episode.to < end.first) end = {episode.to, o};
    }
  }
  for (int o = 0; o < std::ssize(draws); ++o) {
    if (spec.outcomes[o].repeated) continue;
    for (Episode& episode : draws[o].episodes) {
      const auto [time, cause] = first[roster.person(o, episode.row)];
      if (cause == o || episode.to < time) continue;
      episode.to = time;
      episode.event = false;
    }
    std::erase_if(draws[o].episodes, [&](const Episode& episode) {
      const auto [time, cause] = first[roster.person(o, episode.row)];
      return cause != o && episode.from >= time;
    });
  }
}

std::vector<double> read_trials(const OutcomeSpec& asked, const OutcomeData& rows) {
  if (asked.response.kind != Response::Kind::trials) return {};
  std::vector<double> all;
  for (int row = 0; row < rows.frame.rows(); ++row) {
    const double trials = rows.response[0][row] + rows.response[1][row];
    if (trials < 0 || trials != std::floor(trials)) {
      throw asked.response.expr.error(
          fmt::format("the number of trials must be a whole number from 0 up, not {}.", trials));
    }
    all.push_back(trials);
  }
  return all;
}

}  // namespace

class OutcomeDrawer::Events {
 public:
  Events(const Structure& structure, const Data& data, int outcome, const RosterOutcome& rostered)
      : asked_(structure.spec.outcomes[outcome]),
        subjects_(data.dataset.outcomes[outcome].subject),
        rostered_(rostered),
        hazard_(structure, data, outcome, std::ranges::max(rostered.at_risk, {}, &Stretch::to).to) {
    if (asked_.find(PredictorSpec::Role::cure)) prepare_cures();
  }

  void tabulate(const Unknowns& typical) {
    table_ = HazardTable::accurate_at(hazard_, rostered_.at_risk, typical);
  }

  // A Poisson process has no memory, so each row and each wait is drawn by itself.
  std::vector<Episode> draw(std::span<const Stretch> at_risk, const Unknowns& unknowns,
                            Random& random) const {
    std::vector<Episode> episodes;
    std::vector<Stretch> open;
    episodes.reserve(at_risk.size());
    open.reserve(at_risk.size());
    const std::vector<bool> cured = draw_cures(unknowns, random);
    for (const Stretch& stretch : at_risk) {
      if (cured[stretch.row] || stretch.to <= stretch.from) {
        episodes.push_back({stretch.row, stretch.from, stretch.to, false});
      } else {
        open.push_back(stretch);
      }
    }
    const std::vector<double> cells = table_ ? table_->cells(unknowns) : std::vector<double>();
    for (int round = 0; !open.empty(); ++round) {
      if (round > kMostRecurrences || episodes.size() > kMaxSimulatedRows) throw too_many_events();
      std::vector<double> levels(open.size());
      random.fill_uniform(levels);
      for (double& level : levels) level = -std::log(level);
      const std::vector<double> times = table_ ? table_->invert(cells, open, levels)
                                               : invert_hazard(hazard_, open, levels, unknowns);
      open = add_episodes(open, times, episodes);
    }
    const auto place = [](const Episode& e) { return std::pair(e.row, e.from); };
    if (!std::ranges::is_sorted(episodes, {}, place)) std::ranges::sort(episodes, {}, place);
    if (!rostered_.recurrent && !asked_.repeated) stop_at_first_events(episodes);
    return episodes;
  }

 private:
  struct Cures {
    Sheet logit;                 // per subject
    Sheet survived;              // per row
    std::vector<int32_t> owner;  // per row
  };

  bool same_subject(int32_t a, int32_t b) const {
    return subjects_.empty() ? a == b : subjects_[a] == subjects_[b];
  }

  // Returns what is left of the stretches whose events may recur.
  std::vector<Stretch> add_episodes(std::span<const Stretch> open, std::span<const double> times,
                                    std::vector<Episode>& episodes) const {
    std::vector<Stretch> rest;
    for (size_t k = 0; k < open.size(); ++k) {
      const auto [row, from, to] = open[k];
      episodes.push_back({row, from, std::min(times[k], to), times[k] <= to});
      if (rostered_.recurrent && times[k] < to) rest.push_back({row, times[k], to});
    }
    return rest;
  }

  void prepare_cures() {
    Instants firsts;
    std::vector<Stretch> before;
    std::vector<int32_t> owner;
    for (const Stretch& stretch : rostered_.at_risk) {
      const bool first = stretch.row == 0 || !same_subject(stretch.row, stretch.row - 1);
      if (first) firsts.add(stretch.row, 0);
      before.push_back({stretch.row, 0, first || asked_.repeated ? stretch.from : 0});
      owner.push_back(static_cast<int32_t>(firsts.row.size()) - 1);
    }
    cures_ = {hazard_.cure_logit(firsts), hazard_.cumulative(before), std::move(owner)};
  }

  // Per row. Surviving to a late entry adds the hazard until then to the log odds of cure.
  std::vector<bool> draw_cures(const Unknowns& unknowns, Random& random) const {
    std::vector<bool> cured(rostered_.at_risk.size());
    if (!cures_) return cured;
    std::vector<double> log_odds = evaluate_terms(cures_->logit, unknowns);
    const std::vector<double> survived = evaluate_terms(cures_->survived, unknowns);
    for (size_t row = 0; row < cured.size(); ++row) log_odds[cures_->owner[row]] += survived[row];
    for (double& value : log_odds) value -= std::log(1 / random.uniform() - 1);
    for (size_t row = 0; row < cured.size(); ++row) cured[row] = log_odds[cures_->owner[row]] > 0;
    return cured;
  }

  void stop_at_first_events(std::vector<Episode>& episodes) const {
    size_t kept = 0;
    for (const Episode& episode : episodes) {
      if (kept > 0 && same_subject(episodes[kept - 1].row, episode.row) && episodes[kept - 1].event)
        continue;
      episodes[kept++] = episode;
    }
    episodes.resize(kept);
  }

  Error too_many_events() const {
    return Error(
        Status::limit,
        fmt::format("{} has more than {} events of one subject, or {} in all. Are its true "
                    "parameters on the scale of the log hazard?",
                    asked_.name, kMostRecurrences, kMaxSimulatedRows));
  }

  const OutcomeSpec& asked_;
  const std::vector<int32_t>& subjects_;
  const RosterOutcome& rostered_;
  const Hazard hazard_;
  std::optional<Cures> cures_;
  std::optional<HazardTable> table_;
};

OutcomeDrawer::OutcomeDrawer(const Structure& structure, const Data& data, const Roster* roster)
    : spec_(structure.spec),
      roster_(roster),
      visits_(structure.outcomes.size()),
      events_(structure.outcomes.size()) {
  for (int o = 0; o < std::ssize(visits_); ++o) {
    const OutcomeData& rows = data.dataset.outcomes[o];
    if (!structure.outcomes[o].event) {
      visits_[o].emplace(structure.outcomes[o].response, make_predictors(structure, o, rows.frame),
                         data.owners[o], read_trials(spec_.outcomes[o], rows));
    } else if (roster != nullptr && !roster->outcomes[o].at_risk.empty()) {
      events_[o] = std::make_unique<Events>(structure, data, o, roster->outcomes[o]);
    }
  }
}

OutcomeDrawer::~OutcomeDrawer() = default;

void OutcomeDrawer::tabulate_hazards(const Unknowns& typical) {
  for (const std::unique_ptr<Events>& events : events_) {
    if (events) events->tabulate(typical);
  }
}

RiskPeriods OutcomeDrawer::at_risk() const {
  RiskPeriods periods;
  if (roster_ == nullptr) return periods;
  for (const RosterOutcome& outcome : roster_->outcomes) periods.push_back(outcome.at_risk);
  return periods;
}

std::vector<OutcomeDraw> OutcomeDrawer::draw(const RiskPeriods& at_risk, const Unknowns& unknowns,
                                             Random& random) const {
  std::vector<OutcomeDraw> draws(visits_.size());
  for (size_t o = 0; o < draws.size(); ++o) {
    if (visits_[o]) draws[o] = {visits_[o]->draw(unknowns, random), visits_[o]->trials()};
    if (events_[o]) draws[o].episodes = events_[o]->draw(at_risk[o], unknowns, random);
  }
  if (roster_ != nullptr) end_at_terminal_events(spec_, *roster_, draws);
  return draws;
}

}  // namespace tenon
