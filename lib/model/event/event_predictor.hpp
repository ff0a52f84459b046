// An event outcome's predictor, associations included, on its rows at any times.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "family/event/hazard_columns.hpp"
#include "model/event/marker.hpp"

namespace tenon {

// Rows of an event outcome's frame, which may repeat, each at a time.
struct Instants {
  std::vector<int32_t> row;
  std::vector<double> time;

  bool empty() const { return row.empty(); }
  void add(int32_t at_row, double at_time) {
    row.push_back(at_row);
    time.push_back(at_time);
  }
};

// A view: the structure and the data must outlive it. It is asked about times up to `horizon`.
class EventPredictor {
 public:
  struct Term {
    int alpha;
    int column;
    std::vector<Marker> markers;
    int degree;  // in time, between breaks

    bool is_linear() const { return markers.size() == 1 && markers.front().is_linear(); }
  };

  EventPredictor(const Structure& structure, const Data& data, int outcome, double horizon);

  const EventFamily& family() const { return *family_; }
  const Baseline& baseline() const { return outcome_->event->baseline; }
  const std::vector<Term>& terms() const { return terms_; }
  int32_t subject(int32_t row) const { return owners_[row]; }
  // Of the design, and of the covariates that multiply associations.
  const TimeCourse& course() const { return course_; }
  // Of the design alone.
  int design_degree() const { return design_degree_; }

  // A sheet with a row for each instant, and no columns yet.
  Sheet start_sheet(const Instants& at) const;
  // The predictor without its associations.
  Design design(const Instants& at) const;
  // A second predictor; the outcome must have it.
  Design design(PredictorSpec::Role role, const Instants& at) const;
  std::vector<int32_t> strata(const Instants& at) const;

  // What alpha multiplies in a linear term.
  Design design(const Term& term, const Instants& at) const;
  // The sheet has a row for each instant.
  Pull add_pull(const Term& term, const Instants& at, Sheet& sheet) const;
  std::vector<Pull> add_pulls(const Instants& at, Sheet& sheet) const;

 private:
  Rows rows_of(const Instants& at) const;
  // Empty if the term has no covariates.
  std::vector<double> multipliers(const Term& term, const Instants& at) const;

  const Structure* structure_;
  const OutcomeSpec* asked_;
  const OutcomeStructure* outcome_;
  const EventFamily* family_;
  const Frame* frame_;
  std::span<const int32_t> owners_;
  std::vector<int32_t> strata_;  // per row of the frame
  std::vector<Term> terms_;
  TimeCourse course_;
  int design_degree_ = 0;
};

}  // namespace tenon
