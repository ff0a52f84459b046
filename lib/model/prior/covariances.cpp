// Under LKJ(eta) in d dimensions the partial correlations z of column j are independent, and
// (1 + z) / 2 is Beta(b, b) with b = eta + (d - 2 - j) / 2. An inverse Wishart with df degrees of
// freedom, times the Jacobian 2^d prod sd^(d + 1) prod (1 - z^2)^((d - j) / 2) of our coordinates,
// is prod sd^-df prod (1 - z^2)^(-(df + 1 + j) / 2) exp(-tr(S P) / 2) up to its constant.
#include "model/prior/covariances.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numeric/log_gamma.hpp"
#include "numeric/wording.hpp"

namespace tenon {
namespace {

constexpr double kDefaultLkj = 2;
constexpr double kInlajointWishartDf = 10;

// From correlations to the atanh of partial correlations; empty unless positive definite.
std::optional<std::vector<double>> pair_coordinates(const std::vector<double>& correlations,
                                                    int d) {
  std::vector<double> factor(static_cast<size_t>(d) * d);
  std::vector<double> rest(d, 1.0);  // of each row's squared length
  std::vector<double> coordinates;
  for (int j = 0; j < d; ++j) {
    for (int i = j + 1; i < d; ++i) {
      double entry = correlations[coordinates.size()];
      for (int k = 0; k < j; ++k) entry -= factor[i * d + k] * factor[j * d + k];
      factor[i * d + j] = entry / std::sqrt(rest[j]);
      const double partial = factor[i * d + j] / std::sqrt(rest[i]);
      if (!(std::abs(partial) < 1)) return std::nullopt;
      rest[i] *= 1 - partial * partial;
      coordinates.push_back(std::atanh(partial));
    }
  }
  return coordinates;
}

class BlockWriter {
 public:
  BlockWriter(const Grouping& grouping, std::span<const EffectScale> scales, int block,
              int first_sd_parameter, Draft& draft)
      : grouping_(grouping), scales_(scales), first_sd_(first_sd_parameter), draft_(draft) {
    for (size_t e = 0; e < grouping.effects.size(); ++e)
      if (grouping.effects[e].block == block) members_.push_back(static_cast<int>(e));
    d_ = static_cast<int>(members_.size());
    for (const int e : members_) sd_matches_.push_back(draft.priors.find(sd_name(e)));
    block_.first_pair_parameter = static_cast<int>(draft.layout.parameters.size());
    for (int j = 0; j < d_; ++j)
      for (int i = j + 1; i < d_; ++i) add_pair(j, i);
  }

  CovarianceBlock write() {
    const Keyed<PriorSpec>* joint = winning_wishart();
    if (joint) {
      write_wishart(joint->value, joint);
    } else if (draft_.preset == DefaultPriors::inlajoint && d_ > 1 && !has_any_match()) {
      const double df = std::max(kInlajointWishartDf, d_ + 1.0);
      write_wishart({PriorKind::inv_wishart, {df, 1}}, nullptr);
    } else {
      for (int k = 0; k < d_; ++k) write_sd(k);
      if (d_ > 1) write_correlations();
    }
    return std::move(block_);
  }

 private:
  struct Pair {
    int first;  // members
    int second;
    Name name;
    PriorMatch match;
  };

  std::string effect_name(int member) const { return grouping_.effects[members_[member]].name(); }
  Name sd_name(int effect) const {
    return {"sd", {grouping_.name, grouping_.effects[effect].name()}};
  }
  double sd_start(int member) const { return std::exp(block_.sds[member].offset); }

  // As in `cov[id]`, followed by the block's effects if the factor has others.
  std::string block_key(std::string head) const {
    std::string key = Name{std::move(head), {grouping_.name}}.text();
    if (members_.size() == grouping_.effects.size()) return key;
    std::vector<std::string> names;
    for (int k = 0; k < d_; ++k) names.push_back(effect_name(k));
    return key + " of " + list_of(names);
  }

  void add_pair(int j, int i) {
    const Name name{"cor", {grouping_.name, effect_name(j), effect_name(i)}};
    const int index = draft_.add_parameter(name, Support::correlation);
    Parameter& parameter = draft_.layout.parameters[index];
    parameter.first_sd = first_sd_ + members_[j];
    parameter.second_sd = first_sd_ + members_[i];
    pairs_.push_back({j, i, name, draft_.priors.find(name)});
  }

  bool has_any_match() const {
    return std::any_of(sd_matches_.begin(), sd_matches_.end(), [](auto& m) { return m.rule; }) ||
           std::any_of(pairs_.begin(), pairs_.end(), [](auto& p) { return p.match.rule; });
  }

  // The inv_wishart on cov or cov[group], if it is the most specific prior of the whole block.
  const Keyed<PriorSpec>* winning_wishart() {
    const ParameterName whole = ParameterName::split(Name{"cov", {grouping_.name}}.text());
    PriorMatch joint;
    for (const Keyed<PriorSpec>& rule : draft_.priors.all()) {
      if (rule.value.kind != PriorKind::inv_wishart || !rule.prefix.is_prefix_of(whole)) continue;
      draft_.priors.use(rule);
      if (rule.prefix.components.size() > joint.specificity()) joint.rule = &rule;
    }
    if (!joint) return nullptr;
    const Keyed<PriorSpec>* rival = nullptr;
    bool wins = false;
    for (int k = 0; k < d_; ++k) {
      const PriorMatch& match = sd_matches_[k];
      if (match.specificity() == joint.specificity())
        throw draft_.priors.clash(*joint.rule, *match.rule, sd_name(members_[k]));
      if (match.specificity() > joint.specificity()) rival = match.rule;
      wins = wins || match.specificity() < joint.specificity();
    }
    for (const Pair& pair : pairs_) {
      if (pair.match.rule != joint.rule) rival = pair.match.rule;
      wins = wins || pair.match.rule == joint.rule;
    }
    if (wins && rival)
      throw draft_.priors.error(
          *rival, fmt::format("\"{}\" is one prior on the whole of {}, so a part of it cannot have "
                              "another. Set sd and cor instead of cov.",
                              joint.rule->key, block_key("cov")));
    return wins ? joint.rule : nullptr;
  }

  std::vector<double> wishart_scale(const PriorSpec& prior, const Keyed<PriorSpec>* rule) const {
    const std::span<const double> given = std::span(prior.arguments).subspan(1);
    const bool per_factor = given.size() == grouping_.effects.size();
    if (given.size() != 1 && !per_factor && given.size() != members_.size())
      throw draft_.priors.error(
          *rule, fmt::format("the scale has {} entries, but {} has {}. Give one number, or one for "
                             "each effect.",
                             given.size(), grouping_.name,
                             count_of(static_cast<int64_t>(grouping_.effects.size()), "effect")));
    std::vector<double> scale;
    for (int k = 0; k < d_; ++k)
      scale.push_back(given[given.size() == 1 ? 0 : per_factor ? members_[k] : k]);
    return scale;
  }

  void write_wishart(const PriorSpec& prior, const Keyed<PriorSpec>* rule) {
    const double df = prior.arguments[0];
    if (df <= d_ - 1)
      throw draft_.priors.error(
          *rule,
          fmt::format("{} is improper for {} correlated effects: its degrees of freedom must "
                      "be above {}.",
                      prior.to_string(), d_, d_ - 1));
    block_.wishart_df = df;
    block_.wishart_scale = wishart_scale(prior, rule);
    const std::string words = prior.to_string() + " on " + block_key("cov");
    double constant = -d_ * (d_ - 1) / 4.0 * std::log(std::numbers::pi);
    for (int k = 0; k < d_; ++k) {
      const int e = members_[k];
      const double scale = block_.wishart_scale[k];
      constant += df / 2 * std::log(scale / 2) + std::numbers::ln2 - log_gamma((df - k) / 2);
      block_.pair_powers.push_back(-(df + 1 + k) / 2);
      const ChosenPrior marginal{.density = Density::inv_gamma((df - d_ + 1) / 2, scale / 2),
                                 .squared = true};
      block_.sds.push_back({.effect = grouping_.effects[e].position,
                            .coordinate = draft_.add_coordinate(),
                            .offset = draft_.log_start(sd_name(e), marginal, scales_[e].start),
                            .parameter = first_sd_ + e});
      draft_.layout.parameters[first_sd_ + e].prior = words;
    }
    draft_.layout.log_constant += constant;
    draft_.list(first_sd_ + members_[0], block_key("cov"), prior.to_string(), !rule);
    free_correlations(words);
  }

  void write_sd(int member) {
    const int e = members_[member];
    const Name name = sd_name(e);
    const Density by_default = Density::half_student(3, kPriorUnits * scales_[e].unit);
    ChosenPrior prior = draft_.choose(name, sd_matches_[member], by_default, true);
    if (prior.declared && draft_.preset == DefaultPriors::inlajoint && d_ == 1)
      prior = {.density = Density::inv_gamma(1, 5e-5), .squared = true};
    block_.sds.push_back(draft_.standard_deviation(name, first_sd_ + e, prior, scales_[e].start));
    block_.sds.back().effect = grouping_.effects[e].position;
  }

  void write_correlations() {
    const auto is_fixed = [](const Pair& pair) {
      return pair.match && pair.match.rule->value.kind == PriorKind::fixed;
    };
    const auto fixed = std::find_if(pairs_.begin(), pairs_.end(), is_fixed);
    const auto free = std::find_if_not(pairs_.begin(), pairs_.end(), is_fixed);
    if (free == pairs_.end()) return fix_correlations();
    if (fixed != pairs_.end())
      throw draft_.priors.error(
          *fixed->match.rule,
          fmt::format("a block's correlations are fixed all or none, and {} is not. Fix it too, or "
                      "split the block with || or separate terms.",
                      free->name.text()));
    for (const Pair& pair : pairs_) {
      if (!pair.match) continue;
      if (pair.match.twin || pair.match.rule->value.kind != PriorKind::lkj ||
          (d_ > 2 && pair.match.specificity() > 2))
        throw draft_.priors.error(
            *pair.match.rule,
            fmt::format("correlations take lkj(eta) on cor[{0}], inv_wishart(df, scale) on "
                        "cov[{0}], or fixed values.",
                        grouping_.name));
    }
    const Keyed<PriorSpec>* rule = pairs_.front().match.rule;
    write_lkj(rule ? rule->value : PriorSpec{PriorKind::lkj, {kDefaultLkj}}, !rule);
  }

  void write_lkj(const PriorSpec& prior, bool is_default) {
    for (int j = 0; j < d_; ++j) {
      const double b = prior.arguments[0] + (d_ - 2 - j) / 2.0;
      block_.pair_powers.push_back(b);
      if (j + 1 < d_)
        draft_.layout.log_constant -=
            (d_ - 1 - j) * ((2 * b - 1) * std::numbers::ln2 + 2 * log_gamma(b) - log_gamma(2 * b));
    }
    draft_.list(block_.first_pair_parameter, block_key("cor"), prior.to_string(), is_default);
    free_correlations(prior.to_string() + " on " + block_key("cor"));
  }

  void free_correlations(const std::string& words) {
    std::vector<double> starts;
    const Keyed<double>* given = nullptr;
    for (const Pair& pair : pairs_) {
      draft_.layout.parameters[block_.first_pair_parameter + starts.size()].prior = words;
      const Rules<double>::Match match = draft_.initial.find(pair.name);
      if (match) given = match.rule;
      const double product = match.twin ? sd_start(pair.first) * sd_start(pair.second) : 1;
      starts.push_back(match ? match.rule->value / product : 0);
    }
    const auto coordinates = pair_coordinates(starts, d_);
    if (!coordinates) throw draft_.initial.error(*given, not_definite());
    block_.pair_offsets = *coordinates;
    if (d_ > 1) block_.first_pair_coordinate = draft_.layout.free_count;
    draft_.layout.free_count += static_cast<int>(pairs_.size());
  }

  void fix_correlations() {
    std::vector<double> values;
    for (const Pair& pair : pairs_) {
      draft_.initial.find(pair.name);
      double value = pair.match.rule->value.arguments[0];
      if (pair.match.twin && value != 0) {
        if (block_.sds[pair.first].coordinate >= 0 || block_.sds[pair.second].coordinate >= 0)
          throw draft_.priors.error(*pair.match.rule,
                                    "a covariance other than 0 can be fixed only if both variances "
                                    "are. Fix them too, or fix cor instead.");
        value /= sd_start(pair.first) * sd_start(pair.second);
      }
      draft_.fix(block_.first_pair_parameter + static_cast<int>(values.size()), value);
      values.push_back(value);
    }
    const auto coordinates = pair_coordinates(values, d_);
    if (!coordinates) throw draft_.priors.error(*pairs_.back().match.rule, not_definite());
    block_.pair_offsets = *coordinates;
  }

  std::string not_definite() const {
    return fmt::format(
        "no correlation matrix has these values of {}: each must lie strictly between -1 and 1, "
        "and the matrix must be positive definite.",
        block_key("cor"));
  }

  const Grouping& grouping_;
  std::span<const EffectScale> scales_;
  int first_sd_;
  Draft& draft_;
  std::vector<int> members_;  // in the grouping's effects
  int d_ = 0;
  std::vector<PriorMatch> sd_matches_;
  std::vector<Pair> pairs_;
  CovarianceBlock block_;
};

// A prior on cor[group] applies to each block, even where all have one effect.
void excuse_correlation_priors(const Grouping& grouping, Draft& draft,
                               std::vector<std::string>& warnings) {
  const ParameterName whole = ParameterName::split(Name{"cor", {grouping.name}}.text());
  for (const Keyed<PriorSpec>& rule : draft.priors.all()) {
    if (rule.value.kind != PriorKind::lkj || !rule.prefix.is_prefix_of(whole)) continue;
    draft.priors.use(rule);
    warnings.push_back(
        fmt::format("The prior on {} has no effect on {}, whose effects are independent.",
                    in_quotes(rule.key), grouping.name));
  }
}

}  // namespace

CovarianceLayout write_covariance(const Grouping& grouping, std::span<const EffectScale> scales,
                                  Draft& draft, std::vector<std::string>& warnings) {
  const int first_sd = static_cast<int>(draft.layout.parameters.size());
  int blocks = 0;
  for (const Grouping::Effect& effect : grouping.effects) {
    draft.add_parameter({"sd", {grouping.name, effect.name()}}, Support::positive);
    blocks = std::max(blocks, effect.block + 1);
  }
  draft.know({"cov", {grouping.name}});
  CovarianceLayout layout;
  for (int block = 0; block < blocks; ++block)
    layout.push_back(BlockWriter(grouping, scales, block, first_sd, draft).write());
  if (blocks > 1 && layout.size() == grouping.effects.size())
    excuse_correlation_priors(grouping, draft, warnings);
  return layout;
}

}  // namespace tenon
