#include "posterior/pointwise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "numeric/log_sum.hpp"
#include "numeric/matrix_product.hpp"
#include "numeric/parallel.hpp"
#include "posterior/psis.hpp"
#include "posterior/weighted_effects.hpp"

namespace tenon {
namespace {

constexpr size_t kProbeDraws = 8;
constexpr size_t kLeastWeighted = 1024;  // draws
constexpr size_t kMaxPointValues = 125'000'000;
constexpr Eigen::Index kGroupValues = 1 << 19;
constexpr Eigen::Index kLeastGroup = 256;  // units, which share the work of moving to a point

void sum_components(std::deque<UnitIntegrals>& integrals, std::span<const double> point, int thread,
                    std::span<double> values) {
  integrals.front().at(point, thread, values);
  if (integrals.size() == 1) return;
  std::vector<double> others(values.size());
  integrals.back().at(point, thread, others);
  std::ranges::transform(values, others, values.begin(), log_add_exp);
}

// Several points at once, since each unit's values are far from the next one's in memory.
void fill_values(std::deque<UnitIntegrals>& integrals, const Matrix& points, int threads,
                 const std::function<void(double)>& report, Matrix& values) {
  constexpr int kBatch = 16;
  const int count = static_cast<int>(points.cols());
  parallel_for((count + kBatch - 1) / kBatch, threads, [&](int task, int thread) {
    const int first = task * kBatch;
    if (thread == 0) report(double(first) / count);
    Matrix batch(values.cols(), std::min(kBatch, count - first));
    for (int k = 0; k < batch.cols(); ++k)
      sum_components(integrals, column_of(points, first + k), thread, column_of(batch, k));
    values.middleRows(first, batch.cols()) = batch.transpose();
  });
}

}  // namespace

Pointwise::Pointwise(const Fit& fit, const UnitModel& model, int threads)
    : fit_(fit), model_(model), threads_(threads) {
  if (model.reads_effects) effects_.emplace(fit, threads, DrawnEffects::Tails::vital);
  probes_ = points(kProbeDraws, {});
  centre_ = probes_.rowwise().mean();
  std::ranges::copy(mean_point(fit), centre_.begin());
  for (const UnitModel::Component& component : model.components)
    integrals_.emplace_back(component, centre_, probes_, threads);
}

double Pointwise::integration_error() const {
  double error = 0;
  for (const UnitIntegrals& integrals : integrals_) error += integrals.error();
  return error;
}

double Pointwise::cost() const {
  double cost = 0;
  for (const UnitIntegrals& integrals : integrals_) cost += integrals.cost();
  return cost;
}

Matrix Pointwise::points_without_effects(std::span<const size_t> draws) const {
  const Draws& shared = fit_.draws().points;
  const int size = shared.variables() + model_.appended;
  if (size * draws.size() > kMaxPointValues) {
    throw Error(
        Status::limit,
        fmt::format("{} parameters and effects at {} draws are past the criteria's limit "
                    "of {} values. Give the model a `subject` key, or use part of the data.",
                    size, draws.size(), kMaxPointValues));
  }
  Matrix points = Matrix::Zero(size, std::ssize(draws));
  for (int d = 0; d < points.cols(); ++d) shared.get(draws[d], column_of(points, d));
  return points;
}

Matrix Pointwise::points(size_t count, const Progress& progress) const {
  const std::vector<size_t> draws = spread_draws(fit_, count);
  Matrix points = points_without_effects(draws);
  if (!effects_) return points;
  effects_->visit(draws, [&](int d, std::span<const double> effects, int thread) {
    if (thread == 0) progress.report("drawing effects", double(d) / double(draws.size()));
    std::copy_n(effects.begin(), model_.appended, points.col(d).end() - model_.appended);
  });
  return points;
}

// They lessen only the error that comes from the effects, so few of those need more draws.
std::optional<UnitPoints> Pointwise::weighted_points(const Progress& progress) const {
  constexpr int kFewest = 1000;          // draws that describe a tail well enough
  constexpr int kDrawsPerParameter = 8;  // for the weights' dependence on them to be measured
  const NestedDensity* density = effects_ ? effects_->density() : nullptr;
  const int shared = dimension() - model_.appended;
  const size_t parts = 3 * kWeightedLike / kLeastWeighted * shared / std::max(1, dimension());
  const std::vector<size_t> draws =
      spread_draws(fit_, std::min(std::bit_ceil(parts + 1) * kLeastWeighted, kWeightedLike));
  if (density == nullptr || model_.subject_of_unit.empty() ||
      std::max(kFewest, kDrawsPerParameter * shared) > std::ssize(draws)) {
    return std::nullopt;
  }
  Matrix columns = points_without_effects(draws);
  Matrix weights = draw_weighted_effects(*density, columns, threads_, progress);
  if (weights.size() == 0) return std::nullopt;
  UnitPoints points(std::move(columns));
  const int effects = density->blocks().effects;
  points.mean.tail(model_.appended).setZero();
  for (int d = 0; d < weights.rows(); ++d) {
    for (int subject = 0, k = shared; k < dimension(); ++subject) {
      const double weight = weights(d, subject) / double(weights.rows());
      for (const int end = k + effects; k < end; ++k)
        points.mean[k] += weight * points.columns(k, d);
    }
  }
  points.weights = std::move(weights);
  return points;
}

void Pointwise::evaluate(const UnitPoints& given, std::span<const int32_t> units,
                         const Progress& progress,
                         const std::function<bool(const UnitValues&)>& visitor) {
  const Matrix& points = given.columns;
  const size_t most = std::max({kLeastGroup, kGroupValues / points.cols(), points.rows() / 2});
  const size_t groups = std::max<size_t>(1, units.size() / most);
  const size_t size = (units.size() + groups - 1) / groups;
  UnitValues values;
  for (size_t first = 0; first < units.size(); first += size) {
    values.units = units.subspan(first, std::min(size, units.size() - first));
    const bool is_whole = std::ssize(values.units) == this->units();
    std::deque<UnitModel::Component> components;
    std::deque<UnitIntegrals> own;
    for (size_t c = 0; !is_whole && c < integrals_.size(); ++c) {
      components.push_back(model_.components[c].of(values.units));
      own.emplace_back(components.back(), integrals_[c], values.units);
    }
    std::deque<UnitIntegrals>& integrals = is_whole ? integrals_ : own;
    const auto report = [&](double share) {
      const double done = double(first) + share * double(values.units.size());
      progress.report("leaving out units", done / double(units.size()));
    };
    values.at_points.resize(points.cols(), std::ssize(values.units));
    fill_values(integrals, points, threads_, report, values.at_points);
    values.at_mean.resize(std::ssize(values.units));
    sum_components(integrals, span_of(given.mean), 0, span_of(values.at_mean));
    if (!visitor(values)) return;
  }
}

}  // namespace tenon
