#include "simulate/discrepancies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "model/event/spells.hpp"
#include "model/model.hpp"
#include "model/responses.hpp"
#include "numeric/selection.hpp"
#include "numeric/sort.hpp"
#include "posterior/sample_statistics.hpp"
#include "simulate/outcome_draws.hpp"

namespace tenon {
namespace {

using Numbers = std::vector<double>;

constexpr int kCurvePoints = 40;
constexpr int kTrendBins = 10;
constexpr int kEventQuartiles = 3;

// Distinct values at `count` evenly spaced ranks, the last of which is the largest.
Numbers ranked_values(const Numbers& values, size_t count) {
  const std::vector<IndexedValue> sorted = sort_with_indices(values);
  Numbers picked;
  for (size_t k = 1; k <= count && !values.empty(); ++k) {
    picked.push_back(sorted[(k * values.size() - 1) / count].value);
  }
  picked.erase(std::unique(picked.begin(), picked.end()), picked.end());
  return picked;
}

double mean_over(std::span<const int32_t> rows, const Numbers& values) {
  const double first = values[rows.front()];  // so that a constant is its own mean
  const double sum = std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(),
                                           [&](int32_t row) { return values[row] - first; });
  return first + sum / static_cast<double>(rows.size());
}

// Where a row's response would be censored, on the response's scale.
struct Limits {
  Numbers low;
  Numbers high;

  Limits(const OutcomeSpec& asked, const OutcomeData& data)
      : low(data.frame.rows(), -HUGE_VAL), high(data.frame.rows(), HUGE_VAL) {
    add(asked.censor_below, true, data);
    add(asked.censor_above, false, data);
    for (size_t row = 0; row < data.censored.size(); ++row) {
      if (data.censored[row] != 0)
        (data.censored[row] < 0 ? low : high)[row] = data.response[0][row];
    }
  }

  void add(const CensorLimit& limit, bool below, const OutcomeData& data) {
    if (limit.index() == 0) return;
    const Expr& response = data.frozen_response.front();
    const std::string name = response.variables().front();
    const auto* column = std::get_if<std::string>(&limit);
    const Frame at_limit{data.frame.origin,
                         {{.name = name,
                           .numbers = column ? data.frame.column(*column).numbers
                                             : Numbers(low.size(), std::get<double>(limit))}}};
    const Numbers values = Rows(at_limit).evaluate(response);
    const Numbers slopes = Rows(at_limit).differentiate(response, name);
    for (size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row])) (below == (slopes[row] > 0) ? low : high)[row] = values[row];
    }
  }
};

class ResponseMeasures {
 public:
  ResponseMeasures(const Model& model, int outcome, const OutcomeDraw& observed)
      : limits_(model.structure()->spec.outcomes[outcome], model.data().dataset.outcomes[outcome]) {
    const ResponseModel& response = model.structure()->outcomes[outcome].response;
    const Domain domain = find_family(response.family)->domain;
    has_zeros_ = response.zeros != Zeros::none || domain == Domain::count ||
                 (domain == Domain::successes && !observed.trials.empty());
    censored_ = response.censored;
    points_ = ranked_values(as_recorded(observed), kCurvePoints);
    bin_times(model.data().dataset.outcomes[outcome].time);
  }

  Discrepancies described() const {
    Discrepancies made{
        {"mean", "sd", "minimum", "q10", "median", "q90", "maximum"}, points_, times_, *this};
    if (has_zeros_) made.statistics.emplace_back("share of zeros");
    if (censored_) made.statistics.emplace_back("share censored");
    return made;
  }

  Numbers operator()(const OutcomeDraw& draw) const {
    static constexpr std::array kProbabilities = {0.0, 0.1, 0.5, 0.9, 1.0};
    Numbers values = as_recorded(draw);
    const auto count = static_cast<double>(values.size());
    const double mean = mean_of(values);
    Numbers measures = {mean, std::sqrt(variance_of(values, mean))};
    Numbers trend;
    for (const std::vector<int32_t>& rows : bins_) trend.push_back(mean_over(rows, values));

    std::vector<size_t> places;
    for (const double p : kProbabilities)
      std::ranges::copy(quantile_places(values.size(), p), std::back_inserter(places));
    const std::vector<size_t> counts = settle_and_count(values, std::move(places), points_);
    for (const double p : kProbabilities) measures.push_back(quantile_of_sorted(values, p));
    if (has_zeros_)
      measures.push_back(static_cast<double>(std::ranges::count(values, 0.0)) / count);
    if (censored_) measures.push_back(count_censored(draw) / count);
    for (const size_t up_to : counts) measures.push_back(static_cast<double>(up_to) / count);
    measures.insert(measures.end(), trend.begin(), trend.end());
    return measures;
  }

 private:
  // Censored at the limits, and as proportions of any trials.
  Numbers as_recorded(const OutcomeDraw& draw) const {
    Numbers values = draw.responses;
    if (!censored_ && draw.trials.empty()) return values;
    for (size_t row = 0; row < values.size(); ++row) {
      values[row] = std::min(std::max(values[row], limits_.low[row]), limits_.high[row]);
      if (!draw.trials.empty()) values[row] /= std::max(1.0, draw.trials[row]);
    }
    return values;
  }

  double count_censored(const OutcomeDraw& draw) const {
    double count = 0;
    for (size_t row = 0; row < draw.responses.size(); ++row) {
      const double y = draw.responses[row];
      count += y <= limits_.low[row] || y >= limits_.high[row] ? 1 : 0;
    }
    return count;
  }

  // Bins of about equal numbers of visits.
  void bin_times(const Numbers& times) {
    Numbers known = times;
    std::erase_if(known, [](double time) { return std::isnan(time); });
    const Numbers ends = ranked_values(known, kTrendBins);
    if (ends.size() < 2) return;
    bins_.resize(ends.size());
    for (int32_t row = 0; row < std::ssize(times); ++row) {
      if (std::isnan(times[row])) continue;
      bins_[std::ranges::lower_bound(ends, times[row]) - ends.begin()].push_back(row);
    }
    for (const std::vector<int32_t>& rows : bins_) times_.push_back(mean_over(rows, times));
  }

  Limits limits_;
  bool has_zeros_;
  bool censored_;
  Numbers points_;
  Numbers times_;
  std::vector<std::vector<int32_t>> bins_;
};

Numbers event_times(const OutcomeDraw& draw) {
  Numbers times;
  for (const Episode& episode : draw.episodes) {
    if (episode.event) times.push_back(episode.to);
  }
  std::ranges::sort(times);
  return times;
}

// Nelson and Aalen's estimate, which holds under delayed entry, competing risks and recurrence.
Numbers cumulative_hazard(const OutcomeDraw& draw, const Numbers& at) {
  Numbers late_entries;  // an entry at 0 is at risk of an event at 0
  Numbers ends;
  ends.reserve(draw.episodes.size());
  for (const Episode& episode : draw.episodes) {
    if (episode.from > 0) late_entries.push_back(episode.from);
    ends.push_back(episode.to);
  }
  const std::vector<IndexedValue> entries = sort_with_indices(late_entries);
  const std::vector<IndexedValue> exits = sort_with_indices(ends);
  Numbers sums(exits.size() + 1);  // over so many exits
  size_t entered = 0, gone = 0;
  for (size_t i = 0; i < exits.size(); ++i) {
    const double time = exits[i].value;
    while (entered < entries.size() && entries[entered].value < time) ++entered;
    gone = i > 0 && exits[i - 1].value < time ? i : gone;
    const auto at_risk = std::ssize(exits) - ptrdiff_t(entries.size() - entered + gone);
    sums[i + 1] = sums[i] + double(draw.episodes[exits[i].index].event) /
                                double(std::max<ptrdiff_t>(1, at_risk));
  }
  Numbers values;
  for (const double time : at) {
    const auto later = std::ranges::upper_bound(exits, time, {}, &IndexedValue::value);
    values.push_back(sums[later - exits.begin()]);
  }
  return values;
}

Discrepancies event_discrepancies(const OutcomeDraw& observed, double last_time) {
  Discrepancies made{{"events"}, {}, {}, {}};
  const Numbers events = event_times(observed);
  Numbers times;
  for (int k = 1; k <= kEventQuartiles && !events.empty(); ++k) {
    const double time = quantile_of_sorted(events, k / (kEventQuartiles + 1.0));
    if (!times.empty() && time == times.back()) continue;
    times.push_back(time);
    made.statistics.push_back(fmt::format("cumulative hazard at {:.4g}", time));
  }
  for (int k = 0; k <= kCurvePoints; ++k) made.curve_points.push_back(last_time * k / kCurvePoints);
  times.insert(times.end(), made.curve_points.begin(), made.curve_points.end());
  made.of = [times](const OutcomeDraw& draw) {
    Numbers measures = cumulative_hazard(draw, times);
    const auto count = std::ranges::count(draw.episodes, true, &Episode::event);
    measures.insert(measures.begin(), static_cast<double>(count));
    return measures;
  };
  return made;
}

}  // namespace

double spread_between(double low, double high, int32_t row) {
  return std::lerp(low, high, std::fmod((row + 1) * std::numbers::phi, 1.0));
}

OutcomeDraw observed_outcome(const Model& model, int outcome) {
  const Structure& structure = *model.structure();
  if (!structure.outcomes[outcome].event) {
    Responses responses = read_responses(structure, model.data(), outcome);
    return {std::move(responses.value), std::move(responses.trials)};
  }
  OutcomeDraw observed;
  int32_t row = 0;
  for (const Spell& spell : read_spells(structure.spec, model.data().dataset, outcome)) {
    observed.episodes.push_back(
        {row, spell.entry, spread_between(spell.exit, spell.limit, row), spell.has_event()});
    ++row;
  }
  return observed;
}

Discrepancies choose_discrepancies(const Model& model, int outcome, const OutcomeDraw& observed) {
  if (!model.structure()->outcomes[outcome].event) {
    return ResponseMeasures(model, outcome, observed).described();
  }
  return event_discrepancies(observed, std::ranges::max(observed.episodes, {}, &Episode::to).to);
}

}  // namespace tenon
