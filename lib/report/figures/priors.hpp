// The priors of a report's rows.
#pragma once

#include <deque>
#include <memory>

#include "report/figures/shown.hpp"

namespace tenon {

class PriorDistributions {
 public:
  // The fits must outlive it, and it must outlive what it gives.
  explicit PriorDistributions(ShownFits fits);

  // Null if it is not known.
  std::unique_ptr<Distribution> of(int row);

 private:
  const ShownFit* shown_ = nullptr;  // one that has a structure
  std::deque<Marginal::Continuous> marginals_;
};

}  // namespace tenon
