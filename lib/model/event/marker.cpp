#include "model/event/marker.hpp"

#include <algorithm>
#include <utility>

#include "model/event/design_arithmetic.hpp"
#include "model/event/time_rule.hpp"

namespace tenon {

bool mean_is_predictor(const ResponseModel& response) {
  return response.link == Link::identity && response.zeros == Zeros::none &&
         find_family(response.family)->domain == Domain::real;
}

Marker::Marker(const Structure& structure, const Data& data, Reading reading, double horizon)
    : structure_(&structure),
      outcome_(&structure.outcomes[reading.outcome]),
      history_(&data.dataset.outcomes[reading.outcome].history.value()),
      reading_(reading) {
  if (reading_.kind == Association::Kind::effects) return;
  if (reading_.kind == Association::Kind::mean && mean_is_predictor(outcome_->response)) {
    reading_.kind = Association::Kind::value;
  }
  const bool with_fixed = reading_.kind != Association::Kind::deviation;
  const size_t predictors =
      reading_.kind == Association::Kind::mean ? outcome_->predictors.size() : 1;
  for (size_t p = 0; p < predictors; ++p) {
    const Predictor& predictor = outcome_->predictors[p];
    trajectory_.include(time_shape(predictor, with_fixed),
                        time_breaks(predictor, history_->frame, 0, horizon, with_fixed));
    if (p == 0) continue;
    trajectory_.include(predictor.fixed->offset_time_shape(),
                        predictor.fixed->time_breaks(history_->frame, 0, horizon, true));
  }
}

bool Marker::is_linear() const { return reading_.kind != Association::Kind::mean; }

int Marker::degree() const {
  const int degree = trajectory_.degree;
  if (reading_.kind == Association::Kind::area) return degree + 1;
  if (degree == 0 || degree >= TimeCourse::kNotPolynomial) return degree;
  if (reading_.kind == Association::Kind::mean) return TimeCourse::kNotPolynomial;
  return reading_.kind == Association::Kind::slope ? degree - 1 : degree;
}

Marker::Visits Marker::look_back(std::span<const int32_t> subject,
                                 std::span<const double> time) const {
  Visits visits{std::vector<int32_t>(time.size()), std::vector<double>(time.size())};
  for (size_t i = 0; i < time.size(); ++i) {
    visits.time[i] = std::max(time[i] - reading_.lag, 0.0);
    visits.row[i] = history_->row_at(subject[i], visits.time[i]);
  }
  return visits;
}

Rows Marker::rows_of(const Visits& visits) const {
  return {history_->frame, visits.row, structure_->spec.time, visits.time};
}

Design Marker::predictor_design(int predictor, const Visits& visits, DesignParts parts) const {
  return make_design(structure_->groupings, outcome_->predictors[predictor], rows_of(visits),
                     parts);
}

Design Marker::design(std::span<const int32_t> subject, std::span<const double> time) const {
  const Visits visits = look_back(subject, time);
  if (reading_.kind == Association::Kind::area) return area(subject, visits.time);
  if (reading_.kind == Association::Kind::effects) {
    const RandomPart& part = outcome_->predictors[reading_.predictor].random[reading_.part];
    return effect_design(structure_->groupings, part, reading_.column, rows_of(visits));
  }
  return predictor_design(0, visits,
                          {.fixed = reading_.kind != Association::Kind::deviation,
                           .offset = false,
                           .slope = reading_.kind == Association::Kind::slope});
}

Expression Marker::add_to(Sheet& sheet, std::span<const double> time) const {
  if (is_linear()) return add_design(sheet, design(sheet.owner, time));
  const Visits visits = look_back(sheet.owner, time);
  Predictors predictors{predictor_design(0, visits, {.offset = false})};
  const std::vector<PredictorSpec>& asked = structure_->spec.outcomes[reading_.outcome].predictors;
  for (int p = 1; p < static_cast<int>(asked.size()); ++p) {
    const bool sigma = asked[p].role == PredictorSpec::Role::sigma;
    (sigma ? predictors.log_sigma : predictors.zero) = predictor_design(p, visits, {});
  }
  return {&sheet,
          add_mean(outcome_->response, add_predictors(std::move(predictors), sheet), sheet)};
}

// Each area adds to the one before, where that is the same subject's and ends no later.
Design Marker::area(std::span<const int32_t> subject, std::span<const double> until) const {
  TimeRule rule;
  std::vector<TimeNode> nodes;
  std::vector<double> edges;
  Visits visits;
  RunningSums sums;
  for (size_t i = 0; i < until.size(); ++i) {
    const bool continues = i > 0 && subject[i] == subject[i - 1] && until[i] >= until[i - 1];
    const double from = continues ? until[i - 1] : 0;
    edges.clear();
    add_trajectory_breaks(subject[i], 0, from, until[i], edges);
    make_edges(from, until[i], edges);
    nodes.clear();
    for (size_t k = 1; k < edges.size(); ++k) {
      if (trajectory_.singular) {
        rule.graded(edges[k - 1], edges[k], kStraightChange / edges[k], nodes);
      } else {
        rule.exact(edges[k - 1], edges[k], trajectory_.degree, nodes);
      }
    }
    for (const TimeNode& node : nodes) {
      visits.row.push_back(history_->row_at(subject[i], node.time));
      visits.time.push_back(node.time);
      sums.weight.push_back(node.weight);
    }
    sums.steps.push_back({sums.weight.size(), continues});
  }
  if (visits.row.empty()) return {};
  return accumulate(predictor_design(0, visits, {.offset = false}), sums);
}

void Marker::add_trajectory_breaks(int32_t subject, double shift, double from, double to,
                                   std::vector<double>& found) const {
  const int32_t last = history_->row_at(subject, to - shift);
  for (int32_t row = history_->row_at(subject, from - shift); row <= last; ++row) {
    const double start = std::max(from, history_->from[row] + shift);
    const double end = row == last ? to : std::min(to, history_->from[row + 1] + shift);
    if (from < start && start < to) found.push_back(start);
    trajectory_.add_breaks(row, shift, start, end, found);
  }
}

void Marker::add_breaks(int32_t subject, double from, double to, std::vector<double>& found) const {
  const double lag = reading_.lag;
  if (lag >= to) return;
  if (lag > from) found.push_back(lag);
  add_trajectory_breaks(subject, lag, std::max(from, lag), to, found);
}

}  // namespace tenon
