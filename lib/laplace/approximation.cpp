#include "laplace/approximation.hpp"

#include <algorithm>
#include <cmath>

#include "model/model.hpp"

namespace tenon {
namespace {

// In standard deviations.
constexpr double kPeakTolerance = 0.05;
constexpr double kExactField = 0.01;

Error no_density() {
  return Error(Status::numerical,
               "the posterior density is zero or not finite at the starting values; check the "
               "data for extreme values, or give other values under [initial]");
}

class Search {
 public:
  Search(Approximation& fit, int threads, const Progress& progress)
      : fit_(fit),
        parameters_(fit.density.parameters()),
        threads_(threads),
        progress_(progress),
        evaluator_(fit, threads),
        point_(Vector::Map(parameters_.initial_point().data(), parameters_.size())),
        free_{point_.head(parameters_.free_count()), Matrix()} {
    evaluator_.field_tolerance = kExactField;
  }

  void run(double tolerance) {
    constexpr int kMaxRounds = 5;
    check_start();
    // A coarse rule's error can lure the search away, as toward a sigma of zero.
    constexpr double kUnchecked = 4;
    const bool has_rule = fit_.density.blocks().active > 0;
    climb_free(has_rule ? kUnchecked : INFINITY);
    for (int round = 1; round <= kMaxRounds && has_rule; ++round) {
      const Vector before = free_.x;
      refine_rule(tolerance);
      if (climb_free(round < kMaxRounds ? kUnchecked : INFINITY) && distance_from(before) < 1)
        break;
    }
    set_peak();
    if (parameters_.shared_count() > 0) complete_peak(tolerance);
    // Baskets may be integrated out of a chain, by the rule that was chosen for the present sites.
    if (tolerance > kRoughFit && !parameters_.basket_prior()) {
      fit_.density.fit_sites(span_of(point_), kSamplingSites, evaluator_.workspace);
    }
  }

 private:
  Nodes nodes() const { return {&fit_.subjects.rule}; }

  void report() { progress_.report("finding the mode", 1 - 1 / (1 + 0.05 * ++reports_)); }

  double log_density(const Vector& point) {
    Vector gradient(point.size());
    return fit_.density.evaluate(span_of(point), nodes(), span_of(gradient), evaluator_.workspace);
  }

  void fit_sites(const Vector& point) {
    fit_.density.fit_sites(span_of(point), fit_.map.field_size() > 0 ? kExactSites : kRoughSites,
                           evaluator_.workspace);
  }

  void check_start() {
    fit_sites(point_);
    if (!std::isfinite(log_density(point_))) throw no_density();
  }

  // Damped Newton steps in the shared effects, until the map is anchored near their mode.
  void settle_shared() {
    constexpr int kMaxSteps = 50;
    constexpr double kMaxMove = 2;  // of x, which follows the effects along a shear
    for (int step = 0; step < kMaxSteps; ++step) {
      report();
      const double distance =
          fit_.map.anchor(fit_.density, fit_.subjects.rule, point_, evaluator_.workspace);
      if (fit_.gaussian() || !(distance > 0.25)) return;
      const Vector direction = evaluator_.move_to(point_.head(parameters_.free_count())) - point_;
      const double start = log_density(point_);
      const double move = direction.head(parameters_.free_count()).lpNorm<Eigen::Infinity>();
      double length = kMaxMove / std::max(move, kMaxMove);
      while (length > 1e-6 && !(log_density(point_ + length * direction) > start)) length *= 0.5;
      if (length <= 1e-6) return;
      point_ += length * direction;
      fit_sites(point_);
    }
  }

  // Over x alone, with the shared effects at their conditional modes. Returns false if it
  // stopped because a coordinate had moved further than `leash`.
  bool climb_free(double leash = INFINITY) {
    constexpr int kMaxRounds = 30;
    constexpr int kInterpolatedRounds = 4;
    // The field's curvature is frozen, and far from its anchor could let sigma collapse.
    const double reach = fit_.map.field_size() > 0 ? 1 : leash;
    const Vector start = free_.x;
    const Objective objective{[&](const Vector& x, Vector& gradient) {
                                report();
                                evaluator_.position.setZero();
                                evaluator_.position.head(x.size()) = x;
                                double value = evaluator_.integrated();
                                Vector outer_gradient =
                                    evaluator_.gradient.head(fit_.map.outer_size());
                                value += evaluator_.add_correction(outer_gradient);
                                gradient = outer_gradient.head(x.size());
                                return value;
                              },
                              [&](const Vector& x) {
                                fit_sites(evaluator_.move_to(x));
                                return fit_.density.blocks().active > 0;
                              },
                              reach};
    for (int round = 0; round < kMaxRounds; ++round) {
      settle_shared();
      const Vector before = free_.x = point_.head(parameters_.free_count());
      objective.renew(before);
      const bool corrected =
          fit_.map.field_size() > 0 && (round > 0 || fit_.correction.centre.size() > 0);
      if (corrected) {
        set_peak();
        fit_.correction = fit_.correction.is_exact() || round > kInterpolatedRounds
                              ? exact_determinant(fit_, evaluator_)
                              : measure_determinant(fit_, false, evaluator_, progress_);
      }
      climb(objective, kPeakTolerance, free_);
      if (free_.covariance.rows() < free_.x.size()) throw no_density();
      point_ = evaluator_.move_to(free_.x);
      if ((free_.x - start).lpNorm<Eigen::Infinity>() > leash) return false;
      if (parameters_.shared_count() == 0) break;
      if ((free_.x - before).lpNorm<Eigen::Infinity>() > reach) continue;
      if ((corrected || fit_.map.field_size() == 0) && distance_from(before) < 1) break;
    }
    return true;
  }

  // Probes on either side of the mode, where the sites fit less well: first with the subjects'
  // effects more and less spread, then with every coordinate moved.
  void refine_rule(double tolerance) {
    const Eigen::Index free = free_.x.size();
    Vector wider = Vector::Zero(free);
    Vector mixed = Vector::Zero(free);
    if (free > 0) {
      const CovarianceRoot spread(free_.covariance);
      for (const int k : parameters_.subject_covariance().coordinates()) wider[k] = 1;
      for (Eigen::Index k = 0; k < free; ++k) mixed[k] = k % 2 == 0 ? 1 : -1;
      wider = spread.root * Vector(1.2 * wider.normalized());
      mixed = spread.root * mixed;
    }
    std::vector<Vector> probes(4, Vector::Zero(parameters_.size()));
    for (size_t p = 0; p < probes.size(); ++p) {
      probes[p].head(free) = free_.x + (p % 2 == 0 ? 1 : -1) * (p < 2 ? wider : mixed);
    }
    const RuleDensity density = [&](const Vector& position, const SubjectRule& rule,
                                    Vector& gradient) {
      report();
      evaluator_.position = position;
      const double value = evaluator_.at_position({&rule});
      gradient = evaluator_.gradient;
      return value;
    };
    fit_.subjects =
        choose_rule(fit_.density.blocks().active, fit_.subjects.levels, density, probes,
                    free_.covariance, tolerance, parameters_.basket_prior().has_value());
  }

  // In standard deviations.
  double distance_from(const Vector& x) const {
    if (free_.covariance.size() == 0) return 0;
    return (CovarianceRoot(free_.covariance).inverse * (free_.x - x)).norm();
  }

  // The small factors' z join x as standard normals.
  void set_peak() {
    const Eigen::Index free = free_.x.size();
    const Eigen::Index outer = fit_.map.outer_size();
    fit_.peak = {Vector::Zero(outer), Matrix::Identity(outer, outer), free_.converged, free_.steps};
    fit_.peak.x.head(free) = free_.x;
    if (free_.covariance.size() > 0)
      fit_.peak.covariance.topLeftCorner(free, free) = free_.covariance;
  }

  void complete_field() {
    constexpr double kMostBend = 0.1;  // beside the posterior's own curvature of one
    if (!fit_.correction.is_exact()) {
      fit_.correction = measure_determinant(fit_, true, evaluator_, progress_);
      if (!(fit_.correction.curvature.norm() < kMostBend)) {
        fit_.correction = exact_determinant(fit_, evaluator_);
        climb_free();
        set_peak();
      }
    }
    if (!fit_.gaussian()) measure_tilt(fit_, evaluator_, threads_, progress_);
  }

  void complete_peak(double tolerance) {
    if (fit_.map.field_size() > 0) {
      if (tolerance < kRoughFit) complete_field();
      return;
    }
    const Objective objective{[&](const Vector& outer, Vector& gradient) {
                                report();
                                return evaluator_.at_outer(outer, gradient);
                              },
                              nullptr};
    Vector gradient;
    objective.evaluate(fit_.peak.x, gradient);
    measure_curvature(objective, gradient, fit_.peak);
  }

  Approximation& fit_;
  const ParameterMap& parameters_;
  const int threads_;
  const Progress& progress_;
  Evaluator evaluator_;
  Vector point_;
  Peak free_;
  int reports_ = 0;
};

}  // namespace

Approximation::Approximation(std::shared_ptr<const Model> model, int threads)
    : model(std::move(model)),
      density(this->model->likelihood(), this->model->parameter_map(), false, threads),
      map(density),
      subjects{{}, coarsest_levels(density.blocks().active)} {
  subjects.rule = *subject_rule(density.blocks().active, subjects.levels);
}

double Approximation::cost(Care care) const {
  const int site_passes = 4 * (density.blocks().active + 2);
  const int nodes =
      care == Care::quick ? subjects.rule.size() : subjects.reference.size() + site_passes;
  const auto determinants = static_cast<double>(correction.exact_steps.count());
  return density.cost(nodes) * (map.field_size() > 0 ? 3 : 1) +
         determinants * density.cost(site_passes) * 3;
}

std::shared_ptr<const Approximation> approximate(std::shared_ptr<const Model> model,
                                                 double tolerance, int threads,
                                                 const Progress& progress) {
  auto fit = std::make_shared<Approximation>(std::move(model), threads);
  Search(*fit, threads, progress).run(tolerance);
  return fit;
}

}  // namespace tenon
