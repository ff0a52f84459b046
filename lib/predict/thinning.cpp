#include "predict/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenon {
namespace {

// In the curve's sds. A quantile of draws is rough in time, and about that far from a smooth one.
constexpr double kMomentTolerance = 0.002, kQuantileTolerance = 0.02;

// Replaces survival by its log cumulative hazard, unless that is infinite at some draw.
bool take_log_hazard(PerDraw& survival) {
  if (!std::ranges::all_of(survival, [](double s) { return s > 0 && s < 1; })) return false;
  take_logarithm(-1, survival);
  take_logarithm(1, survival);
  return true;
}

}  // namespace

void polynomial_weights(std::span<const double> points, double time, std::span<double> weights) {
  for (size_t j = 0; j < points.size(); ++j) {
    double above = 1, below = 1;
    for (size_t k = 0; k < points.size(); ++k) {
      above *= k == j ? 1 : time - points[k];
      below *= k == j ? 1 : points[j] - points[k];
    }
    weights[j] = above / below;
  }
}

int Thinning::find_weights(std::span<const double> axis) {
  constexpr double kMostWeight = 3;  // that of even times is 1.6
  const auto is_small = [](double weight) { return std::abs(weight) < kMostWeight; };
  weights_.resize(axis.size());
  int usable = 0;
  for (int gap = 0; gap < kGaps; ++gap) {
    Weights points;
    for (int k = 0; k < kPoints; ++k) points[k] = axis[point(gap, k)];
    bool steady = true;
    for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
      polynomial_weights(points, axis[place], weights_[place]);
      steady = steady && std::ranges::all_of(weights_[place], is_small);
    }
    usable += steady;
    const int middle = (anchor(gap) + anchor(gap + 1)) / 2, first = gap >= kGaps / 2;
    if (middle == anchor(gap)) continue;
    Weights& error = errors_[gap];
    polynomial_weights(std::span(points).subspan(first, kPoints - 1), axis[middle],
                       std::span(error).subspan(first));
    for (int k = 0; k < kPoints; ++k) error[k] -= steady ? weights_[middle][k] : kUndefined;
  }
  return usable;
}

std::optional<Thinning> Thinning::of(std::span<const double> times) {
  if (times.size() <= size_t{2} * kGaps || std::isnan(times.front())) return std::nullopt;
  Thinning made;
  for (int k = 0; k <= kGaps; ++k)
    made.anchors_[k] = k * (static_cast<int>(times.size()) - 1) / kGaps;
  if (made.find_weights(times) < kGaps) return std::nullopt;
  return made;
}

// The anchors are about even in a root of time, since most of the times are late.
std::optional<Thinning> Thinning::of_survival(double landmark, std::span<const double> times) {
  constexpr double kRoot = 5;
  const int count = static_cast<int>(times.size());
  const int first = static_cast<int>(std::ranges::upper_bound(times, landmark) - times.begin());
  if (count - first <= 2 * kGaps) return std::nullopt;
  std::vector<double> axis(count, -HUGE_VAL);
  for (int place = first; place < count; ++place) axis[place] = std::log(times[place] - landmark);
  Thinning made;
  made.of_survival_ = true;
  made.anchors_.front() = first;
  made.anchors_.back() = count - 1;
  const double start = std::exp((axis[first] - axis.back()) / kRoot);
  for (int k = 1; k < kGaps; ++k) {
    const double aim = axis.back() + kRoot * std::log(std::lerp(start, 1, 1.0 * k / kGaps));
    const int place = static_cast<int>(std::ranges::lower_bound(axis, aim) - axis.begin());
    made.anchors_[k] = std::clamp(place, made.anchors_[k - 1] + 1, count - 1 - (kGaps - k));
  }
  made.find_weights(axis);
  return made;
}

bool Thinning::skips(int place) const {
  return place > anchors_.front() && !std::ranges::binary_search(anchors_, place);
}

int Thinning::first_point(int gap) {
  return std::clamp(gap + 1 - kPoints / 2, 0, kGaps + 1 - kPoints);
}

// A cubic spline's knots leave errors of about a part in 2000.
bool Thinning::follows(const std::vector<double>& column) const {
  constexpr double kShareOfRange = 0.002;
  if (column.empty()) return true;
  const auto [least, most] = std::ranges::minmax(column);
  for (int gap = 0; gap < kGaps && least < most; ++gap) {
    Weights known;
    for (int k = 0; k < kPoints; ++k) known[k] = column[point(gap, k)];
    for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
      const double error =
          std::inner_product(known.begin(), known.end(), weights_[place].begin(), -column[place]);
      if (std::abs(error) > kShareOfRange * (most - least)) return false;
    }
  }
  return true;
}

bool Thinning::follows(const Design& design) const {
  const auto plain = [&](const Design::Column& column) { return follows(column.values); };
  const auto steady = [&](const Design::Lookup& lookup) {
    return std::ranges::count(lookup.index, lookup.index.front()) == std::ssize(lookup.index) &&
           follows(lookup.values);
  };
  using std::ranges::all_of;
  return follows(design.offset) && all_of(design.fixed, plain) && all_of(design.subject, plain) &&
         all_of(design.lookup, steady) && all_of(design.cluster, steady);
}

// Survival stands as its cumulative hazard, whose sd is about survival's over its mean.
double Thinning::read(std::span<const double> row, size_t column) const {
  return !of_survival_ ? row[column] : column == 1 ? row[1] / row[0] : -std::log(row[column]);
}

void Thinning::write(double value, std::span<double> row, size_t column) const {
  row[column] = !of_survival_ ? value : column == 1 ? value * row[0] : std::exp(-value);
}

// What is positive is interpolated in logarithms.
bool Thinning::fill_column(int gap, size_t column, double tolerance, CurveValues& values) const {
  Weights known;
  for (int k = 0; k < kPoints; ++k) known[k] = read(values.row(point(gap, k)), column);
  const double start = known[gap - first_point(gap)], end = known[gap + 1 - first_point(gap)];
  const bool positive = std::ranges::min(known) > 0;
  for (double& value : known) value = positive ? std::log(value / start) : value - start;
  const auto sum = [&](const Weights& weights) {
    return std::inner_product(known.begin(), known.end(), weights.begin(), 0.0);
  };
  const double sd = (read(values.row(anchor(gap)), 1) + read(values.row(anchor(gap + 1)), 1)) / 2;
  if (!(std::abs(sum(errors_[gap])) * (positive ? (start + end) / 2 : 1) <= tolerance * sd))
    return false;
  for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
    const double change = sum(weights_[place]);
    write(positive ? start * std::exp(change) : start + change, values.row(place), column);
  }
  return true;
}

// No result goes beyond all of the anchors', which keeps it among the values that are possible.
bool Thinning::fill(int gap, CurveValues& values) const {
  if (anchor(gap) + 1 == anchor(gap + 1)) return true;
  const size_t columns = values.row(0).size();
  for (size_t column = 0; column < columns; ++column) {
    if (!fill_column(gap, column, column < 2 ? kMomentTolerance : kQuantileTolerance, values))
      return false;
  }
  double least = HUGE_VAL, most = -HUGE_VAL;
  const auto widens = [&](int place) {
    const double width = most - least;
    for (size_t column = 0; column < columns; column += column == 0 ? 2 : 1) {
      least = std::min(least, values.row(place)[column]);
      most = std::max(most, values.row(place)[column]);
    }
    return most - least > width;
  };
  for (int k = 0; k <= kGaps; ++k) widens(anchor(k));
  for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
    if (widens(place)) return false;
  }
  return true;
}

bool Thinning::fill(int gap, std::span<PerDraw> values) const {
  if (anchor(gap) + 1 == anchor(gap + 1)) return true;
  std::array<PerDraw, kPoints> points;
  std::array<const Pack*, kPoints> known{};
  for (int k = 0; k < kPoints; ++k) {
    points[k] = values[point(gap, k)];
    if (of_survival_ && !take_log_hazard(points[k])) return false;
    known[k] = points[k].packs();
  }
  const auto sum = [&](const Weights& weights) {
    std::array<WeightedInput, kPoints> terms{};
    for (int k = 0; k < kPoints; ++k) terms[k] = {k, weights[k]};
    return combine(0, terms, known.data(), values.front().size());
  };
  const PerDraw error = sum(errors_[gap]);
  const int own = gap - first_point(gap);
  const double sd = (spread_of(points[own]).sd + spread_of(points[own + 1]).sd) / 2;
  if (!(std::sqrt(mean_product(error, error)) <= kMomentTolerance * sd)) return false;
  for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
    values[place] = sum(weights_[place]);
    if (!of_survival_) continue;
    exponentiate(1, values[place]);
    exponentiate(-1, values[place]);
  }
  return true;
}

}  // namespace tenon
