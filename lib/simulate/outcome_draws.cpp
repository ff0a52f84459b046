#include "simulate/outcome_draws.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/longitudinal.hpp"
#include "numeric/random.hpp"
#include "simulate/event_times.hpp"

namespace tenon {
namespace {

constexpr int kMostRecurrences = 10'000;  // on one row

class EventDrawer {
 public:
  EventDrawer(const Structure& structure, const Data& data, int outcome, const Roster& roster,
              const Unknowns& unknowns, Random& random)
      : asked_(structure.spec.outcomes[outcome]),
        subjects_(data.dataset.outcomes[outcome].subject),
        rostered_(roster.outcomes[outcome]),
        hazard_(structure, data, outcome, std::ranges::max(rostered_.at_risk, {}, &Stretch::to).to),
        unknowns_(unknowns),
        random_(random) {}

  // A Poisson process has no memory, so each row and each wait is drawn by itself.
  std::vector<Episode> draw() {
    std::vector<Episode> episodes;
    std::vector<Stretch> open;
    const std::vector<bool> cured = draw_cures();
    for (const Stretch& stretch : rostered_.at_risk) {
      if (cured[stretch.row] || stretch.to <= stretch.from) {
        episodes.push_back({stretch.row, stretch.from, stretch.to, false});
      } else {
        open.push_back(stretch);
      }
    }
    for (int round = 0; !open.empty(); ++round) {
      if (round > kMostRecurrences || episodes.size() > kMaxSimulatedRows) throw too_many_events();
      open = draw_round(open, episodes);
    }
    std::ranges::sort(episodes, {}, [](const Episode& e) { return std::pair(e.row, e.from); });
    if (!rostered_.recurrent && !asked_.repeated) stop_at_first_events(episodes);
    return episodes;
  }

 private:
  bool same_subject(int32_t a, int32_t b) const {
    return subjects_.empty() ? a == b : subjects_[a] == subjects_[b];
  }

  // Returns what is left of the stretches whose events may recur.
  std::vector<Stretch> draw_round(std::span<const Stretch> open, std::vector<Episode>& episodes) {
    std::vector<double> levels(open.size());
    for (double& level : levels) level = random_.exponential();
    const std::vector<double> times = invert_hazard(hazard_, open, levels, unknowns_);
    std::vector<Stretch> rest;
    for (size_t k = 0; k < open.size(); ++k) {
      const auto [row, from, to] = open[k];
      episodes.push_back({row, from, std::min(times[k], to), times[k] <= to});
      if (rostered_.recurrent && times[k] < to) rest.push_back({row, times[k], to});
    }
    return rest;
  }

  // Per row. Surviving to a late entry adds the hazard until then to the log odds of cure.
  std::vector<bool> draw_cures() {
    std::vector<bool> cured(rostered_.at_risk.size());
    if (!asked_.find(PredictorSpec::Role::cure)) return cured;
    Instants firsts;
    std::vector<Stretch> before;
    std::vector<int32_t> owner;
    for (const Stretch& stretch : rostered_.at_risk) {
      const bool first = stretch.row == 0 || !same_subject(stretch.row, stretch.row - 1);
      if (first) firsts.add(stretch.row, 0);
      before.push_back({stretch.row, 0, first || asked_.repeated ? stretch.from : 0});
      owner.push_back(static_cast<int32_t>(firsts.row.size()) - 1);
    }
    std::vector<double> log_odds = evaluate_terms(hazard_.cure_logit(firsts), unknowns_);
    const std::vector<double> survived = evaluate_terms(hazard_.cumulative(before), unknowns_);
    for (size_t row = 0; row < cured.size(); ++row) log_odds[owner[row]] += survived[row];
    for (double& value : log_odds) value -= std::log(1 / random_.uniform() - 1);
    for (size_t row = 0; row < cured.size(); ++row) cured[row] = log_odds[owner[row]] > 0;
    return cured;
  }

  void stop_at_first_events(std::vector<Episode>& episodes) const {
    std::vector<Episode> kept;
    for (const Episode& episode : episodes) {
      if (!kept.empty() && kept.back().event && same_subject(kept.back().row, episode.row))
        continue;
      kept.push_back(episode);
    }
    episodes = std::move(kept);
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
  const Unknowns& unknowns_;
  Random& random_;
};

void end_at_terminal_events(const Spec& spec, const Roster& roster, std::span<OutcomeDraw> draws) {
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

}  // namespace

OutcomeDraw draw_visits(const Structure& structure, const Data& data, int outcome,
                        const Unknowns& unknowns, Random& random) {
  const OutcomeData& rows = data.dataset.outcomes[outcome];
  OutcomeDraw draw;
  if (structure.spec.outcomes[outcome].response.kind == Response::Kind::trials) {
    for (int row = 0; row < rows.frame.rows(); ++row) {
      const double trials = rows.response[0][row] + rows.response[1][row];
      if (trials < 0 || trials != std::floor(trials)) {
        throw structure.spec.outcomes[outcome].response.expr.error(
            fmt::format("the number of trials must be a whole number from 0 up, not {}.", trials));
      }
      draw.trials.push_back(trials);
    }
  }
  draw.responses = draw_responses(structure.outcomes[outcome].response,
                                  make_predictors(structure, outcome, rows.frame),
                                  data.owners[outcome], draw.trials, unknowns, random);
  return draw;
}

std::vector<OutcomeDraw> draw_outcomes(const Structure& structure, const Data& data,
                                       const Roster& roster, const Unknowns& unknowns,
                                       Random& random) {
  std::vector<OutcomeDraw> draws(structure.outcomes.size());
  for (int o = 0; o < std::ssize(draws); ++o) {
    if (!structure.outcomes[o].event) {
      draws[o] = draw_visits(structure, data, o, unknowns, random);
    } else if (!roster.outcomes[o].at_risk.empty()) {
      draws[o].episodes = EventDrawer(structure, data, o, roster, unknowns, random).draw();
    }
  }
  end_at_terminal_events(structure.spec, roster, draws);
  return draws;
}

}  // namespace tenon
