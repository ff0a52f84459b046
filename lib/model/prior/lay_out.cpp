#include "model/prior/lay_out.hpp"

#include <algorithm>

#include "model/prior/coefficients.hpp"
#include "model/prior/covariances.hpp"
#include "model/prior/draft.hpp"

namespace tenon {
namespace {

constexpr double kDefaultExchangeable = 0.5;

ChosenPrior own_prior(const Name& name, Density by_default, int parameter, Draft& draft) {
  draft.know(name);
  const PriorMatch match = draft.priors.find(name);
  if (match && match.rule->value.kind != PriorKind::normal)
    throw draft.priors.error(*match.rule, "nex takes a prior of the form normal(mean, sd).");
  const ChosenPrior prior = draft.choose(name, match, by_default, false);
  std::string words = match ? match.rule->value.to_string() : prior.density.text();
  if (prior.declared && !draft.layout.baskets->centring.empty())
    words += ", at the means of the covariates";
  draft.list(parameter, name.text(), words, !match);
  draft.layout.parameters[parameter].prior = "normal(mu, tau) if exchangeable, else " + words;
  return prior;
}

// A centring counts a positive parameter as itself, which is not what its first coefficient holds.
std::vector<BasketPrior::Term> centring_of(const Declarations& declarations, int location) {
  const std::vector<Declarations::Scalar>& scalars = declarations.scalars();
  if (scalars[location].centring < 0) return {};
  std::vector<BasketPrior::Term> terms;
  for (const CentringTerm& term : declarations.centrings()[scalars[location].centring]) {
    const auto unlogged =
        std::ranges::find(scalars, term.coefficient, &Declarations::Scalar::source);
    terms.push_back({unlogged == scalars.end() ? term.coefficient
                                               : static_cast<int>(unlogged - scalars.begin()),
                     term.weight});
  }
  return terms;
}

double exchangeable_prior(const Name& name, int parameter, Draft& draft) {
  const PriorMatch match = draft.priors.find(name);
  const PriorSpec prior =
      match ? match.rule->value : PriorSpec{PriorKind::bernoulli, {kDefaultExchangeable}};
  const double p = prior.arguments[0];
  const bool certain = p == 0 || p == 1;
  if (prior.kind != PriorKind::bernoulli && !(prior.kind == PriorKind::fixed && certain))
    throw draft.priors.error(*match.rule, "ex takes bernoulli(p), fixed(0) or fixed(1).");
  if (certain) {
    draft.fix(parameter, p);
  } else {
    draft.list(parameter, name.text(), prior.to_string(), !match);
    draft.layout.parameters[parameter].prior = prior.to_string();
  }
  return p;
}

void write_baskets(const Structure& structure, const Declarations& declarations, Draft& draft) {
  const Predictor& predictor = structure.outcomes.front().predictors.front();
  const Name tau{"tau", {predictor.name}};
  const Density by_default{Density::Kind::half_normal, predictor.scale};
  const ChosenPrior prior = draft.choose(tau, draft.priors.find(tau), by_default, true);
  CovarianceBlock block;
  block.sds.push_back(draft.standard_deviation(tau, draft.add_parameter(tau, Support::positive),
                                               prior, predictor.scale / 2));
  draft.layout.subject = {std::move(block)};

  const std::vector<std::string>& levels = structure.groupings.front().levels;
  const auto name = [&](const char* head, size_t basket) {
    return Name{head, {predictor.name, quote_label(levels[basket])}};
  };
  BasketPrior& baskets = draft.layout.baskets.emplace();
  baskets.mean = predictor.intercept;
  baskets.baskets.resize(levels.size());
  baskets.centring = centring_of(declarations, predictor.intercept);
  const Density own_default = declarations.scalars()[predictor.intercept].declared.prior;
  for (size_t j = 0; j < levels.size(); ++j) {
    BasketPrior::Basket& basket = baskets.baskets[j];
    basket.effect_parameter = draft.add_parameter(name("theta", j), Support::real);
    const ChosenPrior own = own_prior(name("nex", j), own_default, basket.effect_parameter, draft);
    basket.own_mean = own.density.a;
    basket.own_sd = own.density.b;
    basket.centred = own.declared;
  }
  for (size_t j = 0; j < levels.size(); ++j) {
    BasketPrior::Basket& basket = baskets.baskets[j];
    basket.indicator_parameter = draft.add_parameter(name("ex", j), Support::indicator);
    basket.exchangeable = exchangeable_prior(name("ex", j), basket.indicator_parameter, draft);
  }
}

void write_groupings(const Builder& builder, Draft& draft, std::vector<std::string>& warnings) {
  const std::vector<Grouping>& groupings = builder.structure().groupings;
  for (size_t g = 0; g < groupings.size(); ++g) {
    CovarianceLayout covariance =
        write_covariance(groupings[g], builder.effect_scales()[g], draft, warnings);
    if (groupings[g].of_subjects)
      draft.layout.subject = std::move(covariance);
    else
      draft.layout.factors.push_back({0, std::move(covariance), false});
  }
}

}  // namespace

void lay_out(const Builder& builder, Structure& structure, std::vector<std::string>& warnings) {
  Draft draft(structure.spec);
  const std::vector<int> walk_steps = write_coefficients(builder.parameters(), draft);
  if (structure.subjects == Subjects::baskets)
    write_baskets(structure, builder.parameters(), draft);
  else
    write_groupings(builder, draft, warnings);
  draft.refuse_unused_keys();
  for (const int step : walk_steps) draft.layout.steps[step].coordinate += draft.layout.free_count;
  structure.priors = draft.priors_used();
  structure.layout = std::move(draft.layout);
}

}  // namespace tenon
