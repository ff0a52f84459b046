#include "model/prior/draft.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/wording.hpp"

namespace tenon {
namespace {

// A prior whose log has a smaller spread than this says more than a rough estimate does.
constexpr double kTightLogSpread = 0.1;

std::optional<ChosenPrior> preset_prior(DefaultPriors preset, const std::string& head) {
  const auto on_variance = [](Density d) { return ChosenPrior{.density = d, .squared = true}; };
  if (preset == DefaultPriors::inlajoint) {
    if (head == "beta" || head == "alpha") return ChosenPrior{.density = Density::normal(0, 10)};
    if (head == "sigma") return on_variance(Density::inv_gamma(1, 5e-5));
  } else if (preset == DefaultPriors::exnexsurv) {
    if (head == "beta" || head == "mu" || head == "nex")
      return ChosenPrior{.density = Density::normal(0, 100)};
    if (head == "sigma" || head == "tau") return on_variance(Density::inv_gamma(2, 2));
  }
  return std::nullopt;
}

// Why a key that is a prefix of these names applies to none of them.
std::string why_unused(const Name& name, bool initial) {
  if (initial) return fmt::format("{} takes no starting value. Remove the key.", name.text());
  if (name.head == "theta")
    return "a basket's effect has the EXNEX prior. Set mu, tau, nex or ex instead.";
  if (name.head == "log_hazard")
    return fmt::format(
        "{} follows the random walk, which has a prior only on its first value (first two under "
        "rw2). Set smooth_sd instead, or smooth = \"none\".",
        name.text());
  return "the effects have no covariance to set. Give cov an inv_wishart prior, or set sd or var.";
}

template <class Value>
void refuse_unused(const Rules<Value>& rules, const std::vector<Name>& names, bool initial) {
  for (const Keyed<Value>& rule : rules.all()) {
    if (rules.used(rule)) continue;
    std::vector<std::string> keys;
    for (const Name& name : names) {
      if (rule.prefix.is_prefix_of(ParameterName::split(name.text())))
        throw rules.error(rule, why_unused(name, initial));
      Name prefix = name;
      prefix.parts.resize(std::min(name.parts.size(), rule.prefix.components.size() - 1));
      if (keys.empty() || keys.back() != prefix.text()) keys.push_back(prefix.text());
    }
    if (rule.prefix.components.front() == "b")
      throw rules.error(rule, "single random effects cannot be set. Set their sd instead.");
    throw rules.error(rule, "the model has no such parameter." + did_you_mean(rule.key, keys));
  }
}

}  // namespace

Draft::Draft(const Spec& spec)
    : priors("priors", spec.priors),
      initial("initial", spec.initial),
      preset(spec.default_priors) {}

int Draft::add_parameter(const Name& name, Support support) {
  know(name);
  const Name twin = twin_of(name);
  if (!twin.head.empty()) know(twin);
  layout.parameters.push_back({.name = name.text(), .support = support, .twin = twin.text()});
  return static_cast<int>(layout.parameters.size()) - 1;
}

ChosenPrior Draft::choose(const Name& name, PriorMatch match, Density by_default,
                          bool positive) const {
  if (!match)
    return preset_prior(preset, name.head)
        .value_or(ChosenPrior{.density = by_default, .declared = true});
  const PriorSpec& prior = match.rule->value;
  if (prior.kind == PriorKind::fixed) {
    const double value = prior.arguments[0];
    if (positive && value <= 0)
      throw priors.error(
          *match.rule,
          fmt::format("{} is positive, so it cannot be fixed at {}.{}", name.text(), value,
                      name.head == "sd" ? " To leave an effect out, remove its term." : ""));
    return {.fixed = match.twin ? std::sqrt(value) : value, .rule = match.rule};
  }
  const std::optional<Density> density = Density::from(prior);
  if (!density)
    throw priors.error(
        *match.rule,
        fmt::format("{} is no prior for {}: lkj is for cor, inv_wishart for cov and bernoulli for "
                    "ex. Use one such as {}.",
                    prior.to_string(), name.text(), positive ? "half_normal(1)" : "normal(0, 1)"));
  if (!std::isfinite(density->log_constant(positive)))
    throw priors.error(*match.rule, fmt::format("{} has no mass where {} can lie.",
                                                prior.to_string(), name.text()));
  return {.density = *density, .squared = match.twin, .rule = match.rule};
}

Kernel Draft::apply(int parameter, const ChosenPrior& prior, bool positive, bool centred) {
  if (prior.fixed) {
    fix(parameter, *prior.fixed);
    return {};
  }
  Parameter& reported = layout.parameters[parameter];
  layout.log_constant += prior.density.log_constant(positive);
  std::string words = prior.rule ? prior.rule->value.to_string() : prior.density.text();
  if (positive && !prior.density.positive()) words += ", truncated at 0";
  if (centred) words += ", at the means of the covariates";
  list(parameter, prior.squared ? reported.twin : reported.name, words, !prior.rule);
  reported.prior = prior.squared ? words + " on " + reported.twin : words;

  Kernel kernel = prior.density.kernel();
  kernel.squared = prior.squared;
  if (prior.squared) layout.log_constant += std::numbers::ln2;
  return kernel;
}

void Draft::fix(int parameter, double value) {
  Parameter& reported = layout.parameters[parameter];
  reported.fixed = true;
  reported.prior = PriorSpec{PriorKind::fixed, {value}}.to_string();
  list(parameter, reported.name, reported.prior, false);
  layout.fixed.push_back({parameter, value});
}

void Draft::list(int place, std::string key, std::string words, bool is_default) {
  listed_.push_back({place, {std::move(key), std::move(words), is_default}});
}

std::optional<double> Draft::initial_value(const Name& name, bool positive) {
  const Rules<double>::Match match = initial.find(name);
  if (!match) return std::nullopt;
  const double value = match.rule->value;
  if (positive && value <= 0)
    throw initial.error(
        *match.rule, fmt::format("{} is positive, so it cannot start at {}.", name.text(), value));
  return match.twin ? std::sqrt(value) : value;
}

double Draft::log_start(const Name& name, const ChosenPrior& prior, double by_default) {
  const std::optional<double> given = initial_value(name, true);
  if (prior.fixed || given) return std::log(prior.fixed ? *prior.fixed : *given);
  const Density::Bulk bulk = prior.density.bulk(true);
  const double power = prior.squared ? 0.5 : 1;
  const double typical = power * std::log(bulk.centre);
  if (bulk.spread < kTightLogSpread) return typical;
  // Stay out of tails that fall faster than any power.
  const Kernel::Form form = prior.density.kernel().form;
  if (form == Kernel::Form::inv_gamma) return std::max(std::log(by_default), typical - 2 * power);
  if (form == Kernel::Form::gamma || form == Kernel::Form::normal)
    return std::min(std::log(by_default), typical + 2 * power);
  return std::log(by_default);
}

CovarianceBlock::Sd Draft::standard_deviation(const Name& name, int parameter,
                                              const ChosenPrior& prior, double start) {
  return {.effect = 0,
          .coordinate = prior.fixed ? -1 : add_coordinate(),
          .offset = log_start(name, prior, start),
          .prior = apply(parameter, prior, true),
          .parameter = parameter};
}

void Draft::refuse_unused_keys() const {
  refuse_unused(priors, names_, false);
  refuse_unused(initial, names_, true);
}

std::vector<PriorUsed> Draft::priors_used() const {
  auto listed = listed_;
  std::stable_sort(listed.begin(), listed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<PriorUsed> used;
  for (auto& entry : listed) used.push_back(std::move(entry.second));
  return used;
}

}  // namespace tenon
