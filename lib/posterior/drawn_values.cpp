#include "posterior/drawn_values.hpp"

#include "model/model.hpp"
#include "numeric/parallel.hpp"
#include "posterior/drawn_effects.hpp"

namespace tenon {

DrawnValues values_at(const Fit& fit, const ParameterMap& map, size_t draw,
                      std::span<const double> effects) {
  std::vector<double> point(map.size());
  fit.draws().points.get(draw, point);
  Natural natural = map.make_natural();
  map.forward(point, natural);
  return {std::move(natural.coefficients),
          {point.begin() + map.free_count(), point.end()},
          {effects.begin(), effects.end()},
          map.subject_covariance().size()};
}

std::vector<DrawnValues> drawn_values(const Fit& fit, size_t at_most) {
  const ParameterMap map(fit.structure->layout);
  std::vector<DrawnValues> values;
  for (const size_t draw : spread_draws(fit, at_most))
    values.push_back(values_at(fit, map, draw, {}));
  return values;
}

std::vector<DrawnValues> drawn_values_with_effects(const Fit& fit, size_t at_most) {
  std::vector<DrawnValues> values = drawn_values(fit, at_most);
  DrawnEffects(fit, resolve_threads(fit.options.threads))
      .visit(spread_draws(fit, at_most), [&](int d, std::span<const double> effects, int) {
        values[d].subject.assign(effects.begin(), effects.end());
      });
  return values;
}

}  // namespace tenon
