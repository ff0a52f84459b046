// Which rows the outcomes keep, by the rules on missing values.
#pragma once

#include <string>
#include <vector>

#include "model/data/sources.hpp"

namespace tenon {

// A subject that a hazard follows, but that has no row in the outcome which the hazard reads.
struct AbsentSubject {
  int32_t subject;
  std::vector<Cell> cells;  // of the columns in the history, in their order
};

struct Selection {
  std::vector<std::vector<int32_t>> rows;          // per outcome, those of its table
  std::vector<std::vector<AbsentSubject>> absent;  // per outcome
  std::vector<std::string> notes;
};

Selection select_rows(const Spec& spec, const std::vector<OutcomeNeeds>& needs,
                      const Sources& sources);

}  // namespace tenon
