#include "laplace/approximation.hpp"

#include <cmath>
#include <set>

#include "model/model.hpp"

namespace tenon {
namespace {

// In standard deviations. A field's determinant reads the sites, so it needs them exact.
constexpr double kExactSites = 1e-4;
constexpr double kPeakTolerance = 0.05;

class Search {
 public:
  Search(Approximation& fit, int threads, const Progress& progress)
      : fit_(fit),
        parameters_(fit.density.parameters()),
        progress_(progress),
        evaluator_(fit, threads),
        point_(Vector::Map(parameters_.initial_point().data(), parameters_.size())),
        free_{point_.head(parameters_.free_count()), Matrix()} {}

  void run(double tolerance) {
    constexpr int kMaxRounds = 5;
    check_start();
    climb_free();
    for (int round = 0; round < kMaxRounds && fit_.density.blocks().active > 0; ++round) {
      const Vector before = free_.x;
      refine_rule(tolerance);
      climb_free();
      if (distance_from(before) < 1) break;
    }
    fit_.peak = free_;
    if (parameters_.shared_count() > 0) climb_outer();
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

  // The point at the start of a position whose other entries are zero.
  const Vector& point_at(const Vector& start) {
    evaluator_.position.setZero();
    evaluator_.position.head(start.size()) = start;
    fit_.map.forward(evaluator_.position, evaluator_.point, evaluator_.map_workspace);
    return evaluator_.point;
  }

  void check_start() {
    fit_sites(point_);
    if (std::isfinite(log_density(point_))) return;
    throw Error(Status::numerical,
                "the posterior density is zero or not finite at the starting values; check the "
                "data for extreme values, or give other values under [initial]");
  }

  // Damped Newton steps in the shared effects, until the map is anchored near their mode.
  void settle_shared() {
    constexpr int kMaxSteps = 50;
    const bool gaussian = fit_.density.blocks().steps.empty();
    for (int step = 0; step < kMaxSteps; ++step) {
      report();
      const double distance =
          fit_.map.anchor(fit_.density, fit_.subjects.rule, point_, evaluator_.workspace);
      if (gaussian || !(distance > 0.25)) return;
      const Vector direction = point_at(point_.head(parameters_.free_count())) - point_;
      const double start = log_density(point_);
      double length = 1;
      while (length > 1e-6 && !(log_density(point_ + length * direction) > start)) length *= 0.5;
      if (length <= 1e-6) return;
      point_ += length * direction;
      fit_sites(point_);
    }
  }

  // Over x alone, with the shared effects at their conditional modes.
  void climb_free() {
    constexpr int kMaxRounds = 30;
    const Objective objective{[&](const Vector& x, Vector& gradient) {
                                report();
                                evaluator_.position.setZero();
                                evaluator_.position.head(x.size()) = x;
                                const double value = evaluator_.integrated();
                                gradient = evaluator_.gradient.head(x.size());
                                return value;
                              },
                              [&](const Vector& x) {
                                fit_sites(point_at(x));
                                return fit_.density.blocks().active > 0;
                              }};
    for (int round = 0; round < kMaxRounds; ++round) {
      settle_shared();
      const Vector before = free_.x = point_.head(parameters_.free_count());
      objective.renew(before);
      climb(objective, kPeakTolerance, free_);
      point_ = point_at(free_.x);
      if (parameters_.shared_count() == 0 || distance_from(before) < 1) return;
    }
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
    fit_.subjects = choose_rule(fit_.density.blocks().active, fit_.subjects.levels, density, probes,
                                free_.covariance, tolerance);
  }

  // In standard deviations.
  double distance_from(const Vector& x) const {
    if (free_.covariance.size() == 0) return 0;
    return (CovarianceRoot(free_.covariance).inverse * (free_.x - x)).norm();
  }

  // Adds the small factors' z to the peak, and the field's determinant to the density.
  void climb_outer() {
    const Objective objective{[&](const Vector& outer, Vector& gradient) {
                                report();
                                return evaluator_.at_outer(outer, gradient);
                              },
                              [](const Vector&) { return false; }};
    const Eigen::Index free = free_.x.size();
    Peak& peak = fit_.peak;
    peak.x = Vector::Zero(fit_.map.outer_size());
    peak.x.head(free) = free_.x;
    peak.covariance = Matrix::Identity(peak.x.size(), peak.x.size());
    if (free_.covariance.size() > 0) peak.covariance.topLeftCorner(free, free) = free_.covariance;
    if (fit_.map.field_size() == 0) {
      Vector gradient;
      objective.evaluate(peak.x, gradient);
      measure_curvature(objective, gradient, peak);
      return;
    }
    constexpr int kMaxRounds = 8;
    for (int round = 0; round < kMaxRounds; ++round) {
      // The first pass finds the slopes, to come near; the next has curvatures too.
      measure_correction(round > 0);
      Vector gradient;
      objective.evaluate(peak.x, gradient);
      const Vector step = peak.covariance * gradient;
      const double distance = std::sqrt(step.dot(gradient));
      if (!std::isfinite(distance)) return;
      peak.x += step * std::min(1.0, 5 / distance);
      if (round > 0 && distance < 1.5) return;
    }
  }

  // The outer coordinates that the field's curvature depends on.
  std::vector<int> curvature_coordinates() {
    const Blocks& blocks = fit_.density.blocks();
    std::set<int> found;
    std::vector<const Covariance*> covariances = fit_.map.field_covariances();
    covariances.push_back(&parameters_.subject_covariance());
    for (const Covariance* covariance : covariances) {
      found.insert(covariance->coordinates().begin(), covariance->coordinates().end());
    }
    const auto noise_at = [&](const Vector& outer) {
      fit_.density.move_to(span_of(point_at(outer)), evaluator_.workspace);
      return evaluator_.workspace.noise_precision;
    };
    const Vector& centre = fit_.peak.x;
    for (int k = 0; k < centre.size(); ++k) {
      const bool moves_noise =
          k < parameters_.free_count() &&
          noise_at(centre + Vector::Unit(centre.size(), k)) != noise_at(centre);
      if (moves_noise || !blocks.steps.empty()) found.insert(k);
    }
    return {found.begin(), found.end()};
  }

  double correction_at(const Vector& outer) {
    report();
    if (fit_.density.blocks().steps.empty()) {
      point_at(outer);
    } else {
      Vector gradient;
      evaluator_.field_tolerance = 0.01;
      evaluator_.at_outer(outer, gradient);
    }
    fit_sites(evaluator_.point);
    fit_.map.field().update(fit_.density, span_of(evaluator_.point), evaluator_.workspace);
    return -0.5 * fit_.map.field().factor().log_determinant() -
           evaluator_.map_workspace.field_log_jacobian;
  }

  void measure_correction(bool with_curvature) {
    const Vector& centre = fit_.peak.x;
    const std::vector<int> coordinates = curvature_coordinates();
    const auto count = static_cast<Eigen::Index>(coordinates.size());
    Matrix selection = Matrix::Zero(centre.size(), count);
    for (Eigen::Index k = 0; k < count; ++k) selection(coordinates[k], k) = 1;
    const CovarianceRoot spread(Matrix(selection.transpose() * fit_.peak.covariance) * selection);
    const Matrix axes = selection * spread.root;

    FieldCorrection correction{centre, 0, selection * Matrix(spread.inverse.transpose()),
                               Vector(count), Vector::Zero(count)};
    const double step = with_curvature ? 1.5 : 0.5;
    Vector above(count);
    Vector below(count);
    for (Eigen::Index k = 0; k < count; ++k) {
      above[k] = correction_at(centre + step * axes.col(k));
      if (with_curvature) below[k] = correction_at(centre - step * axes.col(k));
    }
    correction.constant = correction_at(centre);  // last, to leave the sites and the factor there
    above.array() -= correction.constant;
    correction.slopes = above / step;
    if (with_curvature) {
      below.array() -= correction.constant;
      correction.slopes = (above - below) / (2 * step);
      correction.curvatures = (above + below) / (step * step);
    }
    fit_.correction = std::move(correction);
  }

  Approximation& fit_;
  const ParameterMap& parameters_;
  const Progress& progress_;
  Evaluator evaluator_;
  Vector point_;
  Peak free_;
  int reports_ = 0;
};

}  // namespace

Approximation::Approximation(std::shared_ptr<const Model> model)
    : model(std::move(model)),
      density(this->model->likelihood(), this->model->parameter_map()),
      map(density),
      subjects{{}, coarsest_levels(density.blocks().active)} {
  subjects.rule = *subject_rule(density.blocks().active, subjects.levels);
}

double Approximation::cost(Care care) const {
  const int site_passes = 4 * (density.blocks().active + 2);
  const int nodes =
      care == Care::quick ? subjects.rule.size() : subjects.reference.size() + site_passes;
  return density.cost(nodes) * (map.field_size() > 0 ? 3 : 1);
}

std::shared_ptr<const Approximation> approximate(std::shared_ptr<const Model> model,
                                                 double tolerance, int threads,
                                                 const Progress& progress) {
  auto fit = std::make_shared<Approximation>(std::move(model));
  Search(*fit, threads, progress).run(tolerance);
  return fit;
}

}  // namespace tenon
