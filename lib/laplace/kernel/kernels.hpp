// The vector kernels over blocks, dispatched at run time.
//
// For one subject, let the prior precision of its effects b be Q, let each Gaussian sheet have
// residuals e at b = 0, design Z and precision t, and let l(b) be the log likelihood of its other
// rows, whose site is s'b - b'Cb / 2. With
//
//     P = Q + sum of t Z'Z + C = L L',    h = sum of t Z'e + s,    m = P^-1 h,    b = m + L^-T z,
//
// the subject's joint density, up to the factors that all subjects share, is
//
//     exp(h'm / 2 - sum of t e'e / 2) / det L * N(z; 0, I) * exp(l(b) - s'b + b'Cb / 2).
//
// This is exact whatever the site, and a good one makes the last factor nearly constant. MCMC
// samples z; INLA integrates over it with fixed nodes. Either way P and h follow the parameters,
// and the gradient is that of the very number computed. Only the active effects need a z: L^-T is
// upper triangular and they come last.
#pragma once

#include <algorithm>
#include <cstddef>

#include "laplace/blocks.hpp"
#include "laplace/subject_rule.hpp"

namespace tenon {

struct BlockInputs {
  const Blocks* blocks;
  const double* coefficients;
  const double* shared;           // the shared effects
  const double* noise_precision;  // per Gaussian sheet
  const Pack* precision;          // Q, full, in the kernels' order; baskets' per block
  const double* drift;            // each site coefficient's distance from its anchor
};

// Where z is taken, and what is wanted besides the sums. Arrays run over all blocks.
struct Nodes {
  const SubjectRule* rule = nullptr;  // integrate; or else
  const Pack* z = nullptr;            // evaluate here, `active` packs per block,
  Pack* z_gradient = nullptr;         // and differentiate

  Pack* subject_values = nullptr;  // the logarithm of the density above, or of its integral
  Pack* running_totals = nullptr;  // per node: that integral up to it, times a constant
  Pack* maps = nullptr;            // m, then L^-1 by rows: q + q * q packs per block
  bool with_gradient = true;       // or else only the value is summed
};

// What the kernel adds to, lane by lane. Offsets in packs.
struct SumsLayout {
  static constexpr int value = 0;
  static constexpr int coefficients = 1;
  int precision;  // the lower triangle of a full matrix
  int noise_precision;
  int size;

  explicit SumsLayout(const Blocks& blocks)
      : precision(coefficients + blocks.coefficients),
        noise_precision(precision + blocks.effects * blocks.effects),
        size(noise_precision + static_cast<int>(blocks.pooled.size())) {}
};

// In packs.
inline size_t block_scratch(const Blocks& blocks) {
  const size_t q = blocks.effects;
  return blocks.max_slots + 2 * (blocks.max_adjoint_slots + blocks.coefficients) + 8 * q * q +
         16 * q;
}

// The blocks that a kernel works on at once: as many as the processor's first cache holds.
inline constexpr int kMostTogether = 4;
inline int blocks_together(const Blocks& blocks) {
  constexpr size_t kCachedPacks = (40 << 10) / sizeof(Pack);
  return std::clamp(static_cast<int>(kCachedPacks / (block_scratch(blocks) + 1)), 1, kMostTogether);
}

// The packs of scratch space that any of these kernels needs.
inline size_t kernel_scratch(const Blocks& blocks) {
  return blocks_together(blocks) * block_scratch(blocks);
}

// Adds the log density of blocks [begin, end) and its gradient to `sums` and `shared_gradient`.
// Blocks of baskets each have sums of their own, one after another.
void add_block_density(const BlockInputs& inputs, const Pack* sites, const Nodes& nodes, int begin,
                       int end, Pack* sums, double* shared_gradient, Pack* scratch);

// Writes the sums over all baskets, and uses the room for one more per block after them. Returns
// the slope in `log_det_precision`. A basket's z is in its first lane, and Nodes::subject_values
// gets each component's conditional probability instead of a log density.
double sum_baskets(const BlockInputs& inputs, double log_det_precision, const Pack* sites,
                   const Nodes& nodes, Pack* sums, Pack* scratch);

struct SiteFit {
  double tolerance;        // of Newton's method, in standard deviations
  bool recentred = false;  // from the mode toward the mean, which frees z from the variances
};

// Moves the blocks' sites to their subjects' conditional modes, anchored at the present
// coefficients.
void fit_block_sites(const BlockInputs& inputs, SiteFit how, int begin, int end, Pack* sites,
                     Pack* scratch);

// One block's curvature in its shared effects, at the modes. Per linear slot, `coupling` gets the q
// packs L^-1 d2/(db dslot); `response` gets the derivative of each linear slot's adjoint as the
// effects of one cluster run all rise together.
void probe_block_coupling(const BlockInputs& inputs, const Pack* sites, int block, Pack* coupling,
                          Pack* scratch);
void probe_block_response(const BlockInputs& inputs, const Pack* sites, int block,
                          const ClusterRun& run, Pack* response, Pack* scratch);

}  // namespace tenon
