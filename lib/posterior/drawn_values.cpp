#include "posterior/drawn_values.hpp"

#include <algorithm>

#include "laplace/subject_effects.hpp"
#include "model/model.hpp"
#include "numeric/parallel.hpp"

namespace tenon {
namespace {

constexpr double kSiteTolerance = 0.1;

// Chains are thinned evenly, while any leading run of INLA's draws is evenly spread.
std::vector<std::vector<double>> some_points(const Fit& fit, size_t at_most) {
  const Draws& all = fit.draws().points;
  std::vector points(std::min(at_most, all.count()), std::vector<double>(all.variables()));
  for (size_t i = 0; i < points.size(); ++i) {
    all.get(fit.marginals.empty() ? i * all.count() / points.size() : i, points[i]);
  }
  return points;
}

std::vector<DrawnValues> values_at(const ParameterMap& map,
                                   const std::vector<std::vector<double>>& points) {
  Natural natural = map.make_natural();
  std::vector<DrawnValues> draws;
  for (const std::vector<double>& point : points) {
    map.forward(point, natural);
    draws.push_back({natural.coefficients, {point.begin() + map.free_count(), point.end()}});
    draws.back().effects_per_subject = map.subject_covariance().size();
  }
  return draws;
}

}  // namespace

std::vector<DrawnValues> drawn_values(const Fit& fit, size_t at_most) {
  return values_at(ParameterMap(fit.structure->layout), some_points(fit, at_most));
}

std::vector<DrawnValues> drawn_values_with_effects(const Fit& fit, size_t at_most) {
  const ParameterMap& map = fit.model->parameter_map();
  const std::vector<std::vector<double>> points = some_points(fit, at_most);
  std::vector<DrawnValues> draws = values_at(map, points);
  if (map.subject_covariance().size() == 0) return draws;

  NestedDensity density(fit.model->likelihood(), map);
  NestedDensity::Workspace workspace = density.make_workspace(resolve_threads(fit.options.threads));
  density.fit_sites(points.front(), kSiteTolerance, workspace);
  SubjectEffects effects(density, fit.integration.subject_nodes);
  Random random(fit.options.seed, 0);
  for (size_t i = 0; i < draws.size(); ++i) {
    effects.draw(points[i], random);
    draws[i].subject.assign(effects.effects().begin(), effects.effects().end());
  }
  return draws;
}

}  // namespace tenon
