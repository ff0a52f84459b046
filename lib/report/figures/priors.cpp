#include "report/figures/priors.hpp"

#include "model/structure.hpp"
#include "posterior/prior_marginal.hpp"

namespace tenon {

PriorDistributions::PriorDistributions(ShownFits fits) {
  for (const ShownFit& shown : fits) {
    if (shown.fit->structure) shown_ = &shown;
  }
}

std::unique_ptr<Distribution> PriorDistributions::of(int row) {
  if (shown_ == nullptr) return nullptr;
  const Quantity& quantity = shown_->quantities[row];
  if (!quantity.is_plain() || quantity.inputs().front().kind != Stored::Kind::parameter) {
    return nullptr;
  }
  auto prior = prior_marginal(shown_->fit->structure->layout, quantity.inputs().front().index);
  if (!prior) return nullptr;
  const Marginal::Continuous& kept = marginals_.emplace_back(std::move(*prior));
  return monotone_distribution(kept.normal_scale, [support = kept.support](double z) {
    return from_normal_scale(support, z);
  });
}

}  // namespace tenon
