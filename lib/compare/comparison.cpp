#include "compare/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "model/structure.hpp"
#include "numeric/error.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : kUndefined;
}

double zero_if_undefined(double value) { return std::isnan(value) ? 0 : value; }

std::string first_other_prior(const Structure& a, const Structure& b) {
  for (const PriorUsed& ours : a.priors) {
    for (const PriorUsed& theirs : b.priors) {
      if (ours.parameter != theirs.parameter || ours.prior == theirs.prior) continue;
      return fmt::format(" The prior of {} is {} in one and {} in the other.", ours.parameter,
                         ours.prior, theirs.prior);
    }
  }
  return "";
}

void require_one_posterior(const Structure& a, const Structure& b) {
  const bool other_priors = a.fingerprints.priors != b.fingerprints.priors;
  std::vector<std::string> differing;
  if (a.fingerprints.data != b.fingerprints.data) differing.emplace_back("data");
  if (a.fingerprints.likelihood != b.fingerprints.likelihood) differing.emplace_back("likelihoods");
  if (other_priors) differing.emplace_back("priors");
  if (differing.empty()) return;
  throw Error(Status::mismatch,
              fmt::format("the two fits are not of one posterior: their {} differ.{} Fit the same "
                          "model twice to compare engines or settings.",
                          list_of(differing), other_priors ? first_other_prior(a, b) : ""));
}

}  // namespace

Difference difference(const Summary& first, const Summary& second) {
  const double value = first.mean - second.mean;
  const double mcse =
      std::hypot(zero_if_undefined(first.mcse_mean), zero_if_undefined(second.mcse_mean));
  return {value, ratio(value, mcse), ratio(std::abs(value), std::hypot(first.sd, second.sd))};
}

Comparison::Comparison(std::shared_ptr<const Fit> fit, std::shared_ptr<const Fit> reference)
    : fits_{std::move(fit), std::move(reference)} {
  require_one_posterior(*fits_[0]->structure, *fits_[1]->structure);
}

std::string Comparison::label(int side) const {
  if (fits_[0]->options.method == fits_[1]->options.method) return side == 0 ? "fit" : "reference";
  return method_name(fits_[side]->options.method);
}

}  // namespace tenon
