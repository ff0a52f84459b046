// A likelihood laid out for the vector kernels: eight subjects to a block, one to a lane.
//
// Each block is a short program over *slots*, which are packs in a workspace. Runs build the linear
// predictors; steps apply row functions to them and add the results up. Reversing the program gives
// the gradient.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "family/sheet.hpp"
#include "numeric/pack.hpp"

namespace tenon {

// Row r is Blocks::data[offset + r * stride].
struct DataRows {
  uint32_t offset = 0;
  int32_t stride = 0;
};

// slot[first + r] += values[r] * (coefficient or subject effect `index`), for r below `rows`.
struct Run {
  int32_t first;
  int32_t rows;
  int32_t index;
  DataRows values;
  // This run and the next ones, up to kMaxPanel in all, cover the same slots and go in one pass.
  int32_t panel = 1;
};
inline constexpr int kMaxPanel = 4;

// The same with a shared effect that differs by lane and row: Blocks::levels[levels + 8 r + lane].
struct ClusterRun {
  int32_t first;
  int32_t rows;
  DataRows values;
  size_t levels;
  int32_t sheet;    // runs of different sheets do not interact
  int32_t row_set;  // runs with the same one are columns of the same rows
  bool nested;      // whether every lane keeps the level of its first row
};

struct SlotColumn {
  static constexpr int32_t kConstant = -1;
  uint32_t value = 0;           // a slot or, for a constant, a place in Blocks::data
  int32_t adjoint = kConstant;  // an adjoint slot
  int32_t stride = 0;
};

// output = function(inputs) or, without a function, output (+)= sum of weights * inputs[0].
struct Instruction {
  const RowFunction* function;
  int32_t rows;
  bool starts_sum;
  bool only_summed;  // a function whose values go only into a sum with these weights
  SlotColumn output;
  DataRows weights;
  std::array<SlotColumn, kMaxRowInputs> inputs;
};

template <class T>
struct Slice {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool empty() const { return begin == end; }
  std::span<const T> of(const std::vector<T>& all) const {
    return {all.data() + begin, end - begin};
  }
};

// One Gaussian sheet's rows. Their slots hold the fixed part of the mean minus the response.
struct GaussianRows {
  int32_t sheet;
  int32_t first;
  int32_t rows;
  Slice<Run> effects;
  uint32_t cross_products;  // of those runs, as a packed lower triangle in Blocks::data
};

struct Block {
  // Slots start with the Gaussian rows and the other linear predictors; each of those has an
  // adjoint slot of the same number.
  int32_t gaussian_slots;
  int32_t linear_slots;
  int32_t adjoint_slots;
  Slice<Run> offsets;
  Slice<Run> fixed;
  Slice<ClusterRun> clusters;
  Slice<GaussianRows> gaussian;
  Slice<Run> effects;  // of the predictors that steps read
  // Still steps do not depend on subject effects. Each list adds up a part of the log likelihood.
  Slice<Instruction> still;
  Slice<Instruction> moving;
  SlotColumn still_total;
  SlotColumn moving_total;
  size_t data;  // where the packs start that it was the first to read
  size_t site;  // where its Gaussian approximation starts: see SiteLayout
};

// What a Gaussian sheet adds outside the blocks: with d = (coefficients - centre, 1), rows whose
// sum of squared residuals is d' gram d.
struct PooledRows {
  int log_sigma = 0;
  double count = 0;  // all the sheet's rows, pooled or not
  std::vector<int> coefficients;
  std::vector<double> centre;
  std::vector<double> gram;
};

// Under an EXNEX prior a block holds four baskets twice: exchangeable, then on their own. A lane's
// effect is the distance from its prior mean, which joins the fixed part of the predictors.
inline constexpr int kBasketsPerBlock = kLanes / 2;
inline constexpr Pack kExchangeableLanes{{1, 1, 1, 1, 0, 0, 0, 0}};

// A lane's prior is exp(log_weight - precision * b^2 / 2) / sqrt(2 pi). The exchangeable lanes lack
// their precision, and its root in the weight.
struct BasketLanes {
  Pack precision;
  Pack log_weight;
};

struct Blocks {
  // Kernels put the effects that only Gaussian rows read first, and the `active` others last.
  int effects = 0;
  int active = 0;
  std::vector<int> effect_order;  // the model's number for each of the kernels' effects
  int coefficients = 0;
  std::vector<int> site_coefficients;  // those that non-Gaussian rows read
  bool clustered_sites = false;        // whether non-Gaussian rows read shared effects

  std::vector<Block> blocks;
  std::vector<int32_t> subjects;     // per block and lane; -1 for padding
  std::vector<int> chunk_start;      // blocks that are summed together, and one past the last
  std::vector<PooledRows> pooled;    // per Gaussian sheet
  std::vector<BasketLanes> baskets;  // per block, under an EXNEX prior
  double constant = 0;

  std::vector<Pack> data;
  std::vector<int32_t> levels;
  std::vector<Run> runs;
  std::vector<ClusterRun> cluster_runs;
  std::vector<GaussianRows> gaussian_rows;
  std::vector<Instruction> steps;

  int max_slots = 0;
  int max_adjoint_slots = 0;
  size_t site_packs = 0;
  // Rough nanoseconds for one pass and for each quadrature node, so that budgets need no clock.
  double pass_cost = 0;
  double node_cost = 0;

  int count() const { return static_cast<int>(blocks.size()); }
  int chunks() const { return static_cast<int>(chunk_start.size()) - 1; }
};

// A block's *site*: the Gaussian function of the active effects b that stands in for its
// non-Gaussian rows, h'b - b' curvature b / 2, with
//     h = shift + sum of by_coefficient * (coefficient - anchor) + sum of by_slot * cluster part.
// Offsets in packs from Block::site; the last two hold `active` packs per coefficient or slot.
struct SiteLayout {
  int curvature = 0;
  int shift;
  int by_coefficient;
  int by_slot;

  explicit SiteLayout(const Blocks& blocks)
      : shift(blocks.active * blocks.active),
        by_coefficient(shift + blocks.active),
        by_slot(by_coefficient +
                blocks.active * static_cast<int>(blocks.site_coefficients.size())) {}
};

struct BasketPrior;

struct LayoutOptions {
  int effects = 0;
  // Near the posterior: sums of squares are expanded around them.
  std::span<const double> coefficients;
  const BasketPrior* baskets = nullptr;
  // Keeps every row with its subject, so that each subject's likelihood can be told apart.
  bool by_subject = false;
  int threads = 1;
};

Blocks lay_out(const Likelihood& likelihood, const LayoutOptions& options);

}  // namespace tenon
