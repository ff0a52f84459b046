// An event outcome's hazard as sheets. The likelihood is made of these, and prediction and
// simulation evaluate them with evaluate_terms(). With `cure`, the hazard is that of the uncured.
#pragma once

#include <span>

#include "model/event/event_predictor.hpp"
#include "model/event/exposure.hpp"

namespace tenon {

// A view: the structure and the data must outlive it. Rows are those of the outcome's frame, whose
// responses are not read, and times go up to `horizon`. A subject's rows are best given together.
class Hazard {
 public:
  Hazard(const Structure& structure, const Data& data, int outcome, double horizon);

  // Each of these has a row per instant or stretch, owned by its subject, and one term.
  Sheet log_hazard(const Instants& at) const;
  Sheet cumulative(std::span<const Stretch> stretches) const;
  // The logit of the probability of never having the event, for an outcome with `cure`.
  Sheet cure_logit(const Instants& at) const;
  // log f(t) from time 0, for an accelerated failure time family.
  Sheet log_density(const Instants& at) const;
  // Adds what such a family reads. The sheet has a row for each instant.
  AcceleratedFailure::Inputs add_accelerated(const Instants& at, Sheet& sheet) const;

  Exposure exposure(std::span<const Stretch> stretches) const;
  // Adds a column that holds, in each row, the cumulative hazard over the stretches it owns.
  Expression add_total(std::span<const Stretch> stretches, std::span<const int32_t> owner,
                       Sheet& sheet) const;

  const EventPredictor& predictor() const { return predictor_; }

 private:
  Exposure accelerated_exposure(std::span<const Stretch> stretches) const;

  EventPredictor predictor_;
};

}  // namespace tenon
