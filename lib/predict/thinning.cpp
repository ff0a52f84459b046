#include "predict/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenon {
namespace {

// In the curve's sds. A quantile of draws is rough in time, and about that far from a smooth one.
constexpr double kMomentTolerance = 0.002, kQuantileTolerance = 0.02;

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

std::optional<Thinning> Thinning::of(std::span<const double> times) {
  constexpr double kMostWeight = 3;  // that of even times is 1.6
  if (times.size() <= size_t{2} * kGaps || std::isnan(times.front())) return std::nullopt;
  Thinning made;
  made.weights_.resize(times.size());
  for (int gap = 0; gap < kGaps; ++gap) {
    Weights points;
    for (int k = 0; k < kPoints; ++k) points[k] = times[made.point(gap, k)];
    for (int place = made.anchor(gap) + 1; place < made.anchor(gap + 1); ++place) {
      polynomial_weights(points, times[place], made.weights_[place]);
      const auto is_small = [](double weight) { return std::abs(weight) < kMostWeight; };
      if (!std::ranges::all_of(made.weights_[place], is_small)) return std::nullopt;
    }
    const int middle = (made.anchor(gap) + made.anchor(gap + 1)) / 2, first = gap >= kGaps / 2;
    Weights& error = made.errors_[gap];
    polynomial_weights(std::span(points).subspan(first, kPoints - 1), times[middle],
                       std::span(error).subspan(first));
    for (int k = 0; k < kPoints; ++k) error[k] -= made.weights_[middle][k];
  }
  return made;
}

int Thinning::point(int gap, int k) const {
  return anchor(std::clamp(gap + 1 - kPoints / 2, 0, kGaps + 1 - kPoints) + k);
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

// What is positive is interpolated in logarithms.
bool Thinning::fill_column(int gap, size_t column, double tolerance, CurveValues& values) const {
  Weights known;
  for (int k = 0; k < kPoints; ++k) known[k] = values.row(point(gap, k))[column];
  const double start = values.row(anchor(gap))[column], end = values.row(anchor(gap + 1))[column];
  const bool positive = std::ranges::min(known) > 0;
  for (double& value : known) value = positive ? std::log(value / start) : value - start;
  const auto sum = [&](const Weights& weights) {
    return std::inner_product(known.begin(), known.end(), weights.begin(), 0.0);
  };
  const double sd = (values.row(anchor(gap))[1] + values.row(anchor(gap + 1))[1]) / 2;
  if (!(std::abs(sum(errors_[gap])) * (positive ? (start + end) / 2 : 1) <= tolerance * sd))
    return false;
  for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place) {
    const double change = sum(weights_[place]);
    values.row(place)[column] = positive ? start * std::exp(change) : start + change;
  }
  return true;
}

// No result goes beyond all of the anchors', which keeps it among the values that are possible.
bool Thinning::fill(int gap, CurveValues& values) const {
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
  std::array<const Pack*, kPoints> known{};
  for (int k = 0; k < kPoints; ++k) known[k] = values[point(gap, k)].packs();
  const auto sum = [&](const Weights& weights) {
    std::array<WeightedInput, kPoints> terms{};
    for (int k = 0; k < kPoints; ++k) terms[k] = {k, weights[k]};
    return combine(0, terms, known.data(), values.front().size());
  };
  const PerDraw error = sum(errors_[gap]);
  const double sd = (spread_of(values[anchor(gap)]).sd + spread_of(values[anchor(gap + 1)]).sd) / 2;
  if (!(std::sqrt(mean_product(error, error)) <= kMomentTolerance * sd)) return false;
  for (int place = anchor(gap) + 1; place < anchor(gap + 1); ++place)
    values[place] = sum(weights_[place]);
  return true;
}

}  // namespace tenon
