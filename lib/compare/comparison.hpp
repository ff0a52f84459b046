// Two fits of one posterior, and how far apart they are.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "posterior/summary.hpp"

namespace tenon {

// Of the means: the first fit's minus the second's.
struct Difference {
  double value;
  double in_mcse;  // over the Monte Carlo error of the fits that have one; signed
  double scaled;   // |value| / sqrt(first sd^2 + second sd^2)
};

Difference difference(const Summary& first, const Summary& second);

class Comparison {
 public:
  // Refuses fits whose data, likelihood or priors differ.
  Comparison(std::shared_ptr<const Fit> fit, std::shared_ptr<const Fit> reference);

  // Side 0 is the fit, and side 1 its reference.
  const std::shared_ptr<const Fit>& fit(int side) const { return fits_[side]; }
  // "inla" and "mcmc"; or "fit" and "reference" if one engine made both.
  std::string label(int side) const;

 private:
  std::array<std::shared_ptr<const Fit>, 2> fits_;
};

// Sentences with numbers and without a verdict: the largest differences between two fits' rows.
std::vector<std::string> findings(const Comparison& comparison, std::span<const Summary> first,
                                  std::span<const Summary> second);

}  // namespace tenon
