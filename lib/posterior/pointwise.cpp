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

namespace tenon {
namespace {

using Point = std::vector<double>;

constexpr size_t kProbeDraws = 8;
constexpr double kAffordableNanoseconds = 2e8;
constexpr double kDearNanoseconds = 3e6;  // for one draw
constexpr double kProbeAllowance = 30;    // how much dearer a probe may be
constexpr size_t kMaxValues = 250'000'000;

// One component's integral over each unit's effects.
class UnitIntegrals {
 public:
  UnitIntegrals(const UnitModel::Component& component, int threads)
      : component_(component), map_(component.layout), density_(component.likelihood, map_, true) {
    for (int thread = 0; thread < threads; ++thread)
      workspaces_.push_back(density_.make_workspace(1));
  }

  double cost() const { return density_.cost(rule_.size()); }
  double weight(int unit) const {
    return component_.weights.empty() ? 1 : component_.weights[unit];
  }
  std::vector<double> at(const Point& point, int thread) {
    std::vector<double> values = at(point, rule_, thread);
    for (size_t unit = 0; unit < values.size(); ++unit) values[unit] += correction_[unit];
    return values;
  }

  // A rule's error in a unit is much the same at every draw. So a fine rule at a few probes
  // corrects a coarse one, and the coarsest whose error is steady enough serves. Returns the error
  // that is left, if that is not negligible.
  double choose_rule(const Point& centre, const std::vector<Point>& probes) {
    const double tolerance = 0.003 * std::sqrt(component_.likelihood.subjects);
    density_.fit_sites(centre, 0.01, workspaces_[0]);
    correction_.assign(component_.likelihood.subjects, 0.0);
    std::vector<int> levels = coarsest_levels(density_.blocks().active);
    rule_ = *subject_rule(density_.blocks().active, levels);
    if (levels.empty()) return 0;

    const double most_cost = std::max(kDearNanoseconds, 10 * cost());
    std::vector<Probed> ladder = {probe(rule_, probes)};
    double finest_error = HUGE_VAL;
    while (!(finest_error < tolerance)) {
      for (int& level : levels) ++level;
      std::optional<SubjectRule> finer = subject_rule(density_.blocks().active, levels);
      if (!finer || density_.cost(finer->size()) > kProbeAllowance * most_cost) break;
      ladder.push_back(probe(std::move(*finer), probes));
      finest_error = distance(ladder.end()[-2], ladder.back());
    }
    double unsteadiness = 0;
    for (const Probed& coarse : ladder) {
      if (density_.cost(coarse.rule.size()) > most_cost) break;
      adopt(coarse, ladder.back());
      unsteadiness = distance(coarse, ladder.back());
      if (unsteadiness < tolerance) break;
    }
    const double error = std::max(finest_error, unsteadiness);
    return error < tolerance ? 0 : error;
  }

 private:
  struct Probed {
    SubjectRule rule;
    std::vector<std::vector<double>> values{};  // per probe and unit
  };

  Probed probe(SubjectRule rule, const std::vector<Point>& probes) {
    Probed probed{std::move(rule)};
    for (const Point& point : probes) probed.values.push_back(at(point, probed.rule, 0));
    return probed;
  }

  void adopt(const Probed& coarse, const Probed& fine) {
    rule_ = coarse.rule;
    for (size_t unit = 0; unit < correction_.size(); ++unit) {
      double sum = 0;
      for (size_t p = 0; p < fine.values.size(); ++p)
        sum += fine.values[p][unit] - coarse.values[p][unit];
      correction_[unit] = sum / static_cast<double>(fine.values.size());
    }
  }

  // The root mean square, over the probes, of what the correction leaves in the total and its
  // terms.
  double distance(const Probed& coarse, const Probed& fine) const {
    double squares = 0;
    for (size_t p = 0; p < fine.values.size(); ++p) {
      double total = 0;
      for (int unit = 0; unit < std::ssize(correction_); ++unit) {
        if (weight(unit) == 0) continue;
        const double change = fine.values[p][unit] - coarse.values[p][unit] - correction_[unit];
        total += change;
        squares += change * change;
      }
      squares += total * total;
    }
    return std::sqrt(squares / static_cast<double>(fine.values.size()));
  }

  // The kernels leave out the factors that do not depend on a unit's effects; they are put back.
  std::vector<double> at(const Point& point, const SubjectRule& rule, int thread) {
    const Blocks& blocks = density_.blocks();
    NestedDensity::Workspace& workspace = workspaces_[thread];
    std::vector<Pack> lanes(blocks.count());
    std::vector<double> gradient(point.size());
    density_.evaluate(point, {.rule = &rule, .subject_values = lanes.data()}, gradient, workspace);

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
  SubjectRule rule_;
  std::vector<double> correction_;  // per unit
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
