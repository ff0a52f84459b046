// Coordinates in which the shared effects are nearly independent standard normals.
//
// A *position* is (x, z), with one z per shared effect. Factors are taken from coarse to fine, and
// each level's effects are u = P^-1 h + L^-T z as for a subject: P = L L' is the level's frozen
// curvature plus the factor's prior precision, which follows x and so removes the funnel, and h is
// linear in x and in the coarser factors' effects. Factors with few effects come first and make up,
// with x, the *outer vector*; the others are the field.
//
// An intercept is known only as well as the mean of the effects beside it, which makes a second
// funnel. So the position's x is sheared: it measures what the data see, such as their sum.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "laplace/field_precision.hpp"
#include "laplace/kernel/level_map.hpp"
#include "numeric/random.hpp"
#include "numeric/symmetric.hpp"

namespace tenon {

class SharedMap {
 public:
  struct Workspace {
    struct Factor {
      std::vector<double> precision;
      std::vector<double> precision_gradient;
      std::vector<double> covariance_scratch;
      std::vector<Pack> level_scratch;
      Vector h;
      Vector rotated;
    };
    std::vector<Factor> factors;
    Vector drift;  // of the outer part of the point from the anchor
    Vector drift_gradient;
    double log_jacobian = 0;
    double field_log_jacobian = 0;
  };

  // Until it is anchored, it is the non-centred parameterisation.
  explicit SharedMap(const NestedDensity& density);

  int outer_size() const { return static_cast<int>(outer_.size()); }
  int field_size() const { return field_ ? field_->size() : 0; }
  // The covariances of the field's factors.
  std::vector<const Covariance*> field_covariances() const;
  // Factorises the field's precision at a point where the density's sites were fitted.
  void update_field(const NestedDensity& density, const Vector& point,
                    NestedDensity::Workspace& workspace);
  const FieldPrecision& field() const { return *field_; }

  Workspace make_workspace() const;
  // Returns the logarithm of the Jacobian.
  double forward(const Vector& position, Vector& point, Workspace& workspace) const;
  // The gradient in the position of the log Jacobian plus a function of the point.
  void backward(const Vector& position, const Vector& point_gradient, Vector& gradient,
                Workspace& workspace) const;

  // Freezes the Gaussian approximation at a point where the density's sites were fitted, so that
  // z = 0 is one Newton step in u from there. Returns that step's squared length in sds.
  double anchor(const NestedDensity& density, const SubjectRule& rule, const Vector& point,
                NestedDensity::Workspace& workspace);

  // With the field's precision in z, as it is at the anchor: multiplies by its inverse, or draws.
  void solve_field(Eigen::Ref<Vector> z) const;
  struct FieldDraws {
    Matrix z;          // kLanes columns
    Pack log_density;  // of each, but for a constant
  };
  FieldDraws draw_fields(Random& random) const;

 private:
  struct Factor {
    const SharedFactor* shared;
    int size;     // effects per level
    int count;    // effects in all
    int first;    // in the position
    int earlier;  // the leading entries of the outer vector that h depends on
    std::vector<Pack> curvature;
    Vector shift;
    Matrix slope;
    Matrix rotation;  // makes a small scalar factor's curvature diagonal; or empty
    Matrix roots;     // each level's L at the anchor, side by side

    // Takes each level's precision, side by side, and the factor's conditional mean at the anchor
    // with its derivatives.
    void freeze(const Vector& point, const Matrix& level_precisions, Vector mean,
                Matrix derivatives);
  };

  static LevelMap level_map(const Factor& factor, Workspace::Factor& workspace);
  int point_index(const Factor& factor) const { return free_ + factor.shared->offset; }
  Matrix negative_hessian(const NestedDensity& density, const SubjectRule& rule,
                          const Vector& point, NestedDensity::Workspace& workspace) const;
  double freeze_field(const Vector& point, Matrix& system);
  void shear(const ParameterMap& parameters, Matrix& system);
  void forward_factor(size_t number, const Vector& position, Vector& point,
                      Workspace& workspace) const;
  void backward_factor(size_t number, const Vector& position, const double* effect_gradient,
                       Vector& gradient, Workspace& workspace) const;
  double freeze_small(Factor& factor, const Vector& point, Matrix& system) const;
  void multiply_by_roots(double* z, bool transposed) const;

  int free_;
  std::vector<Factor> factors_;
  size_t small_factors_ = 0;
  std::vector<int> outer_;  // the point's index of each entry of the outer vector
  Vector anchor_;
  Matrix shear_;  // how x follows the small factors' effects
  std::optional<FieldPrecision> field_;
};

}  // namespace tenon
