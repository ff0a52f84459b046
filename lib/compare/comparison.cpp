#include "compare/comparison.hpp"

#include <fmt/core.h>

#include <utility>

#include "compare/refit.hpp"
#include "model/structure.hpp"
#include "numeric/error.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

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

// The model knows what draws from elsewhere cannot say: which parameters are free to move, and
// which are indicators.
std::shared_ptr<const Fit> seen_through(const Fit& ours, const Fit& theirs) {
  const auto seen = std::make_shared<Fit>(theirs);
  for (const Parameter& known : ours.parameters) {
    for (Parameter& parameter : seen->parameters) {
      if (parameter.name != known.name) continue;
      const bool indicator = known.support == Support::indicator;
      if (indicator) parameter.support = known.support;
      parameter.fixed = parameter.fixed && (known.fixed || indicator);
    }
  }
  return seen;
}

}  // namespace

Comparison::Comparison(std::shared_ptr<const Fit> fit, std::shared_ptr<const Fit> reference,
                       CompareOptions options, const Progress& progress)
    : fits_{std::move(fit), std::move(reference)}, options_(std::move(options)) {
  const Fit& leader = *fits_[lead()];
  std::shared_ptr<const Fit>& other = fits_[1 - lead()];
  if (other->structure) {
    require_one_posterior(*fits_[0]->structure, *fits_[1]->structure);
  } else if (leader.structure) {
    other = seen_through(leader, *other);
  }
  if (!options_.stability) return;
  if (!leader.structure) {
    throw Error(Status::invalid_argument,
                "a stability check runs fits again, and both of these come from elsewhere");
  }
  const auto first = with_more_effort(fits_[0], progress);
  rerun_ = std::make_shared<const Comparison>(first, with_more_effort(fits_[1], progress),
                                              CompareOptions{options_.thresholds});
}

std::string Comparison::label(int side) const {
  if (kind_of(*fits_[0]) == kind_of(*fits_[1])) return side == 0 ? "fit" : "reference";
  return kind_of(*fits_[side]);
}

}  // namespace tenon
