#include "predict/parameter_sample.hpp"

#include <algorithm>
#include <cmath>

#include "model/event/marker.hpp"
#include "model/parameter_map.hpp"
#include "numeric/error.hpp"
#include "numeric/normal.hpp"
#include "numeric/poisson_draws.hpp"
#include "numeric/shuffle.hpp"
#include "posterior/drawn_effects.hpp"
#include "predict/settings.hpp"

namespace tenon {
namespace {

std::vector<size_t> choose_draws(const Fit& fit, size_t count) {
  std::vector<size_t> chosen = spread_draws(fit, count);
  for (size_t again = 0; chosen.size() < count; ++again) chosen.push_back(chosen[again]);
  return chosen;
}

// Per grouping.
std::vector<const Covariance*> covariances_of(const Structure& structure, const ParameterMap& map) {
  auto factor = std::ranges::find(map.shared_factors(), false, &SharedFactor::feeds_coefficients);
  std::vector<const Covariance*> covariances;
  for (const Grouping& grouping : structure.groupings) {
    covariances.push_back(grouping.of_subjects ? &map.subject_covariance()
                                               : &(factor++)->covariance);
  }
  return covariances;
}

// What a mixed Poisson adds to its log mean.
double draw_log_factor(const ResponseModel& response, std::span<const double> values,
                       Random& random) {
  std::vector<double> own;
  for (const int index : response.parameters) own.push_back(values[index]);
  const double factor = find_family(response.family)->draw_poisson_factor(own, random);
  return std::log(std::max(factor, 1e-300));
}

}  // namespace

std::vector<double> shuffled_uniforms(int count, Random& random) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = (i + 0.5) / count;
  shuffle(values, random);
  return values;
}

bool is_mixed_poisson(const ResponseModel& response) {
  return find_family(response.family)->draw_poisson_factor != nullptr &&
         response.zeros == Zeros::none;
}

Random noise_stream(uint64_t seed, int outcome, int draw) {
  return {seed, uint64_t{kMaxPredictionDraws} * (outcome + 1) + draw};
}

ParameterSample::ParameterSample(const Fit& fit, int count)
    : fit_(fit),
      chosen_(choose_draws(fit, size_t{kLanes} * packs_for(count))),
      noises_(fit.structure->outcomes.size(), -1) {
  const ParameterMap map(fit.structure->layout);
  const std::vector<const Covariance*> covariances = covariances_of(*fit.structure, map);
  coefficients_.assign(map.coefficient_count(), PerDraw(count));
  for (const Covariance* covariance : covariances) {
    precisions_.emplace_back(covariance->size() * covariance->size(), PerDraw(count));
  }
  const Draws& points = fit.draws().points;
  Natural natural = map.make_natural();
  std::vector<double> point(map.size()), precision, scratch;
  for (int d = 0; d < this->count(); ++d) {
    points.get(chosen_[d], point);
    map.forward(point, natural);
    for (size_t c = 0; c < coefficients_.size(); ++c) coefficients_[c][d] = natural.coefficients[c];
    for (size_t g = 0; g < covariances.size(); ++g) {
      precision.resize(precisions_[g].size());
      scratch.assign(covariances[g]->scratch_size(), 0);
      covariances[g]->precision(point, precision, scratch);
      for (size_t k = 0; k < precision.size(); ++k) precisions_[g][k][d] = precision[k];
    }
  }
  for (const PerDraw& coefficient : coefficients_) spreads_.push_back(spread_of(coefficient));
}

void ParameterSample::draw_noise(uint64_t seed) {
  const Predictors at_zero{{{0.0}, {}, {}, {}, {}}};
  const int32_t owner[] = {0};
  std::vector<double> values(coefficients_.size());
  for (int o = 0; o < std::ssize(noises_); ++o) {
    const ResponseModel& response = fit_.structure->outcomes[o].response;
    if (fit_.structure->outcomes[o].event || response.sigma_predictor) continue;
    const bool counts = is_mixed_poisson(response);
    if (!counts && !mean_is_predictor(response)) continue;
    PerDraw noise(count());
    for (int d = 0; d < count(); ++d) {
      for (const int own : response.parameters) values[own] = coefficients_[own][d];
      Random random = noise_stream(seed, o, d);
      noise[d] = counts ? draw_log_factor(response, values, random)
                        : draw_responses(response, at_zero, owner, {}, {values}, random).front();
    }
    noises_[o] = static_cast<int>(coefficients_.size());
    spreads_.push_back(spread_of(coefficients_.emplace_back(std::move(noise))));
  }
  Random random = noise_stream(seed, static_cast<int>(noises_.size()), 0);
  scores_ = ranks_ = shuffled_uniforms(count(), random);
  normal_quantiles(scores_);
}

void ParameterSample::take_counts(PerDraw& log_means) const {
  exponentiate(1, log_means);
  take_poisson_quantiles(ranks_, scores_, {log_means.begin(), log_means.end()});
}

const PerDraw& ParameterSample::precision(int grouping, int row, int column) const {
  return precisions_[grouping][row * fit_.structure->groupings[grouping].effects.size() + column];
}

PerDraw ParameterSample::fitted_effect(int grouping, int level, int position) const {
  const Structure& structure = *fit_.structure;
  const Grouping& factor = structure.groupings[grouping];
  const JointDraws& draws = fit_.draws();
  const int index = level * static_cast<int>(factor.effects.size()) + position;
  std::span<const double> all;
  if (!factor.of_subjects) {
    all = draws.points.of(structure.layout.free_count + factor.offset + index);
  } else if (structure.layout.baskets) {
    all = draws.values.of(structure.layout.baskets->baskets[level].effect_parameter);
  } else if (index < draws.effects.variables()) {
    all = draws.effects.of(index);
  } else {
    throw Error(Status::invalid_argument, "the fit has no draws of the effects of " + factor.name +
                                              ". Fit again, with keep_effects set to true.");
  }
  PerDraw effect(count());
  for (int d = 0; d < count(); ++d) effect[d] = all[chosen_[d]];
  return effect;
}

}  // namespace tenon
