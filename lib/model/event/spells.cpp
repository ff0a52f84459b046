#include "model/event/spells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "family/event/event_family.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

class SpellReader {
 public:
  SpellReader(const OutcomeSpec& outcome, const OutcomeData& data)
      : response_(outcome.response), data_(data), family_(*find_event_family(outcome.family)) {}

  Spell read(int row) const {
    const Spell spell =
        response_.kind == Response::Kind::interval ? read_interval(row) : read_surv(row);
    if (spell.end == Spell::End::exact && spell.exit == 0 && !family_.has_density_at_zero()) {
      throw error(row, response_.kind == Response::Kind::counting ? 1 : 0,
                  fmt::format("an event at time 0 has no finite density in the {} family. Give it "
                              "a positive time, write it as Interval(0, upper), or use the "
                              "piecewise family.",
                              family_.name));
    }
    return spell;
  }

 private:
  Spell read_surv(int row) const {
    const int stop = response_.kind == Response::Kind::counting ? 1 : 0;
    const double entry = stop == 1 ? time(row, 0) : 0;
    const double exit = time(row, stop);
    if (exit < entry) {
      throw error(row, stop,
                  fmt::format("the stop time {} is before the start time {}. The order is "
                              "Surv(start, stop, event).",
                              exit, entry));
    }
    return {entry, exit, exit, indicator(row, stop + 1) ? Spell::End::exact : Spell::End::censored};
  }

  Spell read_interval(int row) const {
    const double given_lower = time(row, 0);
    const double upper = time(row, 1);
    if (std::isnan(given_lower) && std::isnan(upper)) {
      throw error(row, 0, "both ends of the interval are empty. Give one, or remove the row.");
    }
    const double lower = std::isnan(given_lower) ? 0 : given_lower;
    if (std::isnan(upper)) return {0, lower, lower, Spell::End::censored};
    if (upper < lower) {
      throw error(row, 1,
                  fmt::format("the upper end {} is before the lower end {}. The order is "
                              "Interval(lower, upper); leave an open end empty.",
                              upper, lower));
    }
    return {0, lower, upper, upper == lower ? Spell::End::exact : Spell::End::between};
  }

  double time(int row, int argument) const {
    const double value = data_.response[argument][row];
    if (value < 0) {
      throw error(row, argument,
                  fmt::format("the time {} is negative. Times count from 0.", value));
    }
    return value;
  }

  bool indicator(int row, int argument) const {
    const double value = data_.response[argument][row];
    if (value == 0 || value == 1) return value == 1;
    throw error(row, argument,
                fmt::format("the event indicator is {0}, but must be 0 (censored) or 1 (event). "
                            "Say which code is the event, as in `{1} == {0}`; each competing "
                            "event is an outcome of its own.",
                            value, response_.arguments[argument].to_string()));
  }

  Error error(int row, int argument, std::string_view message) const {
    const std::vector<std::string> columns = response_.arguments[argument].variables();
    return data_.frame.origin.error(row, columns.empty() ? "" : columns.front(), message);
  }

  const Response& response_;
  const OutcomeData& data_;
  const EventFamily& family_;
};

Error overlap_error(const Dataset& dataset, const OutcomeData& data, int row) {
  return data.frame.origin.error(
      row, "",
      fmt::format("this row of subject {} overlaps in time with {}. Write consecutive rows as "
                  "Surv(start, stop, event); if they are separate spells, set repeated = true.",
                  in_quotes(dataset.subjects[data.subject[row]]),
                  data.frame.origin.describe(row - 1)));
}

// Per subject, or infinity.
std::vector<double> first_event_times(const Spec& spec, const Dataset& dataset, int outcome) {
  std::vector<double> first(dataset.subjects.size(), std::numeric_limits<double>::infinity());
  const std::vector<Spell> spells = read_spells(spec, dataset, outcome);
  for (size_t row = 0; row < spells.size(); ++row) {
    double& time = first[dataset.outcomes[outcome].subject[row]];
    if (spells[row].has_event()) time = std::min(time, spells[row].exit);
  }
  return first;
}

}  // namespace

std::vector<Spell> read_spells(const Spec& spec, const Dataset& dataset, int outcome) {
  const OutcomeSpec& asked = spec.outcomes[outcome];
  const OutcomeData& data = dataset.outcomes[outcome];
  const SpellReader reader(asked, data);
  std::vector<Spell> spells(data.frame.rows());
  for (int row = 0; row < data.frame.rows(); ++row) spells[row] = reader.read(row);
  for (size_t row = 1; row < data.subject.size(); ++row) {
    spells[row].continues = data.subject[row] == data.subject[row - 1];
    if (!spells[row].continues || asked.repeated) continue;
    const Spell& before = spells[row - 1];
    const Spell& spell = spells[row];
    const bool apart = asked.response.kind == Response::Kind::counting &&
                       (spell.entry >= before.exit || spell.exit <= before.entry);
    if (!apart) throw overlap_error(dataset, data, static_cast<int>(row));
  }
  return spells;
}

void check_competing(const Spec& spec, const Dataset& dataset, int outcome,
                     const std::vector<Spell>& spells) {
  const std::string& name = spec.outcomes[outcome].name;
  if (!spec.competing || std::ranges::count(*spec.competing, name) == 0) return;
  const OutcomeData& data = dataset.outcomes[outcome];
  if (data.subject.empty()) return;
  for (const std::string& rival : *spec.competing) {
    const std::vector<double> ends = first_event_times(spec, dataset, spec.outcome_index(rival));
    for (int row = 0; row < data.frame.rows(); ++row) {
      const double end = ends[data.subject[row]];
      const bool tied = rival != name && spells[row].has_event() && spells[row].exit == end;
      if (spells[row].exit <= end && !tied) continue;
      throw data.frame.origin.error(
          row, "",
          fmt::format("subject {} has the event {} at time {}, but {} {} at time {}. The first "
                      "competing event ends follow-up: censor the others there, or take them out "
                      "of `competing`.",
                      in_quotes(dataset.subjects[data.subject[row]]), in_quotes(rival), end,
                      tied ? "also" : "is still followed for", in_quotes(name), spells[row].exit));
    }
  }
}

}  // namespace tenon
