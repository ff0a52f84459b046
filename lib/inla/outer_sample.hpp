// Quasi-random points over the outer vector, with importance weights.
//
// Points come in rounds, each from a proposal fitted to the earlier ones, and are weighted against
// the mixture of all the proposals (Cornuet et al. 2012), so none is wasted.
#pragma once

#include <cmath>
#include <vector>

#include "inla/proposal.hpp"
#include "inla/score_fit.hpp"
#include "laplace/approximation.hpp"

namespace tenon {

class OuterSample {
 public:
  // The approximation must outlive it.
  OuterSample(const Approximation& approximation, Care care);

  // Evaluates `count` more points.
  void extend(int count, int threads, const Progress& progress, double done);

  const Approximation& approximation() const { return approximation_; }
  int size() const { return static_cast<int>(log_posterior_.size()); }
  // One column per point.
  const Matrix& points() const { return points_; }
  // Each point's parameters, on their nearly normal scales.
  const Matrix& values() const { return values_; }
  // They sum to one. Where too few points would carry them, they are tempered.
  const Vector& weights() const { return weights_; }
  bool degenerate() const { return degenerate_; }            // whether they are
  double effective_size() const { return effective_size_; }  // before tempering
  double log_evidence() const { return log_evidence_; }

  // Of the covariance, as the gradients give it.
  const CovarianceRoot& spread() const { return spread_; }

  // Near 1 if the gradients are those of a Gaussian, and near 0 if they are far from it.
  double linearity() const { return linearity_; }

  struct Audit {
    double level = 0;        // what thorough evaluation typically adds to the log density
    double spread = 0;       // of what it adds, which bounds the shift in any mean, in sds
    double near_spread = 0;  // what would be left after take_care_far_out()

    bool passes(double tolerance) const { return spread < 3 * tolerance; }
  };
  // Evaluates a few points thoroughly.
  Audit audit(int threads) const;
  // From now on, and in retrospect, evaluates the farthest quarter of the points thoroughly.
  void take_care_far_out(const Audit& audit, int threads, const Progress& progress);
  // Rough nanoseconds for one more point.
  double cost() const;

  // The marginal of a smooth function, given by its value at each point.
  ScoreFit marginal(const Vector& values) const;

 private:
  void add_round(const Proposal& proposal, int count, int threads, const Progress& progress,
                 double done);
  void evaluate(const std::vector<int>& which, int threads, const Progress& progress, double done);
  // How far out along some axis each point is. That is where frozen sites fail.
  Eigen::ArrayXd reach() const;
  void weigh();
  void estimate_moments();
  Proposal fit_proposal() const;
  Proposal scout_proposal() const;

  const Approximation& approximation_;
  Care care_;
  double careful_share_ = 0;
  double careful_reach_ = INFINITY;
  double careful_level_ = 0;  // taken off thorough values, so that they meet the quick ones
  std::vector<Care> cares_;   // per point
  struct Round {
    Proposal proposal;
    int count;
  };
  std::vector<Round> rounds_;
  Matrix points_;
  Matrix gradients_;
  Matrix values_;
  Vector log_posterior_;
  Vector log_mixture_;  // of the proposals, each times its count

  Vector log_weights_;
  Vector weights_;
  bool degenerate_ = false;
  double effective_size_ = 0;
  double log_evidence_ = 0;

  Vector centre_;
  CovarianceRoot spread_;
  double linearity_ = 1;
  // Points and gradients in the coordinates that whiten the posterior, one row per point.
  Matrix white_points_;
  Matrix white_gradients_;
  // Weights under which the points span every direction, and the regression on them.
  Vector broad_weights_;
  Vector white_mean_;
  Matrix white_precision_;
};

}  // namespace tenon
