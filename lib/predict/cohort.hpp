// A fit's structure bound to the subjects that are to be predicted.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/data/new_data.hpp"
#include "model/event/hazard.hpp"
#include "model/event/spells.hpp"
#include "model/structure.hpp"

namespace tenon {

// Rows [first, end) of a frame.
struct RowRange {
  int32_t first;
  int32_t end;

  bool empty() const { return first == end; }
  int32_t size() const { return end - first; }
};

class BoundCohort {
 public:
  BoundCohort(const Structure& fitted, NewData data);
  BoundCohort(const BoundCohort&) = delete;
  BoundCohort& operator=(const BoundCohort&) = delete;

  // Makes the hazards, which are then asked about times up to the horizon.
  void follow_until(double horizon);

  // The fitted one, but that every grouping other than the subjects' own is one of clusters, with
  // the levels that these subjects have.
  const Structure& structure() const { return structure_; }
  // Of such a cluster among the fitted ones; -1 if it is new.
  int fitted_level(int grouping, int level) const { return fitted_levels_[grouping][level]; }

  int size() const { return observed_.subjects; }
  const Dataset& dataset() const { return observed_.dataset; }
  const Coverage& coverage(int outcome) const { return coverage_[outcome]; }
  const CovariateHistory& history(int outcome) const {
    return *dataset().outcomes[outcome].history;
  }
  RowRange history_rows(int outcome, int subject) const;

  // Of the rows that have a response.
  RowRange observed_rows(int outcome, int subject) const;
  const Responses& responses(int outcome) const { return responses_[outcome]; }
  std::span<const Spell> spells(int outcome, int subject) const;
  const Hazard& observed_hazard(int outcome) const { return *observed_hazards_[outcome]; }

  // On the rows of the history.
  const Hazard& hazard(int outcome) const { return *hazards_[outcome]; }
  // Appends (from, to], cut where the subject's covariates change.
  void add_stretches(int outcome, int subject, double from, double to,
                     std::vector<Stretch>& stretches) const;

 private:
  void match_clusters();

  Structure structure_;
  std::vector<Coverage> coverage_;
  Data observed_;
  Data followed_;  // whose event outcomes have their histories for frames
  std::vector<std::vector<int32_t>> fitted_levels_;
  std::vector<Responses> responses_;
  std::vector<std::vector<Spell>> spells_;
  std::vector<std::optional<Hazard>> observed_hazards_;
  std::vector<std::optional<Hazard>> hazards_;
};

}  // namespace tenon
