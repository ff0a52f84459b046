#include "posterior/criteria.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "numeric/matrix_product.hpp"
#include "numeric/parallel.hpp"
#include "numeric/wording.hpp"
#include "posterior/pointwise.hpp"
#include "posterior/psis.hpp"
#include "posterior/quadratic_fit.hpp"
#include "posterior/summary.hpp"

namespace tenon {
namespace {

constexpr size_t kLeastDraws = 1000;

// Of the cost of a draw, as the budgets count it in nanoseconds.
constexpr double kCostPerUnit = 60;
constexpr double kFirstLookBudget = 2e8;
constexpr double kSecondLookBudget = 2e9;
constexpr double kSecondLookPointValues = 1e8;

// The mean and the variance.
std::pair<double, double> mean_and_variance(std::span<const double> values,
                                            std::span<const double> weights) {
  if (weights.empty()) {
    const double mean = mean_of(values);
    return {mean, variance_of(values, mean)};
  }
  const Eigen::Index count = std::ssize(values);
  const auto x = Eigen::ArrayXd::Map(values.data(), count);
  const auto w = Eigen::ArrayXd::Map(weights.data(), count);
  const double mean = (w * x).mean();
  return {mean, (w * (x - mean).square()).sum() / double(count - 1)};
}

// The columns whose quadratics lack a tenth or less of their spread, or of a typical one's.
std::vector<int> close_fits(const Quadratics& fitted) {
  const double typical = fitted.variance.mean();
  std::vector<int> columns;
  for (int k = 0; k < fitted.variance.size(); ++k) {
    const double misfit = fitted.residuals.col(k).squaredNorm() / double(fitted.residuals.rows()) +
                          fitted.far_share * fitted.far_residuals.col(k).squaredNorm();
    if (100 * misfit <= std::max(fitted.variance[k], typical)) columns.push_back(k);
  }
  return columns;
}

Vector sum_of_columns(const Matrix& matrix, const std::vector<int>& columns) {
  Vector sum = Vector::Zero(matrix.rows());
  for (const int column : columns) sum += matrix.col(column);
  return sum;
}

// Fills in the units' criteria: from quadratics where those fit, and otherwise from the draws.
class Assessor {
 public:
  Assessor(const Fit& fit, Pointwise& pointwise, int threads, const Progress& progress)
      : fit_(fit),
        pointwise_(pointwise),
        threads_(threads),
        progress_(progress),
        all_(fit.draws().points.count()),
        draw_cost_(pointwise.cost() + kCostPerUnit * pointwise.units()),
        first_(std::min(all_, std::max(kLeastDraws, size_t(kFirstLookBudget / draw_cost_)))),
        open_(pointwise.units()) {
    std::iota(open_.begin(), open_.end(), 0);
    criteria_.units.resize(open_.size());
  }

  Criteria assess() && {
    criteria_.draws = first_;
    criteria_.threshold = pareto_threshold(first_);
    use_quadratics();
    if (!open_.empty()) use_draws();
    criteria_.unreliable = static_cast<int>(std::ranges::count_if(
        criteria_.units, [&](const UnitCriteria& unit) { return is_unreliable(unit); }));
    return std::move(criteria_);
  }

 private:
  bool is_unreliable(const UnitCriteria& unit) const { return unit.pareto_k > criteria_.threshold; }

  bool quadratics_pay(Eigen::Index points) const {
    const int dimension = pointwise_.dimension();
    const double cost =
        QuadraticFit::cost(dimension, points, Eigen::Index(all_)) +
        double(points) * pointwise_.cost() +
        QuadraticFit::value_cost(dimension) * pointwise_.units() * double(first_ + 2 * points);
    return dimension > 0 && 2 * size_t(points) < first_ &&
           cost < 0.8 * double(first_) * pointwise_.cost();
  }

  // They take more points until their sum is good enough. Units that they do not settle stay open.
  void use_quadratics() {
    Eigen::Index points = QuadraticFit::least_size(pointwise_.dimension());
    if (!quadratics_pay(points)) return;
    const WhiteDraws white(pointwise_.points(all_, progress_), !is_sampled(fit_));
    const Matrix draws = white.rows(Eigen::Index(first_));
    std::vector<int32_t> waiting = std::exchange(open_, {});
    for (; !waiting.empty() && quadratics_pay(points); points *= 3) {
      const QuadraticFit quadratic(white, points);
      std::vector<int32_t> again;
      const auto assess_group = [&](const UnitValues& values) {
        const Quadratics fitted = quadratic.fit(values.at_points);
        const std::vector<int> close = close_fits(fitted);
        const double tolerance = sum_tolerance(values.units.size());
        // The design's moments cancel over half of the misfit near it, but know nothing of far
        // draws.
        const double far = fitted.far_share * sum_of_columns(fitted.far_residuals, close).sum();
        const double near = 0.5 * sum_of_columns(fitted.residuals, close).norm() / double(points);
        // Where many quadratics fail, the posterior has a tail that misleads the others too.
        const bool is_hopeless =
            10 * close.size() < 9 * values.units.size() || !(std::abs(far) < tolerance);
        if (!is_hopeless && std::hypot(near, far) <= tolerance) {
          settle(values, fitted.coefficients, close, draws);
        } else {
          std::ranges::copy(values.units, std::back_inserter(is_hopeless ? open_ : again));
        }
        return true;
      };
      UnitPoints evaluated(quadratic.points());
      evaluated.mean = white.mean();
      pointwise_.evaluate(evaluated, waiting, progress_, assess_group);
      waiting = std::move(again);
    }
    open_.insert(open_.end(), waiting.begin(), waiting.end());
    std::ranges::sort(open_);
  }

  // The quadratics have the moments of all the draws, and may err by what that gains over a first
  // look. The log likelihood's variance is about half the dimension.
  double sum_tolerance(size_t units) const {
    constexpr double kNegligible = 0.015;
    const double gain = 0.5 * pointwise_.dimension() * (1 / double(first_) - 1 / double(all_));
    return std::sqrt(std::max(kNegligible * kNegligible, gain) * double(units) /
                     pointwise_.units());
  }

  // A heavy tail lies where a quadratic has seen no points, so such a unit stays open too.
  void settle(const UnitValues& values, const Matrix& coefficients, std::span<const int> columns,
              const Matrix& draws) {
    constexpr int kUnitsPerTask = 24;
    constexpr double kHeavyTail = 0.5;
    std::vector<char> is_settled(values.units.size());
    std::vector<Matrix> drawn(threads_);
    const int count = static_cast<int>(columns.size());
    parallel_for((count + kUnitsPerTask - 1) / kUnitsPerTask, threads_, [&](int task, int thread) {
      const int first = task * kUnitsPerTask;
      const auto own = columns.subspan(first, std::min(kUnitsPerTask, count - first));
      multiply_quadratic_terms(draws, coefficients(Eigen::all, own), drawn[thread]);
      for (int j = 0; j < std::ssize(own); ++j) {
        UnitCriteria& unit = criteria_.units[values.units[own[j]]];
        unit = unit_criteria(column_of(drawn[thread], j), values.at_mean[own[j]]);
        is_settled[own[j]] = char(unit.pareto_k <= kHeavyTail);
      }
    });
    for (size_t k = 0; k < is_settled.size(); ++k) {
      if (is_settled[k] == 0) open_.push_back(values.units[k]);
    }
  }

  void use_draws() {
    if (const auto weighted = pointwise_.weighted_points(progress_)) {
      use_points(*weighted, false);
      return;
    }
    // From few draws, a high k may be chance.
    const double share = double(open_.size()) / pointwise_.units();
    const bool can_look_again = first_ < all_ &&
                                share * draw_cost_ * double(all_) < kSecondLookBudget &&
                                pointwise_.dimension() * double(all_) < kSecondLookPointValues;
    const bool skips_first = can_look_again && 8 * first_ > 7 * all_;
    if (skips_first ||
        !use_points(UnitPoints(pointwise_.points(first_, progress_)), can_look_again))
      use_points(UnitPoints(pointwise_.points(all_, progress_)), false);
  }

  // For the open units. If it may, it gives up at a high k, and returns false.
  bool use_points(const UnitPoints& points, bool may_give_up) {
    criteria_.draws = points.columns.cols();
    criteria_.threshold =
        pareto_threshold(points.weights.size() > 0 ? kWeightedLike : criteria_.draws);
    bool goes_on = true;
    pointwise_.evaluate(points, open_, progress_, [&](const UnitValues& values) {
      parallel_for(static_cast<int>(values.units.size()), threads_, [&](int k, int) {
        const int32_t unit = values.units[k];
        std::span<const double> weights;
        if (points.weights.size() > 0)
          weights = column_of(points.weights, pointwise_.subject_of(unit));
        criteria_.units[unit] =
            unit_criteria(column_of(values.at_points, k), values.at_mean[k], weights);
      });
      goes_on = !may_give_up || std::ranges::none_of(values.units, [&](int32_t unit) {
        return is_unreliable(criteria_.units[unit]);
      });
      return goes_on;
    });
    return goes_on;
  }

  const Fit& fit_;
  Pointwise& pointwise_;
  const int threads_;
  const Progress& progress_;
  const size_t all_;  // the fit's draws
  const double draw_cost_;
  const size_t first_;  // the draws of a first look
  std::vector<int32_t> open_;
  Criteria criteria_;
};

void add_warnings(const UnitModel& model, const Pointwise& pointwise, Criteria& criteria) {
  if (criteria.unreliable > 0) {
    criteria.warnings.push_back(fmt::format(
        "Pareto k is above {:.2f} for {} of {}, so LOO and WAIC may be too optimistic there. The "
        "part \"pointwise\" shows which; refit without each to be sure.",
        criteria.threshold, criteria.unreliable, count_of(std::ssize(criteria.units), "unit")));
  }
  if (!model.too_many.empty()) {
    criteria.warnings.push_back(
        fmt::format("A unit has too many effects of {} to integrate out, so DIC and WAIC are "
                    "conditional on them, and LOO is less stable.",
                    quoted_list(model.too_many)));
  }
  constexpr double kWorthSaying = 0.1;
  if (!(pointwise.integration_error() < kWorthSaying)) {
    criteria.warnings.push_back(
        fmt::format("The integrals over random effects may be off by {:.2g} in all; do not rely on "
                    "differences in elpd of that size.",
                    pointwise.integration_error()));
  }
}

}  // namespace

UnitCriteria unit_criteria(std::span<const double> log_likelihood, double at_mean,
                           std::span<const double> weights) {
  const auto [mean, p_waic] = mean_and_variance(log_likelihood, weights);
  if (!std::isfinite(mean)) {
    throw Error(Status::numerical,
                "the likelihood is zero or not finite at one of the posterior's draws, so the "
                "criteria are undefined. Check the fit's warnings, or use firmer priors.");
  }
  const auto [fitted, loo, pareto_k] =
      weights.empty() ? leave_out(log_likelihood) : leave_out(log_likelihood, weights);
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
  Pointwise pointwise(fit, model, threads);
  Criteria criteria = Assessor(fit, pointwise, threads, progress).assess();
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
