// Subjects whose one effect has the two-component EXNEX prior.
//
// A basket takes two lanes, one per component, each with its own prior and site. Its density is
// their weighted sum, so no sum over patterns of baskets arises. For MCMC both lanes share one z:
// the indicator is summed out at fixed z, and the sampler sees a smooth density.
#include "laplace/kernel/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplace/kernel/baskets.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "laplace/kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// Each lane gets its basket's other one.
HWY_INLINE Lanes partners(const Lanes& x) {
#if HWY_TARGET == HWY_AVX3
  return {hn::ConcatLowerUpper(Tag(), x.part[0], x.part[0])};
#else
  TENON_EACH_PART(x.part[(i + kParts / 2) % kParts]);
#endif
}

// Returns each basket's log density, in both of its lanes.
HWY_INLINE Lanes mix(const Lanes& log_density, const Lanes& log_weight, Lanes& share) {
  const Lanes own = if_less(all(-kVecInfinity), log_weight, log_density + log_weight, log_weight);
  const Lanes other = partners(own);
  Lanes excess;
  for (int i = 0; i < kParts; ++i) {
    const Logistic parts = logistic(own.part[i] - other.part[i]);
    share.part[i] = parts.expit;
    excess.part[i] = parts.excess;
  }
  return if_less(own, other, other, own) + excess;
}

double sum_baskets(const BlockInputs& inputs, double log_det_precision, const Pack* sites,
                   const Nodes& nodes, Pack* sums, Pack* scratch) {
  const Blocks& blocks = *inputs.blocks;
  const SumsLayout layout(blocks);
  const Lanes exchangeable = *lanes(&kExchangeableLanes);
  clear(lanes(sums), layout.size * (1 + blocks.count()));
  Nodes both = nodes;
  if (nodes.z != nullptr) {
    both.z = nodes.z_gradient;  // holds each z twice, until it is overwritten
    for (int block = 0; block < blocks.count(); ++block) {
      const Lanes z = exchangeable * lanes(nodes.z)[block];
      lanes(nodes.z_gradient)[block] = z + partners(z);
    }
  }
  add_block_density(inputs, sites, both, 0, blocks.count(), sums + layout.size, nullptr, scratch);

  Lanes* totals = lanes(sums);
  Pack shares{};
  for (int block = 0; block < blocks.count(); ++block) {
    Lanes* own = lanes(sums + size_t(block + 1) * layout.size);
    const Lanes log_weight =
        plus(*lanes(&blocks.baskets[block].log_weight), exchangeable, all(0.5 * log_det_precision));
    Lanes share;
    totals[SumsLayout::value] =
        plus(totals[SumsLayout::value], all(0.5), mix(own[SumsLayout::value], log_weight, share));
    *lanes(&shares) = plus(*lanes(&shares), exchangeable, share);
    if (nodes.subject_values != nullptr) lanes(nodes.subject_values)[block] = share;
    own[layout.precision] = exchangeable * own[layout.precision];
    for (int k = SumsLayout::coefficients; k < layout.size; ++k) {
      totals[k] = plus_unless_zero(totals[k], share, own[k]);
    }
    if (nodes.z == nullptr) continue;
    const Lanes slope = plus_unless_zero(all(0), share, lanes(nodes.z_gradient)[block]);
    lanes(nodes.z_gradient)[block] = exchangeable * (slope + partners(slope));
  }
  return 0.5 * lane_sum(shares);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(sum_baskets);

double sum_baskets(const BlockInputs& inputs, double log_det_precision, const Pack* sites,
                   const Nodes& nodes, Pack* sums, Pack* scratch) {
  return HWY_DYNAMIC_DISPATCH(sum_baskets)(inputs, log_det_precision, sites, nodes, sums, scratch);
}

}  // namespace tenon
#endif
