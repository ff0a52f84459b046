// The log posterior density of a point (x, u), with the subjects' effects integrated out or in the
// coordinates z of kernel/kernels.hpp.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "laplace/kernel/kernels.hpp"
#include "model/parameter_map.hpp"

namespace tenon {

// Sites only choose coordinates, unless a field's determinant reads them.
inline constexpr SiteFit kRoughSites{0.03};
inline constexpr SiteFit kExactSites{1e-5};
inline constexpr SiteFit kSamplingSites{0.03, true};

// Const methods may run on many threads at once, each with a workspace of its own.
class NestedDensity {
 public:
  struct Sites {
    std::vector<Pack> packs;
    std::vector<double> anchors;  // the site coefficients where they were fitted
  };

  struct Workspace {
    int threads = 1;  // that one evaluation may use
    Natural natural;  // of the last point
    Natural adjoint;
    std::vector<double> noise_precision;
    std::vector<double> drift;
    std::vector<Pack> precision;
    std::vector<Pack> scratch;  // per thread
    std::vector<Pack> sums;     // per chunk, or as sum_baskets() needs them
    std::vector<double> shared_sums;
    std::optional<Sites> own_sites;  // used instead of the density's
  };

  // Both arguments must outlive it. It has no sites until fit_sites() is called.
  NestedDensity(const Likelihood& likelihood, const ParameterMap& parameters,
                bool by_subject = false, int threads = 1);

  const ParameterMap& parameters() const { return parameters_; }
  const Blocks& blocks() const { return blocks_; }
  const Sites& sites(const Workspace& workspace) const {
    return workspace.own_sites ? *workspace.own_sites : sites_;
  }
  // Rough nanoseconds for an evaluation with that many nodes.
  double cost(int nodes) const;
  // The workspace's threads, if that much work is worth them.
  int threads_for(int nodes, const Workspace& workspace) const;

  Workspace make_workspace(int threads) const;

  // Overwrites `gradient`. With a rule the density is normalised but for the evidence; with z it
  // also lacks their normal constants.
  double evaluate(std::span<const double> point, const Nodes& nodes, std::span<double> gradient,
                  Workspace& workspace) const;
  // Only what `nodes` asks for, without the cost of a gradient.
  void evaluate_subjects(std::span<const double> point, Nodes nodes, Workspace& workspace) const;

  void fit_sites(std::span<const double> point, SiteFit how, Workspace& workspace);
  // The same for one workspace alone, for a point far from the density's own sites.
  void fit_own_sites(std::span<const double> point, SiteFit how, Workspace& workspace) const;

  // Brings the workspace to a point, for calling kernels; returns the log prior.
  double move_to(std::span<const double> point, Workspace& workspace) const;
  BlockInputs inputs(std::span<const double> point, const Workspace& workspace) const;

 private:
  double sum_blocks(const BlockInputs& inputs, const Nodes& nodes,
                    std::span<double> shared_gradient, Workspace& workspace) const;
  double add_gaussian_sheets(Workspace& workspace) const;
  void move_sites(std::span<const double> point, SiteFit how, Sites& sites,
                  Workspace& workspace) const;

  const ParameterMap& parameters_;
  Blocks blocks_;
  Sites sites_;
};

}  // namespace tenon
