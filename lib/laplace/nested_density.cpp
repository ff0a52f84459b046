#include "laplace/nested_density.hpp"

#include <algorithm>
#include <cmath>

#include "laplace/compress.hpp"
#include "numeric/parallel.hpp"

namespace tenon {
namespace {

Blocks lay_out_at_start(const Likelihood& likelihood, const ParameterMap& parameters,
                        bool by_subject, int threads) {
  Natural start = parameters.make_natural();
  parameters.forward(parameters.initial_point(), start);
  const std::optional<BasketPrior>& baskets = parameters.basket_prior();
  return lay_out(likelihood, {parameters.subject_covariance().size(), start.coefficients,
                              baskets ? &*baskets : nullptr, by_subject, threads});
}

}  // namespace

NestedDensity::NestedDensity(const Likelihood& likelihood, const ParameterMap& parameters,
                             bool by_subject, int threads)
    : parameters_(parameters),
      blocks_(lay_out_at_start(likelihood, parameters, by_subject, threads)),
      sites_{std::vector<Pack>(blocks_.site_packs),
             std::vector<double>(blocks_.site_coefficients.size())} {}

double NestedDensity::cost(int nodes) const {
  return 200 + 15.0 * parameters_.size() + blocks_.pass_cost + nodes * blocks_.node_cost;
}

int NestedDensity::threads_for(int nodes, const Workspace& workspace) const {
  constexpr double kWorthThreads = 80e3;
  return cost(nodes) > kWorthThreads ? workspace.threads : 1;
}

NestedDensity::Workspace NestedDensity::make_workspace(int threads) const {
  Workspace workspace;
  workspace.threads = std::min(threads, blocks_.chunks());
  workspace.natural = workspace.adjoint = parameters_.make_natural();
  workspace.noise_precision.resize(blocks_.pooled.size());
  workspace.drift.resize(blocks_.site_coefficients.size());
  workspace.precision.resize(std::max(workspace.natural.precision.size(), blocks_.baskets.size()));
  workspace.scratch.resize(kernel_scratch(blocks_) * workspace.threads);
  workspace.sums.resize(SumsLayout(blocks_).size *
                        std::max<size_t>(blocks_.chunks(), blocks_.baskets.size() + 1));
  workspace.shared_sums.resize(size_t(parameters_.shared_count()) * blocks_.chunks());
  return workspace;
}

double NestedDensity::move_to(std::span<const double> point, Workspace& workspace) const {
  const double log_prior = parameters_.forward(point, workspace.natural);
  const Natural& natural = workspace.natural;
  for (size_t g = 0; g < blocks_.pooled.size(); ++g) {
    workspace.noise_precision[g] = std::exp(-2 * natural.coefficients[blocks_.pooled[g].log_sigma]);
  }
  const std::vector<double>& anchors = sites(workspace).anchors;
  for (size_t k = 0; k < anchors.size(); ++k) {
    workspace.drift[k] = natural.coefficients[blocks_.site_coefficients[k]] - anchors[k];
  }
  Pack* precision = workspace.precision.data();
  for (const int i : blocks_.effect_order) {
    for (const int j : blocks_.effect_order) {
      *precision++ = broadcast(natural.precision[i * blocks_.effects + j]);
    }
  }
  for (size_t block = 0; block < blocks_.baskets.size(); ++block) {
    Pack own = blocks_.baskets[block].precision;
    std::fill_n(own.lane, kBasketsPerBlock, natural.precision[0]);
    workspace.precision[block] = own;
  }
  return log_prior;
}

BlockInputs NestedDensity::inputs(std::span<const double> point, const Workspace& workspace) const {
  return {&blocks_,
          workspace.natural.coefficients.data(),
          point.data() + parameters_.free_count(),
          workspace.noise_precision.data(),
          workspace.precision.data(),
          workspace.drift.data()};
}

double NestedDensity::evaluate(std::span<const double> point, const Nodes& nodes,
                               std::span<double> gradient, Workspace& workspace) const {
  double value = move_to(point, workspace) + blocks_.constant;
  const BlockInputs block_inputs = inputs(point, workspace);
  std::fill(gradient.begin(), gradient.end(), 0.0);
  Natural& adjoint = workspace.adjoint;
  const SumsLayout layout(blocks_);
  const Pack* sums = workspace.sums.data();

  value += sum_blocks(block_inputs, nodes, gradient.subspan(parameters_.free_count()), workspace);
  for (int c = 0; c < blocks_.coefficients; ++c) {
    adjoint.coefficients[c] = lane_sum(sums[SumsLayout::coefficients + c]);
  }
  const int q = blocks_.effects;
  for (int i = 0; i < q; ++i) {
    for (int j = 0; j <= i; ++j) {
      const int row = blocks_.effect_order[i];
      const int column = blocks_.effect_order[j];
      adjoint.precision[row * q + column] = adjoint.precision[column * q + row] =
          lane_sum(sums[layout.precision + i * q + j]);
    }
  }
  value += add_gaussian_sheets(workspace);
  parameters_.backward(point, workspace.natural, adjoint, gradient);
  return value < INFINITY ? value : NAN;  // an overflow far out must not pass for a peak
}

void NestedDensity::evaluate_subjects(std::span<const double> point, Nodes nodes,
                                      Workspace& workspace) const {
  nodes.with_gradient = false;
  move_to(point, workspace);
  sum_blocks(inputs(point, workspace), nodes, {}, workspace);
}

// Leaves the totals in the first chunk's sums.
double NestedDensity::sum_blocks(const BlockInputs& inputs, const Nodes& nodes,
                                 std::span<double> shared_gradient, Workspace& workspace) const {
  if (!blocks_.baskets.empty()) {
    workspace.adjoint.log_det_precision =
        sum_baskets(inputs, workspace.natural.log_det_precision, sites(workspace).packs.data(),
                    nodes, workspace.sums.data(), workspace.scratch.data());
    return lane_sum(workspace.sums[SumsLayout::value]);
  }
  const size_t size = SumsLayout(blocks_).size;
  const size_t shared = shared_gradient.size();
  const auto add_chunk = [&](int chunk, int thread) {
    Pack* sums = workspace.sums.data() + chunk * size;
    double* shared_sums = workspace.shared_sums.data() + chunk * shared;
    std::fill_n(sums, size, Pack{});
    std::fill_n(shared_sums, shared, 0.0);
    add_block_density(inputs, sites(workspace).packs.data(), nodes, blocks_.chunk_start[chunk],
                      blocks_.chunk_start[chunk + 1], sums, shared_sums,
                      workspace.scratch.data() + thread * kernel_scratch(blocks_));
  };
  const int threads = threads_for(nodes.rule != nullptr ? nodes.rule->size() : 1, workspace);
  if (blocks_.chunks() == 1) {
    add_chunk(0, 0);
  } else {
    parallel_for(blocks_.chunks(), threads, std::ref(add_chunk));
  }
  for (int chunk = 0; chunk < blocks_.chunks(); ++chunk) {
    for (size_t k = 0; chunk > 0 && k < size; ++k) {
      const Pack part = workspace.sums[chunk * size + k];
      for (int lane = 0; lane < kLanes; ++lane) workspace.sums[k][lane] += part[lane];
    }
    for (size_t k = 0; k < shared; ++k)
      shared_gradient[k] += workspace.shared_sums[chunk * shared + k];
  }
  // Padding counts as subjects without data, whose density integrates to one.
  workspace.adjoint.log_det_precision = 0.5 * kLanes * blocks_.count();
  return lane_sum(workspace.sums[SumsLayout::value]) +
         workspace.adjoint.log_det_precision * workspace.natural.log_det_precision;
}

// What Gaussian sheets add outside the blocks; completes the adjoints of their sigmas.
double NestedDensity::add_gaussian_sheets(Workspace& workspace) const {
  const std::vector<double>& coefficients = workspace.natural.coefficients;
  std::vector<double>& adjoint = workspace.adjoint.coefficients;
  const Pack* noise_sums = workspace.sums.data() + SumsLayout(blocks_).noise_precision;
  double value = 0;
  for (size_t g = 0; g < blocks_.pooled.size(); ++g) {
    const PooledRows& pooled = blocks_.pooled[g];
    const double precision = workspace.noise_precision[g];
    const double squares = pooled_squares(pooled, coefficients, -0.5 * precision, adjoint);
    value -= 0.5 * precision * squares + pooled.count * coefficients[pooled.log_sigma];
    adjoint[pooled.log_sigma] += precision * (squares - 2 * lane_sum(noise_sums[g])) - pooled.count;
  }
  return value;
}

void NestedDensity::fit_sites(std::span<const double> point, SiteFit how, Workspace& workspace) {
  move_sites(point, how, sites_, workspace);
}

void NestedDensity::fit_own_sites(std::span<const double> point, SiteFit how,
                                  Workspace& workspace) const {
  workspace.own_sites = sites_;
  move_sites(point, how, *workspace.own_sites, workspace);
}

void NestedDensity::move_sites(std::span<const double> point, SiteFit how, Sites& sites,
                               Workspace& workspace) const {
  if (blocks_.active == 0) return;
  move_to(point, workspace);
  const BlockInputs block_inputs = inputs(point, workspace);
  const int threads = threads_for(3 * (blocks_.active + 2), workspace);
  parallel_for(blocks_.chunks(), threads, [&](int chunk, int thread) {
    fit_block_sites(block_inputs, how, blocks_.chunk_start[chunk], blocks_.chunk_start[chunk + 1],
                    sites.packs.data(),
                    workspace.scratch.data() + thread * kernel_scratch(blocks_));
  });
  for (size_t k = 0; k < sites.anchors.size(); ++k) {
    sites.anchors[k] = workspace.natural.coefficients[blocks_.site_coefficients[k]];
  }
}

}  // namespace tenon
