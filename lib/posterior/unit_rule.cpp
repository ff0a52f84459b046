#include "posterior/unit_rule.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace tenon {
namespace {

using Levels = std::vector<int>;

constexpr double kDearDraw = 1.5e6;     // nanoseconds
constexpr double kWorkAllowance = 3;    // times the coarsest rule's cost, even if that is dear
constexpr double kProbeAllowance = 30;  // times the dearest working rule's
constexpr int kTrustedLevel = 2;  // two nodes and three miss the same term of a skewed integrand

// The root mean square, over the probes, of a change in the total and in its terms.
double size_of(const Matrix& change) {
  return std::sqrt((change.squaredNorm() + change.colwise().sum().squaredNorm()) /
                   static_cast<double>(change.cols()));
}

// What the mean over the probes leaves of a change, in a mean over many draws.
double unsteadiness_of(const Matrix& change) {
  return size_of(change.colwise() - change.rowwise().mean()) /
         std::sqrt(static_cast<double>(change.cols()));
}

class AxisLadders {
 public:
  AxisLadders(const UnitIntegrand& integrand, double tolerance)
      : integrand_(integrand),
        coarsest_(coarsest_levels(integrand.dimension)),
        work_cost_(std::max(kDearDraw, kWorkAllowance * integrand.cost(rule(coarsest_).size()))) {
    const Matrix& base = at_probes(coarsest_);
    for (size_t axis = 0; axis < coarsest_.size(); ++axis)
      climb(axis, base, tolerance / std::sqrt(static_cast<double>(coarsest_.size())));
  }

  SubjectRule rule(const Levels& levels) const {
    return *subject_rule(integrand_.dimension, levels);
  }
  // The chosen rules are often rungs.
  const Matrix& at_probes(const Levels& levels) {
    const auto [found, is_new] = evaluated_.try_emplace(levels);
    if (is_new) found->second = integrand_.at_probes(rule(levels));
    return found->second;
  }
  // That of the finest rungs.
  double error() const { return std::sqrt(squared_error_); }

  // What the finest rung of every axis adds to these levels.
  Matrix remainder(const Levels& levels) const {
    Matrix sum = remainder(0, levels);
    for (size_t axis = 1; axis < levels.size(); ++axis) sum += remainder(axis, levels);
    return sum;
  }

  // Refines the worst axis until `measure` of the remainder is within the tolerance, or the cost
  // would pass so many times that of the dearest working rule.
  Levels refine(double (*measure)(const Matrix&), double tolerance, double allowance) const {
    Levels levels = coarsest_;
    while (measure(remainder(levels)) > tolerance) {
      std::vector<double> errors;
      for (size_t axis = 0; axis < levels.size(); ++axis)
        errors.push_back(measure(remainder(axis, levels)));
      Levels finer = levels;
      ++finer[std::ranges::max_element(errors) - errors.begin()];
      if (!is_affordable(finer, allowance)) break;
      levels = finer;
    }
    return levels;
  }

 private:
  bool is_affordable(const Levels& levels, double allowance) const {
    const std::optional<SubjectRule> found = subject_rule(integrand_.dimension, levels);
    return found && integrand_.cost(found->size()) <= allowance * work_cost_;
  }

  Matrix remainder(size_t axis, const Levels& levels) const {
    return rungs_[axis].back() - rungs_[axis][levels[axis] - coarsest_[axis]];
  }

  void climb(size_t axis, const Matrix& base, double tolerance) {
    std::vector<Matrix>& rungs = rungs_.emplace_back(1, base);
    Levels levels = coarsest_;
    double change = HUGE_VAL;
    while (levels[axis] < kTrustedLevel || !(change < tolerance)) {
      ++levels[axis];
      if (!is_affordable(levels, kProbeAllowance)) break;
      rungs.push_back(at_probes(levels));
      change = size_of(rungs.back() - rungs.end()[-2]);
    }
    squared_error_ += change * change;
  }

  const UnitIntegrand& integrand_;
  const Levels coarsest_;
  const double work_cost_;
  std::vector<std::vector<Matrix>> rungs_;  // per axis, with the other axes at their coarsest
  std::map<Levels, Matrix> evaluated_;
  double squared_error_ = 0;
};

}  // namespace

UnitRule choose_unit_rule(const UnitIntegrand& integrand, double tolerance) {
  AxisLadders ladders(integrand, tolerance);
  // All the axes at once, as far as that is affordable, for the terms that no one axis shows.
  const Levels fine = ladders.refine(size_of, tolerance, kProbeAllowance / 3);
  const Matrix reference = ladders.at_probes(fine) + ladders.remainder(fine);

  const Levels working = ladders.refine(unsteadiness_of, tolerance / 3, 1);
  const Matrix change = reference - ladders.at_probes(working);
  return {ladders.rule(working), reference.rowwise().mean(), change.rowwise().mean(),
          std::hypot(ladders.error(), unsteadiness_of(change))};
}

}  // namespace tenon
