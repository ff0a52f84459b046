#include "simulate/truth.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "model/structure.hpp"
#include "numeric/random.hpp"
#include "posterior/fit.hpp"

namespace tenon {
namespace {

// A step that is not reported is a sum of earlier ones.
std::vector<double> coefficients_at(const Layout& layout, std::span<const double> reported) {
  std::vector<double> values(layout.steps.size());
  std::vector<double> coefficients(layout.coefficient_count);
  for (const Step& step : layout.steps) {
    double& value = values[step.value];
    if (step.parameter >= 0) {
      value = reported[step.parameter];
    } else {
      for (const Step::Term& term : step.terms) value += term.weight * values[term.value];
    }
    if (step.value >= layout.coefficient_count) continue;
    coefficients[step.value] = step.kind == Step::Kind::logged ? std::log(value) : value;
  }
  return coefficients;
}

// The lower Cholesky factor of a block's correlations, row by row. They may be singular.
std::vector<double> correlation_root(const Layout& layout, const CovarianceBlock& block,
                                     std::span<const double> values) {
  constexpr double kRounding = 1e-9;
  const size_t d = block.sds.size();
  std::vector<double> root(d * d);
  int pair = block.first_pair_parameter;
  for (size_t j = 0; j < d; ++j) {
    for (size_t i = j; i < d; ++i) {
      double rest = i == j ? 1 : values[pair++];
      for (size_t k = 0; k < j; ++k) rest -= root[i * d + k] * root[j * d + k];
      const double pivot = root[j * d + j];
      const bool possible = i == j ? rest > -kRounding : pivot > 0 || rest * rest < kRounding;
      if (!possible) {
        throw Error(Status::invalid_model,
                    fmt::format("No correlation matrix has the values given for {} and the other "
                                "pairs of its effects: it must be positive semidefinite.",
                                layout.parameters[block.first_pair_parameter].name));
      }
      root[i * d + j] = i == j ? std::sqrt(std::max(rest, 0.0)) : pivot > 0 ? rest / pivot : 0;
    }
  }
  return root;
}

// Appends the effects of that many levels, and returns how many each has.
int draw_effects(const Layout& layout, const CovarianceLayout& blocks, size_t levels,
                 std::span<const double> values, Random& random, std::vector<double>& effects) {
  size_t size = 0;
  for (const CovarianceBlock& block : blocks) size += block.sds.size();
  const size_t first = effects.size();
  effects.resize(first + levels * size);
  for (const CovarianceBlock& block : blocks) {
    const size_t d = block.sds.size();
    const std::vector<double> root = correlation_root(layout, block, values);
    std::vector<double> noise(levels * d);
    random.fill_normal(noise);
    for (size_t level = 0; level < levels; ++level) {
      for (size_t i = 0; i < d; ++i) {
        double sum = 0;
        for (size_t k = 0; k <= i; ++k) sum += root[i * d + k] * noise[level * d + k];
        effects[first + level * size + block.sds[i].effect] = values[block.sds[i].parameter] * sum;
      }
    }
  }
  return static_cast<int>(size);
}

void draw_baskets(const Layout& layout, Truth& truth, Random& random) {
  const double mu = truth.coefficients[layout.baskets->mean];
  const double tau = truth.values[layout.subject.front().sds.front().parameter];
  for (const BasketPrior::Basket& basket : layout.baskets->baskets) {
    double& theta = truth.values[basket.effect_parameter];
    double& ex = truth.values[basket.indicator_parameter];
    const double chance = random.uniform();
    const double noise = random.normal();
    if (std::isnan(theta)) {
      if (std::isnan(ex)) ex = chance < basket.exchangeable ? 1 : 0;
      const double own = layout.baskets->own_location(basket, truth.coefficients);
      theta = ex == 1 ? mu + tau * noise : own + basket.own_sd * noise;
    }
    truth.subject_effects.push_back(theta);
  }
  truth.effects_per_subject = 1;
}

}  // namespace

std::vector<double> posterior_values(const Fit& fit, size_t draw, Random& random) {
  std::vector<double> values(fit.parameters.size());
  fit.draws().values.get(draw, values);
  for (size_t p = 0; p < values.size(); ++p) {
    if (fit.parameters[p].support == Support::indicator) values[p] = random.uniform() < values[p];
  }
  return values;
}

Truth complete_truth(const Structure& structure, int subjects, std::vector<double> values,
                     Random& random) {
  const Layout& layout = structure.layout;
  Truth truth{std::move(values)};
  truth.coefficients = coefficients_at(layout, truth.values);
  for (const Layout::Factor& factor : layout.factors) {
    // A random walk's steps are already in the coefficients.
    if (factor.walk) {
      truth.shared_effects.resize(truth.shared_effects.size() + factor.levels);
    } else {
      draw_effects(layout, factor.covariance, factor.levels, truth.values, random,
                   truth.shared_effects);
    }
  }
  if (layout.baskets) {
    draw_baskets(layout, truth, random);
  } else {
    truth.effects_per_subject =
        draw_effects(layout, layout.subject, subjects, truth.values, random, truth.subject_effects);
  }
  return truth;
}

}  // namespace tenon
