#include "model/event/event_predictor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "family/design.hpp"
#include "model/design/grouping.hpp"
#include "model/event/design_arithmetic.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

std::vector<int32_t> stratum_codes(const Frame& frame, const std::vector<std::string>& columns,
                                   const std::vector<std::string>& levels) {
  if (columns.empty()) return std::vector<int32_t>(frame.rows());
  std::vector<int32_t> codes = group_codes(frame, columns, levels);
  const auto unknown = std::ranges::find(codes, -1);
  if (unknown == codes.end()) return codes;
  throw frame.origin.error(
      static_cast<int>(unknown - codes.begin()), columns.front(),
      fmt::format("this stratum is new, and has no baseline hazard. The model has {}.",
                  quoted_list(levels)));
}

int degree_without_associations(const Predictor& predictor) {
  const Coding& fixed = *predictor.fixed;
  int degree = std::max(time_shape(predictor, false).degree, fixed.offset_time_shape().degree);
  for (int column = 0; column < fixed.size(); ++column) {
    if (!fixed.columns()[column].associations.empty()) continue;
    degree = std::max(degree, fixed.time_shape(column).degree);
  }
  return degree;
}

}  // namespace

EventPredictor::EventPredictor(const Structure& structure, const Data& data, int outcome,
                               double horizon)
    : structure_(&structure),
      asked_(&structure.spec.outcomes[outcome]),
      outcome_(&structure.outcomes[outcome]),
      family_(find_event_family(outcome_->event->baseline.family)),
      frame_(&data.dataset.outcomes[outcome].frame),
      owners_(data.owners[outcome]),
      strata_(stratum_codes(*frame_, asked_->formula().strata, outcome_->event->strata)),
      design_degree_(degree_without_associations(outcome_->predictors.front())) {
  const Predictor& predictor = outcome_->predictors.front();
  const Coding& fixed = *predictor.fixed;
  course_.include(time_shape(predictor), time_breaks(predictor, *frame_, 0, horizon, false));
  course_.include(fixed.offset_time_shape(), fixed.time_breaks(*frame_, 0, horizon, true));
  for (const AssociationTerm& association : outcome_->event->associations) {
    Term term{
        association.alpha, association.column, {}, fixed.time_shape(association.column).degree};
    for (const Reading& reading : association.readings) {
      term.degree += term.markers.emplace_back(structure, data, reading, horizon).degree();
    }
    terms_.push_back(std::move(term));
  }
}

Rows EventPredictor::rows_of(const Instants& at) const {
  return {*frame_, at.row, structure_->spec.time, at.time};
}

Sheet EventPredictor::start_sheet(const Instants& at) const {
  Sheet sheet;
  sheet.owner.reserve(at.row.size());
  for (const int32_t row : at.row) sheet.owner.push_back(owners_[row]);
  return sheet;
}

std::vector<int32_t> EventPredictor::strata(const Instants& at) const {
  return take_rows(strata_, at.row);
}

Design EventPredictor::design(const Instants& at) const {
  Design design = make_design(structure_->groupings, outcome_->predictors.front(), rows_of(at));
  const int contrasts = outcome_->event->stratum_contrasts;
  if (contrasts < 0) return design;
  Design::Lookup& lookup = design.lookup.emplace_back();
  for (const int32_t stratum : strata(at)) {
    lookup.index.push_back(contrasts + std::max(stratum - 1, 0));
    lookup.values.push_back(stratum > 0 ? 1 : 0);
  }
  return design;
}

Design EventPredictor::design(PredictorSpec::Role role, const Instants& at) const {
  const auto predictor = asked_->find(role) - asked_->predictors.data();
  return make_design(structure_->groupings, outcome_->predictors[predictor], rows_of(at));
}

std::vector<double> EventPredictor::multipliers(const Term& term, const Instants& at) const {
  const Coding& fixed = *outcome_->predictors.front().fixed;
  if (fixed.columns()[term.column].parts.size() == term.markers.size()) return {};
  return std::move(fixed.values(rows_of(at))[term.column]);
}

Design EventPredictor::design(const Term& term, const Instants& at) const {
  Design design = term.markers.front().design(start_sheet(at).owner, at.time);
  const std::vector<double> factors = multipliers(term, at);
  if (!factors.empty()) scale_rows(design, factors);
  return design;
}

Pull EventPredictor::add_pull(const Term& term, const Instants& at, Sheet& sheet) const {
  const Marker& first = term.markers.front();
  Expression product =
      first.is_linear() ? add_design(sheet, design(term, at)) : first.add_to(sheet, at.time);
  if (!first.is_linear()) {
    std::vector<double> factors = multipliers(term, at);
    if (!factors.empty()) product = product * constant(sheet, std::move(factors));
  }
  for (const Marker& marker : std::span(term.markers).subspan(1)) {
    product = product * marker.add_to(sheet, at.time);
  }
  return {coefficient(sheet, term.alpha), product};
}

std::vector<Pull> EventPredictor::add_pulls(const Instants& at, Sheet& sheet) const {
  std::vector<Pull> pulls;
  for (const Term& term : terms_) pulls.push_back(add_pull(term, at, sheet));
  return pulls;
}

}  // namespace tenon
