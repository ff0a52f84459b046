#include "posterior/pointwise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "laplace/nested_density.hpp"
#include "numeric/constants.hpp"
#include "numeric/log_sum.hpp"
#include "numeric/parallel.hpp"
#include "posterior/drawn_effects.hpp"
#include "posterior/unit_rule.hpp"

namespace tenon {
namespace {

using Point = std::vector<double>;

constexpr size_t kProbeDraws = 8;
constexpr double kAffordableNanoseconds = 2e8;
constexpr size_t kMaxValues = 250'000'000;

// One component's integral over each unit's effects.
class UnitIntegrals {
 public:
  UnitIntegrals(const UnitModel::Component& component, int threads)
      : component_(component), map_(component.layout), density_(component.likelihood, map_, true) {
    for (int thread = 0; thread < threads; ++thread)
      workspaces_.push_back(density_.make_workspace(1));
  }

  double cost() const { return density_.cost(chosen_.rule.size()); }
  double weight(int unit) const {
    return component_.weights.empty() ? 1 : component_.weights[unit];
  }
  std::vector<double> at(const Point& point, int thread) {
    std::vector<double> values = at(point, chosen_.rule, thread);
    for (int unit = 0; unit < std::ssize(values); ++unit) values[unit] += chosen_.correction[unit];
    return values;
  }

  // Returns the error that is left, if that is not negligible.
  double choose_rule(const Point& centre, const std::vector<Point>& probes) {
    const int units = component_.likelihood.subjects;
    const double tolerance = 0.003 * std::sqrt(units);
    density_.fit_sites(centre, {0.01}, workspaces_[0]);
    const int dimension = density_.blocks().active;
    chosen_ = dimension == 0
                  ? UnitRule{{}, Vector::Zero(units)}
                  : choose_unit_rule(
                        {dimension, [&](const SubjectRule& rule) { return probe(rule, probes); },
                         [&](int nodes) { return density_.cost(nodes); }},
                        tolerance);
    return chosen_.error < tolerance ? 0 : chosen_.error;
  }

 private:
  // A unit that has no weight in this component asks nothing of the rule.
  Matrix probe(const SubjectRule& rule, const std::vector<Point>& probes) {
    Matrix values(component_.likelihood.subjects, std::ssize(probes));
    for (int p = 0; p < values.cols(); ++p) {
      const std::vector<double> own = at(probes[p], rule, 0);
      for (int unit = 0; unit < values.rows(); ++unit)
        values(unit, p) = weight(unit) == 0 ? 0 : own[unit];
    }
    return values;
  }

  // The kernels leave out the factors that do not depend on a unit's effects; they are put back.
  std::vector<double> at(const Point& point, const SubjectRule& rule, int thread) {
    const Blocks& blocks = density_.blocks();
    NestedDensity::Workspace& workspace = workspaces_[thread];
    std::vector<Pack> lanes(blocks.count());
    density_.evaluate_subjects(point, {.rule = &rule, .subject_values = lanes.data()}, workspace);

    std::vector<double> values = component_.likelihood.constant;
    for (size_t place = 0; place < blocks.subjects.size(); ++place) {
      if (blocks.subjects[place] < 0) continue;
      values[blocks.subjects[place]] += lanes[place / kLanes][static_cast<int>(place % kLanes)] +
                                        0.5 * workspace.natural.log_det_precision;
    }
    for (const GaussianSheet& sheet : component_.likelihood.gaussian) {
      const double log_scale = workspace.natural.coefficients[sheet.log_sigma] + kLogSqrtTwoPi;
      for (const int32_t unit : sheet.owner) values[unit] -= log_scale;
    }
    return values;
  }

  const UnitModel::Component& component_;
  const ParameterMap map_;
  NestedDensity density_;
  UnitRule chosen_;
  std::vector<NestedDensity::Workspace> workspaces_;
};

// Several draws at once, since each unit's are far from the next one's in memory.
void store_draws(const std::vector<std::vector<double>>& batch, size_t first, Draws& draws) {
  for (int unit = 0; unit < draws.variables(); ++unit) {
    for (size_t k = 0; k < batch.size(); ++k) draws.of(unit)[first + k] = batch[k][unit];
  }
}

class Evaluation {
 public:
  Evaluation(const Fit& fit, const UnitModel& model, int threads)
      : fit_(fit),
        points_(fit.draws().points),
        size_(points_.variables() + model.appended),
        units_(model.components.front().likelihood.subjects),
        threads_(threads) {
    if (model.reads_effects) effects_.emplace(fit, threads);
    for (const UnitModel::Component& part : model.components)
      integrals_.emplace_back(part, threads);
  }

  Pointwise run(size_t least_draws, const Progress& progress) {
    Pointwise result;
    result.integration_error = choose_rules();
    result.draw_cost = draw_cost();
    const auto affordable = static_cast<size_t>(kAffordableNanoseconds / result.draw_cost);
    result.draws = spread_draws(fit_, std::max(least_draws, affordable));
    const size_t count = result.draws.size();
    if (count * units_ > kMaxValues) {
      throw Error(Status::limit,
                  fmt::format("{} units at {} draws are past the limit of {} log likelihoods. Give "
                              "the model a `subject` key, or use part of the data.",
                              units_, count, kMaxValues));
    }
    result.log_likelihood = Draws(units_, 1, static_cast<int>(count));
    result.at_mean = values_at(fill(result, progress), 0);
    return result;
  }

 private:
  Point point_at(size_t draw, int thread) {
    Point point(size_);
    points_.get(draw, point);
    if (effects_) {
      const std::vector<double> effects = effects_->at(draw, thread);
      std::copy_n(effects.begin(), size_ - points_.variables(),
                  point.begin() + points_.variables());
    }
    return point;
  }

  double choose_rules() {
    std::vector<Point> probes;
    for (const size_t draw : spread_draws(fit_, kProbeDraws)) probes.push_back(point_at(draw, 0));
    Point centre = mean_point(fit_);
    centre.resize(size_);
    for (const Point& probe : probes) {
      for (size_t k = points_.variables(); k < size_; ++k) centre[k] += probe[k] / kProbeDraws;
    }
    double error = 0;
    for (UnitIntegrals& integrals : integrals_) error += integrals.choose_rule(centre, probes);
    return error;
  }

  double draw_cost() const {
    constexpr double kSmoothingCost = 60;  // per value
    double cost = kSmoothingCost * units_;
    for (const UnitIntegrals& integrals : integrals_) cost += integrals.cost();
    return cost;
  }

  std::vector<double> values_at(const Point& point, int thread) {
    std::vector<double> values = integrals_.front().at(point, thread);
    if (integrals_.size() == 1) return values;
    const std::vector<double> others = integrals_.back().at(point, thread);
    for (int unit = 0; unit < units_; ++unit) {
      const double a = values[unit] + std::log(integrals_.front().weight(unit));
      const double b = others[unit] + std::log(integrals_.back().weight(unit));
      values[unit] = log_add_exp(a, b);
    }
    return values;
  }

  // Returns the mean point. It is summed in fixed chunks, so that threads do not change it.
  Point fill(Pointwise& result, const Progress& progress) {
    constexpr size_t kChunks = 32, kBatch = 16;
    const size_t count = result.draws.size();
    std::vector<Point> sums(kChunks, Point(size_));
    parallel_for(kChunks, threads_, [&](int chunk, int thread) {
      const size_t end = (chunk + 1) * count / kChunks;
      for (size_t first = chunk * count / kChunks; first < end; first += kBatch) {
        if (thread == 0) progress.report("leaving out units", double(first) / double(count));
        std::vector<std::vector<double>> batch;
        for (size_t d = first; d < std::min(first + kBatch, end); ++d) {
          const Point point = point_at(result.draws[d], thread);
          batch.push_back(values_at(point, thread));
          for (size_t k = 0; k < size_; ++k) sums[chunk][k] += point[k];
        }
        store_draws(batch, first, result.log_likelihood);
      }
    });
    Point mean(size_);
    for (const Point& sum : sums) {
      for (size_t k = 0; k < size_; ++k) mean[k] += sum[k] / static_cast<double>(count);
    }
    return mean;
  }

  const Fit& fit_;
  const Draws& points_;
  const size_t size_;
  const int units_;
  const int threads_;
  std::optional<DrawnEffects> effects_;
  std::deque<UnitIntegrals> integrals_;
};

}  // namespace

Pointwise pointwise_log_likelihood(const Fit& fit, const UnitModel& model, size_t least_draws,
                                   int threads, const Progress& progress) {
  return Evaluation(fit, model, threads).run(least_draws, progress);
}

}  // namespace tenon
