// Two fits of one posterior.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compare/tolerances.hpp"
#include "numeric/progress.hpp"
#include "posterior/fit.hpp"

namespace tenon {

struct CompareOptions {
  std::vector<double> thresholds = {0};  // P(x > t) is compared at each
  Tolerances tolerances{};
  bool stability = false;  // whether to run both fits again, with more effort
};

class Comparison {
 public:
  // Refuses fits whose data, likelihood or priors differ. One from elsewhere is taken on trust.
  Comparison(std::shared_ptr<const Fit> fit, std::shared_ptr<const Fit> reference,
             CompareOptions options = {}, const Progress& progress = {});

  // Side 0 is the fit, and side 1 its reference.
  const std::shared_ptr<const Fit>& fit(int side) const { return fits_[side]; }
  // "inla", "mcmc" or "external"; or "fit" and "reference" if both are of one kind.
  std::string label(int side) const;
  // The side that names the rows: the reference, unless only the other knows the model.
  int lead() const { return fits_[1]->structure || !fits_[0]->structure ? 1 : 0; }
  const CompareOptions& options() const { return options_; }
  // That of the stability check's longer chains and finer INLA; null if none was asked for.
  const Comparison* rerun() const { return rerun_.get(); }

 private:
  std::array<std::shared_ptr<const Fit>, 2> fits_;
  CompareOptions options_;
  std::shared_ptr<const Comparison> rerun_;
};

}  // namespace tenon
