#include <cmath>

#include "laplace/approximation.hpp"
#include "numeric/constants.hpp"

namespace tenon {

Evaluator::Evaluator(const Approximation& approximation, int threads, Care care)
    : position(Vector::Zero(approximation.density.parameters().size())),
      gradient(position),
      point(position),
      workspace(approximation.density.make_workspace(threads)),
      map_workspace(approximation.map.make_workspace()),
      approximation_(approximation),
      care_(care),
      point_gradient_(position) {}

const Vector& Evaluator::move_to(const Vector& start) {
  position.setZero();
  position.head(start.size()) = start;
  approximation_.map.forward(position, point, map_workspace);
  return point;
}

double Evaluator::at_position(const Nodes& nodes) {
  const NestedDensity& density = approximation_.density;
  if (map_workspace.factors.empty()) {
    point = position;
    return density.evaluate(span_of(point), nodes, span_of(gradient), workspace);
  }
  const double log_jacobian = approximation_.map.forward(position, point, map_workspace);
  const double value = density.evaluate(span_of(point), nodes, span_of(point_gradient_), workspace);
  approximation_.map.backward(position, point_gradient_, gradient, map_workspace);
  return value + log_jacobian;
}

double Evaluator::integrated() {
  const ChosenRule& chosen = approximation_.subjects;
  if (care_ == Care::thorough) return at_position({&chosen.reference});
  const double value = at_position({&chosen.rule});
  if (chosen.tilt.size() == 0) return value;
  gradient += chosen.tilt;
  return value + chosen.constant + chosen.tilt.dot(position);
}

double Evaluator::at_outer(const Vector& outer, Vector& outer_gradient) {
  const int field = approximation_.map.field_size();
  position.head(outer.size()) = outer;
  position.tail(field).setZero();
  if (care_ == Care::thorough) {
    approximation_.density.fit_own_sites(span_of(move_to(outer)), kRoughSites, workspace);
  }
  const double value = field > 0 ? maximise_field() : integrated();
  outer_gradient = gradient.head(outer.size());
  return value + field * kLogSqrtTwoPi + add_correction(outer_gradient);
}

double Evaluator::add_correction(Vector& outer_gradient) {
  const FieldCorrection& correction = approximation_.correction;
  if (correction.centre.size() == 0) return correction.constant;
  const double value = correction.add_to(position.head(outer_gradient.size()), outer_gradient);
  if (!correction.is_exact()) return value;
  if (!determinant_) determinant_.emplace(approximation_.density, approximation_.map);
  return value + determinant_->add_to(position, correction.exact_steps, outer_gradient);
}

// Conjugate gradients from z = 0, preconditioned by the anchor's precision. At the maximum, the
// gradient in the outer vector needs no term for the field's response.
double Evaluator::maximise_field() {
  constexpr int kMaxSteps = 50;
  const int field = approximation_.map.field_size();
  auto z = position.tail(field);
  const auto score = gradient.tail(field);
  double value = integrated();
  Vector direction = Vector::Zero(field);
  Vector last_score = score;
  double last_distance = INFINITY;
  for (int step = 0; step < kMaxSteps && std::isfinite(value); ++step) {
    Vector newton = score;
    approximation_.map.solve_field(newton);
    const double distance = newton.dot(score);
    if (!(distance > field_tolerance * field_tolerance)) return value + 0.5 * distance;
    direction = newton + std::max(0.0, newton.dot(score - last_score) / last_distance) * direction;
    if (!(direction.dot(score) > 0)) direction = newton;
    last_score = score;
    last_distance = distance;

    // A unit step, then a secant step if that was far from the top of the line.
    const double slope = direction.dot(score);
    const double start = value;
    z += direction;
    value = integrated();
    const double left = direction.dot(score) / slope;
    if (value > start && std::abs(left) < 0.25) continue;
    double length = std::isfinite(left) ? std::clamp(1 / std::max(1 - left, 0.25), 0.1, 4.0) : 0.1;
    z += (length - 1) * direction;
    for (value = integrated(); !(value > start) && length > 1e-6; value = integrated()) {
      length *= 0.5;
      z -= length * direction;
    }
  }
  return value;
}

}  // namespace tenon
