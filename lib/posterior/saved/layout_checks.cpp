// Checks the indices of a Layout that was read, and the groupings against it.
#include <algorithm>
#include <vector>

#include "posterior/saved/require.hpp"

namespace tenon::saved {
namespace {

void require_permutation(std::vector<int> indices, const char* things) {
  std::sort(indices.begin(), indices.end());
  for (int k = 0; k < std::ssize(indices); ++k) require(indices[k] == k, things);
}

// Returns its size.
int64_t check_covariance(const CovarianceLayout& covariance, const Layout& layout) {
  const int64_t parameters = std::ssize(layout.parameters);
  std::vector<int> effects;
  for (const CovarianceBlock& block : covariance) {
    for (const CovarianceBlock::Sd& sd : block.sds) {
      effects.push_back(sd.effect);
      require(within_or_none(sd.coordinate, layout.free_count) && within(sd.parameter, parameters),
              "standard deviations");
    }
    const int64_t size = std::ssize(block.sds);
    const int64_t pairs = size * (size - 1) / 2;
    require(size > 0 && std::ssize(block.pair_offsets) == pairs, "correlations");
    require(pairs == 0 || (run_within(block.first_pair_parameter, pairs, parameters) &&
                           (block.first_pair_coordinate == -1 ||
                            run_within(block.first_pair_coordinate, pairs, layout.free_count))),
            "correlations");
    require((block.wishart_scale.empty() || std::ssize(block.wishart_scale) == size) &&
                ((block.pair_powers.empty() && (pairs == 0 || block.first_pair_coordinate == -1)) ||
                 std::ssize(block.pair_powers) == size),
            "priors of covariances");
  }
  require_permutation(effects, "covariances");
  require(std::ssize(effects) <= parameters, "covariances");
  return std::ssize(effects);
}

void check_steps(const Layout& layout, int64_t point_size) {
  const int64_t count = std::ssize(layout.steps);
  require(run_within(layout.coefficient_count, 0, count), "coefficients");
  std::vector<int> values;
  for (const Step& step : layout.steps) {
    values.push_back(step.value);
    require(within_or_none(step.coordinate, point_size) &&
                within_or_none(step.prior_shift, count) &&
                within_or_none(step.parameter, std::ssize(layout.parameters)) &&
                (step.kind != Step::Kind::logged || step.value < layout.coefficient_count),
            "coefficients");
    for (const Step::Term& term : step.terms) require(within(term.value, count), "coefficients");
  }
  require_permutation(values, "coefficients");
}

void check_parameters(const Layout& layout) {
  const int64_t count = std::ssize(layout.parameters);
  for (const Parameter& parameter : layout.parameters) {
    require(parameter.first_sd == -1 ||
                (within(parameter.first_sd, count) && within(parameter.second_sd, count)),
            "parameters");
  }
  for (const Layout::Constant& fixed : layout.fixed) {
    require(within(fixed.parameter, count), "fixed parameters");
  }
}

void check_subjects(const Structure& structure) {
  const Layout& layout = structure.layout;
  const Grouping* grouping = structure.subject_grouping();
  const bool baskets = structure.subjects == Subjects::baskets;
  const bool needs_grouping = baskets || structure.subjects == Subjects::grouping;
  require(std::ranges::count(structure.groupings, true, &Grouping::of_subjects) <= 1 &&
              (structure.subjects == Subjects::key ? !structure.spec.subject.empty()
                                                   : (grouping != nullptr) == needs_grouping) &&
              check_covariance(layout.subject, layout) ==
                  (grouping != nullptr ? std::ssize(grouping->effects) : 0),
          "subjects");
  for (const OutcomeSpec& outcome : structure.spec.outcomes) {
    require(outcome.formula().exnex.empty() != baskets, "baskets");
    require(outcome.formula().associations().empty() || structure.subjects == Subjects::key,
            "subjects");
  }
  require(layout.baskets.has_value() == baskets, "baskets");
  if (!baskets) return;
  require(grouping->effects.size() == 1 && within(layout.baskets->mean, layout.coefficient_count) &&
              grouping->levels.size() == layout.baskets->baskets.size(),
          "baskets");
  for (const BasketPrior::Term& term : layout.baskets->centring)
    require(within(term.coefficient, layout.coefficient_count), "baskets");
  for (const BasketPrior::Basket& basket : layout.baskets->baskets) {
    require(within(basket.effect_parameter, std::ssize(layout.parameters)) &&
                within(basket.indicator_parameter, std::ssize(layout.parameters)),
            "baskets");
  }
}

// Random walks come first in u, and then each grouping of clusters. Returns the size of u.
int64_t check_shared_effects(const Structure& structure) {
  const Layout& layout = structure.layout;
  int64_t offset = 0;
  auto factor = layout.factors.begin();
  for (; factor != layout.factors.end() && factor->walk; ++factor) {
    require(factor->levels >= 0 && check_covariance(factor->covariance, layout) == 1,
            "random walks");
    offset += factor->levels;
  }
  require(std::ssize(layout.initial_steps) <= offset, "random walks");
  for (const Grouping& grouping : structure.groupings) {
    std::vector<int> positions;
    for (const Grouping::Effect& effect : grouping.effects) positions.push_back(effect.position);
    require(!positions.empty() && !grouping.columns.empty(), "random effects");
    require_permutation(positions, "random effects");
    if (grouping.of_subjects) continue;
    require(factor != layout.factors.end() && !factor->walk && grouping.offset == offset &&
                factor->levels == std::ssize(grouping.levels) &&
                check_covariance(factor->covariance, layout) == std::ssize(positions),
            "clusters");
    offset += (factor++)->levels * std::ssize(positions);
  }
  require(factor == layout.factors.end(), "clusters");
  return offset;
}

}  // namespace

int64_t check_layout(const Structure& structure) {
  const Layout& layout = structure.layout;
  require(layout.free_count >= 0, "parameters");
  const int64_t point_size = layout.free_count + check_shared_effects(structure);
  check_steps(layout, point_size);
  check_parameters(layout);
  check_subjects(structure);
  return point_size;
}

}  // namespace tenon::saved
