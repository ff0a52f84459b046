// New responses for rows that are bound to a structure, at given parameters and effects.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "family/response_draws.hpp"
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

// Per outcome and row, when it is at risk.
using RiskPeriods = std::vector<std::vector<Stretch>>;

// Prepared once for any number of draws, from many threads. The structure and the data are a
// Model's, or those of BoundRows. They and the roster must outlive it.
class OutcomeDrawer {
 public:
  // Without a roster, no events are drawn.
  OutcomeDrawer(const Structure& structure, const Data& data, const Roster* roster);
  ~OutcomeDrawer();

  // From now on, finds event times in a HazardTable where one is accurate at these unknowns.
  void tabulate_hazards(const Unknowns& typical);

  // The roster's. draw() takes these, and they may be ended early.
  RiskPeriods at_risk() const;
  // Every outcome's. The first terminal event censors a person's other events.
  std::vector<OutcomeDraw> draw(const RiskPeriods& at_risk, const Unknowns& unknowns,
                                Random& random) const;

 private:
  class Events;

  const Spec& spec_;
  const Roster* roster_;
  std::vector<std::optional<ResponseDrawer>> visits_;  // per outcome
  std::vector<std::unique_ptr<Events>> events_;
};

}  // namespace tenon
