#include "simulate/given_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/prior/rules.hpp"
#include "numeric/wording.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

using ValueRules = Rules<std::vector<double>>;

Name name_of(const Parameter& parameter) {
  const std::vector<std::string> components = ParameterName::split(parameter.name).components;
  Name name{components.front(), {}};
  for (size_t k = 1; k < components.size(); ++k) name.parts.push_back(quote_label(components[k]));
  return name;
}

// The parameters that a rule's key is a prefix of, in the order in which a list gives them.
std::vector<int> covered_by(const ValueRules::Rule& rule, const Structure& structure,
                            const WeightedLevels& baskets) {
  const std::vector<Parameter>& parameters = structure.layout.parameters;
  std::vector<int> covered;
  for (int p = 0; p < std::ssize(parameters); ++p) {
    if (rule.prefix.is_prefix_of(ParameterName::split(parameters[p].name)) ||
        rule.prefix.is_prefix_of(ParameterName::split(parameters[p].twin))) {
      covered.push_back(p);
    }
  }
  const std::string& head = rule.prefix.components.front();
  if ((head != "theta" && head != "ex") || covered.size() < 2) return covered;
  const Grouping& grouping = structure.groupings.front();
  if (grouping.name != baskets.column) return covered;
  std::vector<int> listed;
  for (const int32_t place : places_among(baskets.levels, grouping.levels)) {
    if (place < 0) return covered;
    listed.push_back(covered[place]);
  }
  return listed;
}

std::string_view broken_bound(const Parameter& parameter, const Name& name, double value,
                              bool is_twin) {
  const bool may_be_zero = name.head == "sd" || name.head == "tau" || name.head == "smooth_sd";
  const bool is_location =
      name.head == "beta" || name.head == "alpha" || name.head == "mu" || name.head == "log_hazard";
  switch (parameter.support) {
    case Support::positive:
      if (may_be_zero) return value >= 0 ? "" : "0 or more";
      return value > 0 || is_location ? "" : "above 0";
    case Support::correlation:
      return is_twin || std::abs(value) <= 1 ? "" : "from -1 to 1";
    case Support::indicator:
      return value == 0 || value == 1 ? "" : "0 or 1";
    case Support::real:
      break;
  }
  return "";
}

void refuse_unused(const ValueRules& rules, const std::vector<Parameter>& parameters) {
  for (const ValueRules::Rule& rule : rules.all()) {
    if (rules.used(rule)) continue;
    std::vector<std::string> names;
    for (const Parameter& parameter : parameters) {
      names.push_back(rule.prefix.components.size() == 1 ? name_of(parameter).head
                                                         : parameter.name);
    }
    throw rules.error(rule, "the model has no such parameter." + did_you_mean(rule.key, names));
  }
}

// Whether the data depend on each parameter, when these values are known.
std::vector<bool> needed(const Layout& layout, std::span<const double> values) {
  std::vector<bool> need(values.size(), true);
  for (const Layout::Factor& factor : layout.factors) {
    if (factor.walk) need[factor.covariance.front().sds.front().parameter] = false;
  }
  if (!layout.baskets) return need;
  const auto mu = std::ranges::find(layout.steps, layout.baskets->mean, &Step::value);
  const int tau = layout.subject.front().sds.front().parameter;
  const bool described = !std::isnan(values[mu->parameter]) && !std::isnan(values[tau]);
  need[mu->parameter] = need[tau] = false;
  for (const BasketPrior::Basket& basket : layout.baskets->baskets) {
    need[basket.indicator_parameter] = false;
    need[basket.effect_parameter] = !described;
  }
  return need;
}

}  // namespace

GivenValues::GivenValues(const Structure& structure, const TruthSpec& truth,
                         const WeightedLevels& baskets)
    : key_(truth.key) {
  const std::vector<Parameter>& parameters = structure.layout.parameters;
  ValueRules rules(key_, truth.values);
  std::map<const ValueRules::Rule*, std::vector<int>> lists;
  for (int p = 0; p < std::ssize(parameters); ++p) {
    const Name name = name_of(parameters[p]);
    const ValueRules::Match match = rules.find(name);
    if (!match) continue;
    const std::vector<double>& given = match.rule->value;
    size_t place = 0;
    if (given.size() != 1) {
      std::vector<int>& covered = lists[match.rule];
      if (covered.empty()) covered = covered_by(*match.rule, structure, baskets);
      if (covered.size() != given.size()) {
        throw rules.error(
            *match.rule,
            fmt::format("the list has {}, for {} from {} on.", count_of(std::ssize(given), "value"),
                        count_of(std::ssize(covered), "parameter"), parameters[p].name));
      }
      place = std::ranges::find(covered, p) - covered.begin();
      if (place == covered.size()) continue;  // a basket that the study does not have
    }
    const double value = given.at(place);
    const std::string_view bound = broken_bound(parameters[p], name, value, match.twin);
    if (!bound.empty()) {
      throw rules.error(*match.rule,
                        fmt::format("{} must be {}, not {}.", parameters[p].name, bound, value));
    }
    const bool is_pair = parameters[p].support == Support::correlation;
    entries_.push_back(
        {p, match.twin && !is_pair ? std::sqrt(value) : value, match.twin && is_pair});
  }
  refuse_unused(rules, parameters);
}

// Standard deviations come before their correlations.
void GivenValues::apply(const Layout& layout, std::vector<double>& values) const {
  for (const Entry& entry : entries_) {
    const Parameter& parameter = layout.parameters[entry.parameter];
    values[entry.parameter] = entry.value;
    if (!entry.is_covariance || entry.value == 0) continue;
    values[entry.parameter] /= values[parameter.first_sd] * values[parameter.second_sd];
  }
  for (size_t p = 1; p < values.size() && !entries_.empty(); ++p) {
    const std::string& name = layout.parameters[p].name;
    if (!name.starts_with("cut[") || name.ends_with(",1]") || !(values[p] <= values[p - 1]))
      continue;
    throw key_error(
        key_,
        fmt::format(
            "cuts must increase, but {} is {}, after {}. Give a list, as in cut = [-1, 0, 1].",
            name, values[p], values[p - 1]));
  }
}

std::vector<double> GivenValues::alone(const Layout& layout) const {
  std::vector<double> values(layout.parameters.size(), NAN);
  for (const Layout::Constant& fixed : layout.fixed) values[fixed.parameter] = fixed.value;
  apply(layout, values);
  const std::vector<bool> need = needed(layout, values);
  std::vector<std::string> absent;
  for (size_t p = 0; p < values.size(); ++p) {
    if (need[p] && std::isnan(values[p])) absent.push_back(layout.parameters[p].name);
  }
  if (absent.empty()) return values;
  throw key_error(
      key_,
      fmt::format("there is no true value for {}. Give each under [parameters] of a study file "
                  "(a key such as `beta` covers many), or draw them from the prior or from a fit.",
                  list_of(absent, 30)));
}

}  // namespace tenon
