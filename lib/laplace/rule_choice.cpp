#include "laplace/rule_choice.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tenon {
namespace {

using Levels = std::vector<int>;

// Rules, and their results at the probes, each computed when it is first needed.
class Ladder {
 public:
  struct Result {
    double value;
    Vector gradient;
  };

  Ladder(int dimension, const RuleDensity& density, const std::vector<Vector>& probes,
         const Matrix& covariance)
      : dimension_(dimension), density_(density), probes_(probes), covariance_(covariance) {}

  const std::optional<SubjectRule>& rule(const Levels& level) {
    if (!rules_.contains(level)) rules_[level] = subject_rule(dimension_, level);
    return rules_[level];
  }

  // What the finer level adds to the coarser at one probe.
  Result gain(const Levels& coarse, const Levels& fine, size_t probe) {
    const Result& low = result(coarse, probe);
    const Result& high = result(fine, probe);
    return {high.value - low.value, high.gradient - low.gradient};
  }

  // How far a change of gradient moves the posterior, in standard deviations.
  double shift(const Vector& change) const {
    const Vector leading = change.head(covariance_.rows());
    return std::sqrt(leading.dot(covariance_ * leading));
  }

  // The line through what the reference adds to a coarser rule, and how far that strays from it.
  ChosenRule corrected(SubjectRule coarse, const Levels& reference) {
    const auto count = static_cast<double>(probes_.size());
    ChosenRule chosen{std::move(coarse), {}, 0, Vector::Zero(probes_[0].size())};
    std::vector<Result> gains(probes_.size());
    for (size_t p = 0; p < probes_.size(); ++p) {
      const Result& fine = result(reference, p);
      gains[p].value = fine.value - density_(probes_[p], chosen.rule, gains[p].gradient);
      gains[p].gradient = fine.gradient - gains[p].gradient;
      chosen.tilt += gains[p].gradient / count;
    }
    double squares = 0;
    for (size_t p = 0; p < probes_.size(); ++p) {
      chosen.constant += (gains[p].value - chosen.tilt.dot(probes_[p])) / count;
      squares += std::pow(shift(gains[p].gradient - chosen.tilt), 2) / count;
    }
    // A curvature that changes the gradient by this much changes a standard deviation by half of it
    // at most, and by less where it is spread over several directions.
    chosen.error = 0.4 * std::sqrt(squares);
    return chosen;
  }

 private:
  const Result& result(const Levels& level, size_t probe) {
    const auto [place, is_new] = results_.try_emplace({level, probe});
    Result& result = place->second;
    if (is_new) result.value = density_(probes_[probe], *rule(level), result.gradient);
    return result;
  }

  int dimension_;
  const RuleDensity& density_;
  const std::vector<Vector>& probes_;
  const Matrix& covariance_;
  std::map<Levels, std::optional<SubjectRule>> rules_;
  std::map<std::pair<Levels, size_t>, Result> results_;
};

// The next rule along an axis with at least `growth` times the nodes, or else the finest.
Levels refined(Ladder& ladder, Levels levels, int axis, double growth) {
  const double wanted = growth * ladder.rule(levels)->size();
  do {
    ++levels[axis];
    if (!ladder.rule(levels)) {
      --levels[axis];
      break;
    }
  } while (ladder.rule(levels)->size() < wanted);
  return levels;
}

// The smallest of the path's rules, or of the stars between them, whose error is straight.
ChosenRule cheapest(Ladder& ladder, const std::vector<Levels>& path, int dimension,
                    double tolerance) {
  constexpr int kMostStars = 8;
  int stars = 1;
  for (size_t step = 0;; ++step) {
    const SubjectRule& rule = *ladder.rule(path[step]);
    ChosenRule chosen{rule};
    bool straight = false;
    for (; !straight && dimension > 1 && stars <= kMostStars && 3 * dimension * stars < rule.size();
         stars *= 2) {
      chosen = ladder.corrected(star_rule(dimension, stars), path.back());
      straight = chosen.error < tolerance;
    }
    if (!straight) {
      chosen = step + 1 < path.size() ? ladder.corrected(rule, path.back()) : ChosenRule{rule};
    }
    chosen.levels = path[step];
    if (chosen.error < tolerance) return chosen;
  }
}

}  // namespace

ChosenRule choose_rule(int dimension, const Levels& least, const RuleDensity& density,
                       const std::vector<Vector>& probes, const Matrix& covariance,
                       double tolerance, bool baskets) {
  constexpr int kSmallRule = 128;
  constexpr double kBasketTolerance = 0.005;  // in the logarithm of the integrals
  Ladder ladder(dimension, density, probes, covariance);
  std::vector<Levels> path{least};
  // Each axis's error is what twice its nodes would change. It hardly depends on the other axes.
  Vector errors = Vector::Zero(static_cast<Eigen::Index>(least.size()));
  Vector remainders = errors;
  const auto measure = [&](int axis) {
    const Levels finer = refined(ladder, path.back(), axis, 2);
    remainders[axis] = 0;
    if (finer == path.back()) return;
    const Ladder::Result gain = ladder.gain(path.back(), finer, 0);
    const double shift = ladder.shift(gain.gradient) +
                         (baskets ? std::abs(gain.value) * tolerance / kBasketTolerance : 0);
    if (std::isfinite(gain.value)) remainders[axis] = gain.value;
    errors[axis] = std::isnan(shift) ? INFINITY : shift;
  };
  for (int axis = 0; axis < errors.size(); ++axis) measure(axis);
  for (int axis = 0; errors.norm() > tolerance;) {
    errors.maxCoeff(&axis);
    const Levels finer = refined(ladder, path.back(), axis, errors[axis] > 10 * tolerance ? 2 : 1);
    if (finer == path.back()) break;
    path.push_back(finer);
    measure(axis);
  }

  ChosenRule chosen = cheapest(ladder, path, dimension, tolerance);
  chosen.error = std::hypot(chosen.error, errors.norm());
  Levels spare = path.back();
  for (int& level : spare) level = std::max(level, 1);
  const bool can_spare = ladder.rule(spare) && ladder.rule(spare)->size() <= kSmallRule;
  chosen.reference = *ladder.rule(can_spare ? spare : path.back());
  chosen.remainder = remainders.sum();
  return chosen;
}

}  // namespace tenon
