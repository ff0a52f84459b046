#include "posterior/unit_integrals.hpp"

#include <cmath>

#include "numeric/constants.hpp"
#include "numeric/matrix_product.hpp"
#include "numeric/parallel.hpp"

namespace tenon {

UnitIntegrals::UnitIntegrals(const UnitModel::Component& component, const Vector& centre,
                             const Matrix& probes, size_t threads, WithoutRule)
    : component_(component),
      map_(component.layout),
      density_(component.likelihood, map_, true),
      centre_(centre),
      probes_(probes),
      workspaces_(threads, density_.make_workspace(1)),
      lanes_(threads, std::vector<Pack>(density_.blocks().count())),
      places_(component.likelihood.subjects),
      gaussian_rows_(Matrix::Zero(std::ssize(places_), std::ssize(component.likelihood.gaussian))) {
  const std::vector<int32_t>& units = density_.blocks().subjects;
  for (int32_t place = 0; place < std::ssize(units); ++place) {
    if (units[place] >= 0) places_[units[place]] = place;
  }
  for (int g = 0; g < gaussian_rows_.cols(); ++g) {
    for (const int32_t unit : component.likelihood.gaussian[g].owner) ++gaussian_rows_(unit, g);
  }
  NestedDensity::Workspace workspace = density_.make_workspace(static_cast<int>(threads));
  density_.fit_sites(span_of(centre), {0.01}, workspace);
}

UnitIntegrals::UnitIntegrals(const UnitModel::Component& component, const Vector& centre,
                             const Matrix& probes, int threads)
    : UnitIntegrals(component, centre, probes, threads, WithoutRule()) {
  choose_rule();
  set_base();
}

// The same rule errs a little differently here, as units have other lanes and neighbours. It does
// not fit at all if they lack an outcome, and with it some active effects.
UnitIntegrals::UnitIntegrals(const UnitModel::Component& component, const UnitIntegrals& whole,
                             std::span<const int32_t> units)
    : UnitIntegrals(component, whole.centre_, whole.probes_, whole.lanes_.size(), WithoutRule()) {
  const int active = density_.blocks().active;
  if (active > 0 && active == whole.density_.blocks().active) {
    chosen_.rule = whole.chosen_.rule;
    chosen_.correction = whole.chosen_.reference(units) - probe(chosen_.rule).rowwise().mean();
  } else {
    choose_rule();
  }
  set_base();
}

void UnitIntegrals::choose_rule() {
  const int dimension = density_.blocks().active;
  if (dimension == 0) return;
  const double tolerance = 0.003 * std::sqrt(places_.size());
  chosen_ = choose_unit_rule({dimension, [&](const SubjectRule& rule) { return probe(rule); },
                              [&](int nodes) { return density_.cost(nodes); }},
                             tolerance);
  if (chosen_.error < tolerance) chosen_.error = 0;
}

void UnitIntegrals::set_base() {
  base_ = Vector::Map(component_.likelihood.constant.data(), std::ssize(places_));
  if (chosen_.correction.size() > 0) base_ += chosen_.correction;
  for (int unit = 0; unit < std::ssize(component_.weights); ++unit)
    base_[unit] += std::log(component_.weights[unit]);
}

// A unit that has no weight in this component asks nothing of the rule.
Matrix UnitIntegrals::probe(const SubjectRule& rule) {
  const int count = static_cast<int>(probes_.cols());
  const Vector zeros = Vector::Zero(std::ssize(places_));
  Matrix values(zeros.size(), count);
  parallel_for(count, static_cast<int>(lanes_.size()), [&](int p, int thread) {
    evaluate(column_of(probes_, p), rule, zeros, thread, column_of(values, p));
  });
  for (int unit = 0; unit < std::ssize(component_.weights); ++unit) {
    if (component_.weights[unit] == 0) values.row(unit).setZero();
  }
  return values;
}

void UnitIntegrals::at(std::span<const double> point, int thread, std::span<double> values) {
  evaluate(point, chosen_.rule, base_, thread, values);
}

// The kernels leave out the factors that do not depend on a unit's effects; they are put back.
void UnitIntegrals::evaluate(std::span<const double> point, const SubjectRule& rule,
                             const Vector& base, int thread, std::span<double> values) {
  NestedDensity::Workspace& workspace = workspaces_[thread];
  density_.evaluate_subjects(point, {.rule = &rule, .subject_values = lanes_[thread].data()},
                             workspace);
  const auto* lanes = reinterpret_cast<const double*>(lanes_[thread].data());
  const double log_root = 0.5 * workspace.natural.log_det_precision;
  for (int unit = 0; unit < base.size(); ++unit)
    values[unit] = base[unit] + log_root + lanes[places_[unit]];
  for (int g = 0; g < gaussian_rows_.cols(); ++g) {
    const int log_sigma = component_.likelihood.gaussian[g].log_sigma;
    Vector::Map(values.data(), base.size()) -=
        (workspace.natural.coefficients[log_sigma] + kLogSqrtTwoPi) * gaussian_rows_.col(g);
  }
}

}  // namespace tenon
