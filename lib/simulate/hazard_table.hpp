// Event times for many draws on the same rows, from a sheet that is built once.
//
// Follow-up is cut into pairs of cells whose cumulative hazards are the model's own. Within a pair
// the log hazard is taken to be straight in time or, from a singular time 0, in log time. That is
// exact for the commonest models, and otherwise the pairs are made short enough.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "family/evaluate.hpp"
#include "model/event/hazard.hpp"

namespace tenon {

class HazardTable {
 public:
  // With a stretch for each row, in order. A table is accurate if it moves the rows' probabilities
  // of survival by a hundredth of the standard error of their mean; none may be.
  static std::optional<HazardTable> accurate_at(const Hazard& hazard, std::span<const Stretch> rows,
                                                const Unknowns& unknowns);

  // Each cell's cumulative hazard.
  std::vector<double> cells(const Unknowns& unknowns) const;
  // As invert_hazard(), for stretches within the rows'. A time may be past its stretch's end.
  std::vector<double> invert(std::span<const double> cells, std::span<const Stretch> stretches,
                             std::span<const double> levels) const;

 private:
  struct Pair {
    double from;
    double to;
  };

  HazardTable(const Hazard& hazard, std::span<const Stretch> rows, int pairs_per_piece);
  double mean_error(const Hazard& hazard, std::span<const Stretch> rows,
                    const Unknowns& unknowns) const;
  double time_of(std::span<const double> cells, const Stretch& stretch, double level) const;

  bool singular_;  // whether the hazard may be zero or infinite at time 0
  // Whether the sheet has totals from the start of each row, which halves its work where a stretch
  // is a difference of two totals.
  bool running_;
  std::vector<Pair> pairs_;
  std::vector<size_t> first_pair_;  // per row, and one past the last
  Exposure exposure_;
};

}  // namespace tenon
