#include "model/data/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/lists.hpp"
#include "numeric/wording.hpp"
#include "spec/calls.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

void warn(Dataset& dataset, const std::string& sentence) {
  if (!contains(dataset.warnings, sentence)) dataset.warnings.push_back(sentence);
}

void check_label_test(const LabelTest& test, const Frame& frame) {
  const Column* column = frame.find(test.column->name);
  if (!column) return;  // running time
  for (const Expr* label : test.labels) {
    if (contains(column->labels, label->name)) continue;
    throw label->error(
        fmt::format("{} is not a level of {} in {}. Its levels are {}; list under [levels] any "
                    "that no row has.",
                    in_quotes(label->name), test.column->spelling, frame.origin.table,
                    quoted_list(column->labels, 20)),
        Status::invalid_data);
  }
}

void check_number_test(const Expr& test, const Frame& frame, Dataset& dataset) {
  const Expr& left = test.arguments[0];
  const Expr& right = test.arguments[1];
  const Column* column = left.is_variable() ? frame.find(left.name) : nullptr;
  if (!column || right.kind != Expr::Kind::number) return;
  if (contains(column->numbers, right.number) || contains(column->labels, right.spelling)) return;
  warn(dataset, fmt::format("No row of {} has {} equal to {}, so {} is the same in every row.",
                            frame.origin.table, left.spelling, right.spelling, test.to_string()));
}

void warn_of_lookalikes(const std::string& column, const std::vector<std::string>& labels,
                        Dataset& dataset, std::string_view noun = "") {
  const std::vector<std::string> pair = lookalike_labels(labels);
  if (pair.empty()) return;
  warn(dataset, fmt::format("In {}, {}{} differ only in case, spacing or an ending such as \".0\", "
                            "and count as two labels.",
                            in_quotes(column), noun, quoted_list(pair)));
}

// The one column that a response, or the end of follow-up, is computed from; or else empty.
std::string response_column(const Response& response) {
  const Expr& value = response.arguments[response.kind == Response::Kind::counting ? 1 : 0];
  const std::vector<std::string> columns = value.variables();
  return columns.size() == 1 ? columns.front() : "";
}

void review_sides(const Spec& spec, const OutcomeSpec& outcome, Dataset& dataset) {
  const std::string column = response_column(outcome.response);
  const auto reads_it = [&](const Variable& variable) {
    return !variable.association && variable.expr.uses(column);
  };
  const bool is_running_time = outcome.is_event() && column == spec.time;
  if (is_running_time || std::ranges::none_of(outcome.formula().fixed.variables, reads_it)) return;
  warn(dataset,
       fmt::format("In {}, {} is on both sides of the formula, so the response explains itself.{}",
                   in_quotes(outcome.name), in_quotes(column),
                   outcome.is_event()
                       ? " For an effect that changes with time, use the column of the `time` key."
                       : ""));
}

void review_outcome(const Spec& spec, size_t o, const OutcomeNeeds& needs, Dataset& dataset) {
  const OutcomeData& data = dataset.outcomes[o];
  review_sides(spec, spec.outcomes[o], dataset);
  for (const Expr* comparison : needs.comparisons) {
    if (const auto test = as_label_test(*comparison)) {
      check_label_test(*test, data.frame);
    } else {
      check_number_test(*comparison, data.frame, dataset);
    }
  }
  for (const ColumnNeed& need : needs.columns) {
    if (!need.use.labels || need.use.declared || need.name == spec.subject) continue;
    warn_of_lookalikes(need.name, data.frame.column(need.name).labels, dataset);
  }
  if (!data.censored.empty() && !contains(data.censored, int8_t{0})) {
    throw Error(Status::invalid_data,
                fmt::format("{}: every row is censored. A limit is on the scale of the column as "
                            "it is stored, even if the formula takes its log.",
                            spec.outcomes[o].name),
                {.table = data.frame.origin.table});
  }
}

void review_keys(const Spec& spec, Dataset& dataset) {
  std::vector<std::string> used;
  bool has_visits = false, has_time = false;
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const Frame& frame = dataset.outcomes[o].frame;
    for (const Column& column : frame.columns) used.push_back(column.name);
    has_visits = has_visits || !spec.outcomes[o].is_event();
    has_time = has_time || (!spec.outcomes[o].is_event() && frame.find(spec.time));
  }
  if (!spec.time.empty() && has_visits && !has_time) {
    throw key_error("time", fmt::format("no table of visits has a column {}.{}",
                                        in_quotes(spec.time), did_you_mean(spec.time, used)));
  }
  const auto warn_if_unused = [&](std::string_view key, const std::string& name) {
    if (contains(used, name)) return;
    warn(dataset, fmt::format("{} names {}, which the model does not use.{}", key, in_quotes(name),
                              did_you_mean(name, used)));
  };
  for (const auto& entry : spec.levels) warn_if_unused("[levels]", entry.first);
  for (const std::string& name : spec.baseline) warn_if_unused("`baseline`", name);
}

struct Range {
  double least = HUGE_VAL, most = -HUGE_VAL;

  // NaN changes neither.
  void add(double x) {
    least = std::min(least, x);
    most = std::max(most, x);
  }
};

// Per subject; NaN if it has none. Repeated spells have clocks of their own, and do not count.
std::vector<double> last_event_times(const Spec& spec, const Dataset& dataset) {
  std::vector<double> last(dataset.subjects.size(), NAN);
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    if (!spec.outcomes[o].is_event() || spec.outcomes[o].repeated) continue;
    const OutcomeData& data = dataset.outcomes[o];
    const size_t times = spec.outcomes[o].response.kind == Response::Kind::surv ? 1 : 2;
    for (size_t row = 0; row < data.subject.size(); ++row) {
      double& end = last[data.subject[row]];
      for (size_t a = 0; a < times; ++a) end = std::fmax(end, data.response[a][row]);
    }
  }
  return last;
}

void review_late_visits(const Spec& spec, Dataset& dataset) {
  constexpr double kRounding = 1e-7;  // two files may print the same time to different digits
  const std::vector<double> last = last_event_times(spec, dataset);
  for (size_t o = 0; o < spec.outcomes.size(); ++o) {
    const OutcomeData& data = dataset.outcomes[o];
    std::vector<std::string> subjects;
    Range visits, events;
    int64_t late = 0, after_zero = 0;
    for (size_t row = 0; row < data.time.size(); ++row) {
      const double time = data.time[row], end = last[data.subject[row]];
      visits.add(time);
      events.add(end);
      after_zero += time > 0;
      // A negative event time is the event outcome's to refuse.
      if (!(end >= 0 && time > end * (1 + kRounding))) continue;
      ++late;
      const std::string& label = dataset.subjects[data.subject[row]];
      if (subjects.empty() || subjects.back() != label) subjects.push_back(label);
    }
    if (2 * late > after_zero) {
      throw Error(Status::invalid_data,
                  fmt::format("{}: {} of the {} after time 0 come after the subject's last event "
                              "time. Visits run from {:g} to {:g}, and event times from {:g} to "
                              "{:g}. Is one in days and the other in years?",
                              spec.outcomes[o].name, late, count_of(after_zero, "visit"),
                              visits.least, visits.most, events.least, events.most),
                  {.table = data.frame.origin.table, .column = spec.time});
    }
    if (late == 0) continue;
    warn(dataset, fmt::format("{}: used {} after the last event time of subject{} {}.",
                              spec.outcomes[o].name, count_of(late, "visit"),
                              subjects.size() == 1 ? "" : "s", quoted_list(subjects)));
  }
}

}  // namespace

void review(const Spec& spec, const std::vector<OutcomeNeeds>& needs, Dataset& dataset) {
  for (size_t o = 0; o < needs.size(); ++o) review_outcome(spec, o, needs[o], dataset);
  review_keys(spec, dataset);
  if (spec.subject.empty()) return;
  warn_of_lookalikes(spec.subject, dataset.subjects, dataset, "subjects ");
  if (std::ranges::any_of(spec.outcomes, &OutcomeSpec::is_event)) review_late_visits(spec, dataset);
}

}  // namespace tenon
