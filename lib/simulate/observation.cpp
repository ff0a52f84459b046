#include "simulate/observation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "simulate/data_table.hpp"

namespace tenon {
namespace {

using Arguments = std::array<double, 3>;  // of a response; NaN for an empty cell

// The outcomes as far as each person has been followed.
struct Sightings {
  std::vector<std::vector<Episode>> episodes;  // per outcome
  std::vector<double> last_visit;              // per person; negative if it has not enrolled

  Sightings(const Spec& spec, const Roster& roster, std::span<const OutcomeDraw> draws,
            std::span<const double> followed)
      : episodes(draws.size()), last_visit(roster.exit) {
    constexpr double kRounding = 1e-7;  // two files may print the same time to different digits
    const auto limit = [&](int32_t person) {
      return roster.exit[person] < 0 ? -1 : followed.empty() ? HUGE_VAL : followed[person];
    };
    std::vector<double> last_at_risk(roster.persons(), NAN);
    for (int o = 0; o < std::ssize(draws); ++o) {
      for (Episode episode : draws[o].episodes) {
        const int32_t person = roster.person(o, episode.row);
        if (episode.from > 0 ? episode.from >= limit(person) : limit(person) < 0) continue;
        if (episode.to > limit(person)) episode = {episode.row, episode.from, limit(person), false};
        episodes[o].push_back(episode);
        if (spec.outcomes[o].repeated) continue;
        last_at_risk[person] = std::fmax(last_at_risk[person], episode.to * (1 + kRounding));
      }
    }
    for (int32_t p = 0; p < roster.persons(); ++p) {
      last_visit[p] = std::fmin(std::min(last_visit[p], limit(p)), last_at_risk[p]);
    }
  }

  bool has_visit(const BlankTable& table, int32_t place) const {
    const double last = last_visit[table.person[place]];
    return last >= 0 && !(table.time[place] > last) && !std::isinf(table.time[place]);
  }
};

Arguments interval_of(const Episode& episode, std::span<const double> inspections, double seen) {
  if (inspections.empty()) return {episode.to, episode.event ? episode.to : NAN};
  const auto next = episode.event ? std::ranges::lower_bound(inspections, episode.to)
                                  : std::ranges::upper_bound(inspections, episode.to);
  const bool found = episode.event && next != inspections.end() && *next <= seen;
  return {next[-1], found ? *next : NAN};
}

// Each row of a blank table becomes none, one, or one for each piece that events cut it into.
class TableWriter {
 public:
  TableWriter(const Spec& spec, const ResponsePlan& plan, const Roster& roster, int table,
              const Sightings& seen)
      : spec_(spec), plan_(plan), roster_(roster), blank_(roster.tables[table]), seen_(seen) {
    for (int o = 0; o < std::ssize(plan); ++o) {
      if (roster.outcomes[o].table == table) outcomes_.push_back(o);
    }
    choose_rows();
    frame_ = blank_.frame.gather(places_);
  }

  Frame write(std::span<const OutcomeDraw> draws, std::span<const double> followed,
              std::vector<std::string>& warnings) && {
    for (const int o : outcomes_) {
      for (const ResponseColumn& column : plan_[o]) cells_[column.name].resize(places_.size(), NAN);
    }
    for (const int o : outcomes_) {
      spec_.outcomes[o].is_event() ? write_events(o, followed)
                                   : write_visits(o, draws[o], warnings);
    }
    for (const int o : outcomes_) {
      for (const ResponseColumn& column : plan_[o]) {
        if (column.name.empty()) continue;
        set_column(frame_, column.stored(cells_[column.name]));
      }
    }
    return std::move(frame_);
  }

 private:
  void keep_visits(const RosterOutcome& outcome, std::vector<int32_t>& counts) const {
    std::vector<bool> has_row(roster_.persons(), !outcome.keeps_a_row);
    for (const int32_t place : outcome.place) {
      if (!seen_.has_visit(blank_, place)) continue;
      counts[place] = 1;
      has_row[blank_.person[place]] = true;
    }
    for (const int32_t place : outcome.place) {
      if (has_row[blank_.person[place]]) continue;
      counts[place] = 1;
      has_row[blank_.person[place]] = true;
    }
  }

  void choose_rows() {
    std::vector<int32_t> counts(blank_.person.size());
    std::vector<std::pair<int32_t, double>> stops;
    for (const int o : outcomes_) {
      const RosterOutcome& outcome = roster_.outcomes[o];
      if (!spec_.outcomes[o].is_event()) keep_visits(outcome, counts);
      for (const Episode& episode : seen_.episodes[o]) {
        counts[outcome.place[episode.row]] = 1;
        if (spec_.outcomes[o].response.kind != Response::Kind::counting) continue;
        stops.emplace_back(outcome.place[episode.row], episode.to);
      }
    }
    sort_distinct(stops);
    auto stop = stops.begin();
    for (int32_t place = 0; place < std::ssize(counts); ++place) {
      first_.push_back(static_cast<int32_t>(places_.size()));
      for (; stop != stops.end() && stop->first == place; ++stop) stops_.push_back(stop->second);
      stops_.resize(std::max<size_t>(stops_.size(), first_.back() + counts[place]), NAN);
      places_.resize(stops_.size(), place);
    }
    first_.push_back(static_cast<int32_t>(places_.size()));
  }

  // A level that one outcome tests for takes the place of another's "none of them".
  void put(int o, const ResponseColumn& column, double& cell, double value) const {
    if (std::isnan(cell) || (column.is_test && cell == column.no)) cell = value;
    if (cell == value || std::isnan(value) || (column.is_test && value == column.no)) return;
    throw spec_.outcomes[o].error(
        "formula", fmt::format("this outcome and another draw different values for the column {}. "
                               "Give each its own column, or list both under `competing`.",
                               in_quotes(column.name)));
  }

  void put_all(int o, std::span<const Arguments> rows) {
    for (size_t a = 0; a < plan_[o].size(); ++a) {
      const ResponseColumn& column = plan_[o][a];
      if (column.name.empty()) continue;
      std::vector<double>& cells = cells_[column.name];
      for (size_t row = 0; row < rows.size(); ++row) {
        if (std::isnan(rows[row][a])) continue;
        put(o, column, cells[row],
            within_limits(spec_.outcomes[o], column.cell(rows[row][a]), row));
      }
    }
  }

  double within_limits(const OutcomeSpec& outcome, double cell, size_t row) const {
    const auto limit = [&](const CensorLimit& key) {
      if (const auto* name = std::get_if<std::string>(&key))
        return frame_.column(*name).numbers.at(row);
      return key.index() == 0 ? NAN : std::get<double>(key);
    };
    cell = std::fmin(std::fmax(cell, limit(outcome.censor_below)), limit(outcome.censor_above));
    if (std::isinf(cell)) throw overflow(outcome);
    return cell;
  }

  static Error overflow(const OutcomeSpec& outcome) {
    return Error(
        Status::numerical,
        fmt::format("A simulated response of {} is not finite. Check the scale of its true "
                    "parameters, or narrow their priors.",
                    outcome.name));
  }

  void write_visits(int o, const OutcomeDraw& draw, std::vector<std::string>& warnings) {
    std::vector<Arguments> rows(places_.size(), {NAN, NAN, NAN});
    int64_t impossible = 0;
    for (size_t row = 0; row < draw.responses.size(); ++row) {
      const int32_t place = roster_.outcomes[o].place[row];
      if (!seen_.has_visit(blank_, place)) continue;
      const double y = draw.responses[row];
      if (std::isnan(y)) throw overflow(spec_.outcomes[o]);
      rows[first_[place]] = {y, draw.trials.empty() ? NAN : draw.trials[row] - y};
      impossible += plan_[o].front().is_impossible(y);
    }
    put_all(o, rows);
    if (impossible == 0) return;
    warnings.push_back(fmt::format("{}: the model drew {} below 0, written as 0.",
                                   spec_.outcomes[o].name, count_of(impossible, "square root")));
  }

  void write_pieces(const Episode& episode, int32_t place, std::span<Arguments> rows) const {
    double start = episode.from;
    const auto stops = std::span(stops_).subspan(first_[place], first_[place + 1] - first_[place]);
    auto stop = episode.from < episode.to ? std::ranges::upper_bound(stops, start)
                                          : std::ranges::lower_bound(stops, start);
    for (; stop != stops.end() && *stop <= episode.to; start = *stop++) {
      rows[&*stop - stops_.data()] = {start, *stop,
                                      episode.event && *stop == episode.to ? 1.0 : 0.0};
    }
  }

  void write_events(int o, std::span<const double> followed) {
    const OutcomeSpec& asked = spec_.outcomes[o];
    const RosterOutcome& outcome = roster_.outcomes[o];
    std::vector<Arguments> rows(places_.size(), {NAN, NAN, NAN});
    for (const Episode& episode : seen_.episodes[o]) {
      const int32_t place = outcome.place[episode.row];
      if (!episode.event && plan_[o].back().name.empty()) {
        throw asked.response.expr.error("a subject is censored, so this needs an event indicator.");
      }
      if (asked.response.kind == Response::Kind::counting) {
        write_pieces(episode, place, rows);
      } else if (asked.response.kind == Response::Kind::surv) {
        rows[first_[place]] = {episode.to, episode.event ? 1.0 : 0.0};
      } else {
        rows[first_[place]] =
            interval_of(episode, outcome.inspections[episode.row],
                        followed.empty() ? HUGE_VAL : followed[blank_.person[place]]);
      }
    }
    repeat_on_other_rows(rows);
    put_all(o, rows);
  }

  // In a table that events share with visits, a person's equal rows count once.
  void repeat_on_other_rows(std::span<Arguments> rows) const {
    std::vector<int32_t> written(roster_.persons(), -1);
    for (auto row = static_cast<int32_t>(rows.size()); row-- > 0;) {
      if (!std::isnan(rows[row][0])) written[blank_.person[places_[row]]] = row;
    }
    for (size_t row = 0; row < rows.size(); ++row) {
      const int32_t source = written[blank_.person[places_[row]]];
      if (std::isnan(rows[row][0]) && source >= 0) rows[row] = rows[source];
    }
  }

  const Spec& spec_;
  const ResponsePlan& plan_;
  const Roster& roster_;
  const BlankTable& blank_;
  const Sightings& seen_;
  std::vector<int> outcomes_;
  std::vector<int32_t> first_;   // per row of the blank table, the first that it becomes
  std::vector<int32_t> places_;  // per row written, the one that it comes from
  std::vector<double> stops_;    // and where its piece of a start-stop row ends
  Frame frame_;
  std::map<std::string, std::vector<double>> cells_;  // of the responses' columns
};

}  // namespace

Observed observe_outcomes(const Spec& spec, const ResponsePlan& plan, const Roster& roster,
                          std::span<const OutcomeDraw> draws, std::span<const double> followed) {
  const Sightings seen(spec, roster, draws, followed);
  Observed observed;
  for (int t = 0; t < std::ssize(roster.tables); ++t) {
    observed.tables.push_back(
        TableWriter(spec, plan, roster, t, seen).write(draws, followed, observed.warnings));
  }
  return observed;
}

}  // namespace tenon
