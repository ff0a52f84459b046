// New responses for rows that are bound to a structure, at given parameters and effects.
#pragma once

#include <cstdint>
#include <vector>

#include "family/evaluate.hpp"
#include "simulate/roster.hpp"

namespace tenon {

// Time at risk on (from, to] under a row's covariates, which may end in an event.
struct Episode {
  int32_t row;
  double from;
  double to;
  bool event;
};

struct OutcomeDraw {
  // Of a longitudinal outcome, per row: as its family reads them, before any limit censors them.
  std::vector<double> responses{};
  std::vector<double> trials{};  // of a cbind() response
  // Of an event outcome, by row and time. A row that its subject does not live to reach has none.
  std::vector<Episode> episodes{};
};

// The structure and the data are a Model's, or those of BoundRows.
OutcomeDraw draw_visits(const Structure& structure, const Data& data, int outcome,
                        const Unknowns& unknowns, Random& random);

// Every outcome's. The first terminal event censors a person's other events.
std::vector<OutcomeDraw> draw_outcomes(const Structure& structure, const Data& data,
                                       const Roster& roster, const Unknowns& unknowns,
                                       Random& random);

}  // namespace tenon
