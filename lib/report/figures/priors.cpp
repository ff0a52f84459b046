#include "report/figures/priors.hpp"

#include <algorithm>
#include <cmath>

#include "model/parameter_map.hpp"
#include "model/structure.hpp"
#include "numeric/random.hpp"
#include "posterior/prior_marginal.hpp"
#include "simulate/prior_draw.hpp"
#include "simulate/truth.hpp"

namespace tenon {
namespace {

constexpr int kValueBudget = 30'000;  // parameters times draws

// A fit to no data.
Fit prior_sample(const Structure& structure) {
  const Layout& layout = structure.layout;
  const ParameterMap map(layout);
  const int parameters = static_cast<int>(layout.parameters.size());
  const int count = std::clamp(kValueBudget / parameters, 100, 2000);
  const auto draws = std::make_shared<JointDraws>();
  draws->values = Draws(parameters, 1, count);
  Natural natural = map.make_natural();
  Random random(0, 0);
  for (int draw = 0; draw < count; ++draw) {
    const std::vector<double> point = prior_point(layout, random);
    std::vector<double> values(parameters, kUndefined);
    map.forward(point, natural);
    map.report(point, natural, values);
    if (layout.baskets) {
      const int baskets = static_cast<int>(layout.baskets->baskets.size());
      values = complete_truth(structure, baskets, std::move(values), random).values;
    }
    draws->values.set(draw, values);
  }
  Fit fit;
  fit.parameters = layout.parameters;
  fit.draws = [draws]() -> const JointDraws& { return *draws; };
  return fit;
}

}  // namespace

PriorDistributions::PriorDistributions(ShownFits fits) {
  for (const ShownFit& shown : fits) {
    if (shown.fit->structure) shown_ = &shown;
  }
}

std::unique_ptr<Distribution> PriorDistributions::of(int row) {
  if (shown_ == nullptr) return nullptr;
  const Structure& structure = *shown_->fit->structure;
  const Quantity& quantity = shown_->quantities[row];
  for (const Stored input : quantity.inputs()) {
    if (input.kind != Stored::Kind::parameter) return nullptr;
  }
  if (quantity.is_plain()) {
    if (auto prior = prior_marginal(structure.layout, quantity.inputs().front().index)) {
      const Marginal::Continuous& kept = marginals_.emplace_back(std::move(*prior));
      return monotone_distribution(kept.normal_scale, [support = kept.support](double z) {
        return from_normal_scale(support, z);
      });
    }
  }
  const std::lock_guard lock(shown_->prior->mutex);
  std::optional<Fit>& sample = shown_->prior->fit;
  if (!sample) sample = prior_sample(structure);
  // A vague prior can overflow what is computed from it.
  if (!std::isfinite(sd_of(quantity.draws(*sample)))) return nullptr;
  return quantity.distribution(*sample);
}

}  // namespace tenon
