// Several models of the same responses, side by side.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "posterior/criteria.hpp"

namespace tenon {

struct NamedFit {
  std::string name;
  std::shared_ptr<const Fit> fit;
};

struct Candidate {
  NamedFit named;
  Criteria criteria;
  double log_marginal_likelihood;
};

struct ModelChoice {
  std::vector<Candidate> candidates;  // by elpd_loo, the best first; units are in one order
  std::vector<std::string> warnings;
};

// Refuses fits whose units or responses differ. Their covariates and families may.
ModelChoice choose_model(std::span<const NamedFit> fits, int threads, const Progress& progress);

// The sum over units of one criterion, less that of another fit if one is given.
UnitSum criterion(const Criteria& criteria, double UnitCriteria::*term,
                  const Criteria* reference = nullptr);

}  // namespace tenon
