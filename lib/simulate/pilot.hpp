// The structure of a model that has no data: it is learned from a large cohort of the study, with
// made-up responses.
#pragma once

#include <string>
#include <vector>

#include "model/structure.hpp"
#include "simulate/response_plan.hpp"
#include "simulate/study.hpp"

namespace tenon {

struct Pilot {
  Structure structure;
  // What came out differently from a second such cohort, and so means nothing of itself: default
  // priors that follow the responses' scale, and terms whose knots or centres follow the data.
  std::vector<std::string> unsettled_priors{};
  std::vector<std::string> unsettled_terms{};
};

Pilot learn_from_pilot(const Spec& spec, const ResponsePlan& plan, const Study& study,
                       const Frame& covariate_table);

}  // namespace tenon
