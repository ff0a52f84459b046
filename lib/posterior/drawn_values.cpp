#include "posterior/drawn_values.hpp"

#include <algorithm>

#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "posterior/drawn_effects.hpp"

namespace tenon {

std::vector<DrawnValues> drawn_values(const Fit& fit, size_t at_most) {
  const ParameterMap map(fit.structure->layout);
  const Draws& points = fit.draws().points;
  Natural natural = map.make_natural();
  std::vector<double> point(map.size());
  std::vector<DrawnValues> values;
  for (const size_t draw : spread_draws(fit, at_most)) {
    points.get(draw, point);
    map.forward(point, natural);
    values.push_back({natural.coefficients, {point.begin() + map.free_count(), point.end()}});
    values.back().effects_per_subject = map.subject_covariance().size();
  }
  return values;
}

std::vector<DrawnValues> drawn_values_with_effects(const Fit& fit, size_t at_most) {
  std::vector<DrawnValues> values = drawn_values(fit, at_most);
  const std::vector<size_t> draws = spread_draws(fit, at_most);
  const int threads =
      std::min(resolve_threads(fit.options.threads), static_cast<int>(draws.size()));
  DrawnEffects effects(fit, threads);
  parallel_for(static_cast<int>(draws.size()), threads,
               [&](int d, int thread) { values[d].subject = effects.at(draws[d], thread); });
  return values;
}

}  // namespace tenon
