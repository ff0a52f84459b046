#include "posterior/criteria.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "numeric/log_sum.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"
#include "posterior/pointwise.hpp"
#include "posterior/psis.hpp"
#include "posterior/sample_statistics.hpp"

namespace tenon {
namespace {

constexpr size_t kLeastDraws = 1000;
constexpr double kSecondLookNanoseconds = 2e9;

Criteria criteria_of(const Pointwise& pointwise, int threads, const Progress& progress) {
  const int count = pointwise.log_likelihood.variables();
  Criteria criteria;
  criteria.units.resize(count);
  criteria.draws = pointwise.draws.size();
  parallel_for(count, threads, [&](int unit, int thread) {
    if (thread == 0) progress.report("smoothing weights", double(unit) / count);
    criteria.units[unit] =
        unit_criteria(pointwise.log_likelihood.of(unit), pointwise.at_mean[unit]);
  });
  const double threshold = pareto_threshold(criteria.draws);
  criteria.unreliable = static_cast<int>(std::ranges::count_if(
      criteria.units, [&](const UnitCriteria& unit) { return unit.pareto_k > threshold; }));
  return criteria;
}

void add_warnings(const UnitModel& model, const Pointwise& pointwise, Criteria& criteria) {
  if (criteria.unreliable > 0) {
    criteria.warnings.push_back(fmt::format(
        "Pareto k is above {:.2f} for {} of {}, so LOO and WAIC may be too optimistic there. The "
        "part \"pointwise\" shows which; refit without each to be sure.",
        pareto_threshold(criteria.draws), criteria.unreliable,
        count_of(std::ssize(criteria.units), "unit")));
  }
  if (!model.too_many.empty()) {
    criteria.warnings.push_back(
        fmt::format("A unit has too many effects of {} to integrate out, so DIC and WAIC are "
                    "conditional on them, and LOO is less stable.",
                    quoted_list(model.too_many)));
  }
  constexpr double kWorthSaying = 0.1;
  if (!(pointwise.integration_error < kWorthSaying)) {
    criteria.warnings.push_back(
        fmt::format("The integrals over random effects may be off by {:.2g} in all; do not rely on "
                    "differences in elpd of that size.",
                    pointwise.integration_error));
  }
}

}  // namespace

UnitCriteria unit_criteria(std::span<const double> log_likelihood, double at_mean) {
  const size_t count = log_likelihood.size();
  const double mean = mean_of(log_likelihood);
  if (!std::isfinite(mean)) {
    throw Error(Status::numerical,
                "the likelihood is zero or not finite at one of the posterior's draws, so the "
                "criteria are undefined. Check the fit's warnings, or use firmer priors.");
  }
  const double fitted = log_sum_exp(log_likelihood) - std::log(static_cast<double>(count));

  std::vector<double> log_weights(count);
  for (size_t d = 0; d < count; ++d) log_weights[d] = -log_likelihood[d];
  const double pareto_k = smooth_log_ratios(log_weights);
  const double log_total = log_sum_exp(log_weights);
  for (size_t d = 0; d < count; ++d) log_weights[d] += log_likelihood[d];
  const double loo = log_sum_exp(log_weights) - log_total;

  const double p_waic = variance_of(log_likelihood, mean);
  const double p_dic = 2 * (at_mean - mean);
  return {loo, fitted - loo, pareto_k, fitted - p_waic, p_waic, at_mean - p_dic, p_dic};
}

void require_data(const Fit& fit, std::string_view purpose) {
  if (fit.model && !fit.is_from_elsewhere()) return;
  throw Error(Status::invalid_argument,
              fmt::format("{} needs a fit that tenon made, with its data. Fit the model again, or "
                          "keep the data when saving it.",
                          purpose));
}

Criteria model_criteria(const Fit& fit, int threads, const Progress& progress) {
  threads = resolve_threads(threads);
  const UnitModel model = regroup_by_unit(*fit.model, find_units(*fit.model));
  Pointwise pointwise = pointwise_log_likelihood(fit, model, kLeastDraws, threads, progress);
  Criteria criteria = criteria_of(pointwise, threads, progress);
  // From few draws, a high k may be chance.
  const size_t all = fit.draws().points.count();
  if (criteria.unreliable > 0 && criteria.draws < all &&
      pointwise.draw_cost * static_cast<double>(all) < kSecondLookNanoseconds) {
    pointwise = pointwise_log_likelihood(fit, model, all, threads, progress);
    criteria = criteria_of(pointwise, threads, progress);
  }
  criteria.integrated = model.integrated;
  criteria.conditioned = model.shared;
  criteria.conditioned.insert(criteria.conditioned.end(), model.too_many.begin(),
                              model.too_many.end());
  add_warnings(model, pointwise, criteria);
  return criteria;
}

UnitSum sum_over_units(std::span<const double> terms) {
  const auto count = static_cast<double>(terms.size());
  return {count * mean_of(terms), std::sqrt(count) * sd_of(terms)};
}

}  // namespace tenon
