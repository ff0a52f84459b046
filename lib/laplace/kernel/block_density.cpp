// The log density of blocks and its gradient; kernels.hpp has the mathematics.
#include "laplace/kernel/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplace/kernel/block_density.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/cache_control.h>

#include <cstddef>
#include <new>
#include <span>

#include "laplace/kernel/block_program-inl.hpp"
#include "laplace/kernel/effect_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// One block's way through the stages below. Each stage is a chain of steps that wait for one
// another, so a few blocks take it in turn and the processor overlaps them.
//
// The residual is l(b) - s'b + b'Cb / 2. The reverse pass needs the moments of its gradient over
// the nodes, and the program's adjoints gather l's.
template <int kQ, int kR>
class BlockPass {
 public:
  HWY_INLINE BlockPass(const BlockInputs& inputs, const Pack* sites, int number, Arena& arena)
      : program_(inputs, number, arena),
        number_(number),
        site_(lanes(sites) + program_.block.site),
        p_(arena, q() * q()),
        w_(arena, q() * q()),
        h_(arena, q()),
        m_(arena, q()),
        s_(arena, r()),
        b_(arena, r()),
        site_score_(arena, r()),
        pulled_(arena, r()),
        work_(arena, r()),
        mean_effect_(arena, r()),
        mean_score_(arena, r()),
        z_score_(arena, r() * r()) {
    program_.start(r(), site_, s_);
  }

  HWY_INLINE void map(const Nodes& nodes) {
    program_.gaussian_terms(q(), p_, h_);
    add_site(q(), r(), site_, s_, p_, h_);
    Lanes value = factorise(q(), p_, w_) + program_.still_value();
    solve(q(), w_, h_, m_);
    for (int i = 0; i < q(); ++i) value = plus(value, 0.5 * h_[i], m_[i]);
    value_ = value;
    if (nodes.maps != nullptr) write_map(lanes(nodes.maps) + number_ * (q() + q() * q()));
    for (int i = 0; i < r(); ++i) mean_effect_[i] = mean_score_[i] = b_[i] = pulled_[i] = all(0);
    for (int i = 0; i < r() * r(); ++i) z_score_[i] = all(0);
  }

  // To a node of the rule, or else to the given z.
  HWY_INLINE void move(const Nodes& nodes, int node) {
    if (nodes.rule == nullptr) {
      z_ = lanes(nodes.z) + number_ * r();
      residual_ = all(0);
    } else {
      const size_t place = number_ % nodes.rule->variants * nodes.rule->size() + node;
      z_ = lanes(nodes.rule->nodes.data()) + place * r();
      residual_ = lanes(nodes.rule->log_weights.data())[place];
    }
    upper_times(r(), active_w(), q(), z_, work_);
    for (int i = 0; i < r(); ++i) {
      const Lanes b = m_[first() + i] + work_[i];
      work_[i] = b - b_[i];
      b_[i] = b;
    }
    program_.move_effects(first(), work_);
  }

  HWY_INLINE void evaluate() {
    Lanes site_value = all(0);
    for (int i = 0; i < r(); ++i) {
      Lanes score = s_[i];
      for (int j = 0; j < r(); ++j) score = minus(score, site_[i * r() + j], b_[j]);
      site_score_[i] = score;
      site_value = plus(site_value, score + s_[i], b_[i]);
    }
    const Lanes rest = minus(residual_, all(0.5), site_value);
    residual_ = rest + program_.moving_value();
  }

  // Against the first node, which a rule puts nearest the centre.
  HWY_INLINE void weigh(const Nodes& nodes, int node) {
    constexpr double kNegligible = -700;
    if (node == 0) {
      reference_ = residual_;
      total_ = weight_ = all(1);
    } else {
      const Lanes excess = residual_ - reference_;
      weight_ = if_less(all(kNegligible), excess, exp(excess), all(0));
      total_ = total_ + weight_;
    }
    if (nodes.running_totals == nullptr) return;
    lanes(nodes.running_totals)[number_ * nodes.rule->size() + node] = total_;
  }

  // The adjoints add up over nodes, so this node's weighted score is the rise in their sum.
  HWY_INLINE void add_moments() {
    program_.reverse_moving(weight_);
    program_.effect_gradient(first(), r(), work_);
    for (int j = 0; j < r(); ++j) {
      const Lanes score = minus(work_[j] - pulled_[j], weight_, site_score_[j]);
      pulled_[j] = work_[j];
      mean_effect_[j] = plus(mean_effect_[j], weight_, b_[j]);
      mean_score_[j] = mean_score_[j] + score;
      for (int i = j; i < r(); ++i) {
        z_score_[i * r() + j] = plus(z_score_[i * r() + j], z_[i], score);
      }
    }
  }

  HWY_INLINE void end_integral() {
    const Lanes scale = 1 / total_;
    for (int i = 0; i < r(); ++i) {
      mean_effect_[i] = scale * mean_effect_[i];
      mean_score_[i] = scale * mean_score_[i];
    }
    for (int i = 0; i < r() * r(); ++i) z_score_[i] = scale * z_score_[i];
    for (int slot = program_.block.gaussian_slots; slot < program_.block.adjoint_slots; ++slot) {
      program_.adjoints[slot] = scale * program_.adjoints[slot];
    }
    value_ = value_ + (reference_ + log(total_));
  }

  // Adds the normal density of the one z.
  HWY_INLINE void end_at_z(const Nodes& nodes) {
    Lanes value = residual_;
    lower_times(r(), active_w(), q(), mean_score_, work_);
    for (int i = 0; i < r(); ++i) {
      value = minus(value, 0.5 * z_[i], z_[i]);
      lanes(nodes.z_gradient)[number_ * r() + i] = work_[i] - z_[i];
    }
    value_ = value_ + value;
  }

  // Turns h and P into their adjoints.
  HWY_INLINE void reverse() { reverse_map(q(), r(), w_, m_, 1, mean_score_, z_score_, h_, p_); }

  HWY_INLINE void add_gradient(Pack* all_sums, double* shared_gradient) {
    Lanes* sums = own_sums(all_sums);
    const SumsLayout layout(program_.blocks);
    for (int i = 0; i < q(); ++i) {
      Lanes* row = sums + layout.precision + i * q();
      for (int j = 0; j <= i; ++j) row[j] = row[j] + p_[i * q() + j];
    }
    value_ = value_ + program_.reverse_gaussian(q(), h_, p_, sums + layout.noise_precision);
    if (!program_.block.still.empty()) program_.reverse_still(1);
    program_.add_coefficient_gradient(sums + SumsLayout::coefficients);
    for (int i = 0; i < r(); ++i) s_[i] = h_[first() + i] - mean_effect_[i];
    program_.reverse_shift(r(), site_, s_, sums + SumsLayout::coefficients);
    if (!program_.block.clusters.empty()) program_.add_shared_gradient(shared_gradient);
  }

  HWY_INLINE void add_value(const Nodes& nodes, Pack* all_sums) {
    Lanes* sums = own_sums(all_sums);
    if (!nodes.with_gradient) value_ = value_ + program_.gaussian_value();
    sums[SumsLayout::value] = sums[SumsLayout::value] + value_;
    if (nodes.subject_values != nullptr) lanes(nodes.subject_values)[number_] = value_;
  }

 private:
  HWY_INLINE int q() const { return kQ < 0 ? program_.blocks.effects : kQ; }
  HWY_INLINE int r() const { return kR < 0 ? program_.blocks.active : kR; }
  HWY_INLINE int first() const { return q() - r(); }  // active effect
  HWY_INLINE const Lanes* active_w() { return w_ + (first() * q() + first()); }

  HWY_INLINE Lanes* own_sums(Pack* sums) const {
    const Blocks& blocks = program_.blocks;
    return lanes(sums) + (blocks.baskets.empty() ? 0 : number_ * SumsLayout(blocks).size);
  }

  HWY_INLINE void write_map(Lanes* out) {
    for (int i = 0; i < q(); ++i) {
      out[i] = m_[i];
      for (int j = 0; j < q(); ++j) out[q() + i * q() + j] = j <= i ? w_[i * q() + j] : all(0);
    }
  }

  const BlockProgram program_;
  const size_t number_;
  const Lanes* const site_;
  const Lanes* z_;
  Local<squared(kQ)> p_, w_;
  Local<kQ> h_, m_;
  Local<kR> s_, b_, site_score_, pulled_, work_, mean_effect_, mean_score_;
  Local<squared(kR)> z_score_;
  Lanes value_, residual_, reference_, weight_, total_;
};

template <class Pass>
HWY_INLINE void visit_nodes(std::span<Pass> passes, const Nodes& nodes) {
  const int count = nodes.rule != nullptr ? nodes.rule->size() : 1;
  for (int node = 0; node < count; ++node) {
    for (Pass& pass : passes) pass.move(nodes, node);
    for (Pass& pass : passes) pass.evaluate();
    for (Pass& pass : passes) pass.weigh(nodes, node);
    if (!nodes.with_gradient) continue;
    for (Pass& pass : passes) pass.add_moments();
  }
  for (Pass& pass : passes) {
    if (nodes.rule != nullptr) {
      pass.end_integral();
    } else {
      pass.end_at_z(nodes);
    }
  }
}

// Only the start of a long stretch: the processor foresees the rest.
template <class T>
HWY_INLINE void prefetch(const T* all, size_t begin, size_t end) {
  constexpr size_t kCacheLine = 64, kMostBytes = 4096;
  const char* bytes = reinterpret_cast<const char*>(all + begin);
  const size_t count = std::min((end - begin) * sizeof(T), kMostBytes);
  for (size_t at = 0; at < count; at += kCacheLine) hwy::Prefetch(bytes + at);
}

// What a block does not share with earlier ones ends where the next one's starts.
HWY_INLINE void prefetch_block(const Blocks& blocks, const Pack* sites, int number) {
  const Block& block = blocks.blocks[number];
  const Block& next = blocks.blocks[number + 1];
  prefetch(blocks.data.data(), block.data, next.data);
  prefetch(sites, block.site, next.site);
  prefetch(blocks.runs.data(), block.offsets.begin, next.offsets.begin);
  prefetch(blocks.steps.data(), block.still.begin, next.still.begin);
}

template <int kQ, int kR>
HWY_NOINLINE void add_blocks(const BlockInputs& inputs, const Pack* sites, const Nodes& nodes,
                             int begin, int end, Pack* sums, double* shared_gradient,
                             Pack* scratch) {
  constexpr size_t kCachedPacks = (8 << 20) / sizeof(Pack);
  const Blocks& blocks = *inputs.blocks;
  const bool outgrows_cache = blocks.data.size() + blocks.site_packs > kCachedPacks;
  using Pass = BlockPass<kQ, kR>;
  // Memory keeps up best with one block at a time, fetched two ahead.
  const int together = outgrows_cache ? 1 : blocks_together(blocks);
  alignas(Pass) std::byte room[kMostTogether * sizeof(Pass)];  // a container would clear it
  for (int number = begin; number < end;) {
    const std::span passes(reinterpret_cast<Pass*>(room), std::min(together, end - number));
    Arena arena(scratch);
    for (Pass& pass : passes) {
      if (outgrows_cache && number + 3 < end) prefetch_block(blocks, sites, number + 2);
      new (&pass) Pass(inputs, sites, number++, arena);
    }
    for (Pass& pass : passes) pass.map(nodes);
    if (kR != 0 && blocks.active > 0) visit_nodes(passes, nodes);
    if (nodes.with_gradient) {
      for (Pass& pass : passes) pass.reverse();
      for (Pass& pass : passes) pass.add_gradient(sums, shared_gradient);
    }
    for (Pass& pass : passes) pass.add_value(nodes, sums);
  }
}

void add_density(const BlockInputs& inputs, const Pack* sites, const Nodes& nodes, int begin,
                 int end, Pack* sums, double* shared_gradient, Pack* scratch) {
  auto* kernel = &add_blocks<kDynamic, kDynamic>;
  if constexpr (kParts <= 2) {
    const int q = inputs.blocks->effects;
    const int r = inputs.blocks->active;
    if (q == 1) kernel = r == 0 ? &add_blocks<1, 0> : &add_blocks<1, 1>;
    if (q == 2) kernel = std::array{&add_blocks<2, 0>, &add_blocks<2, 1>, &add_blocks<2, 2>}[r];
    if (q == 3 && r >= 2) kernel = r == 2 ? &add_blocks<3, 2> : &add_blocks<3, 3>;
  }
  kernel(inputs, sites, nodes, begin, end, sums, shared_gradient, scratch);
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(add_density);

void add_block_density(const BlockInputs& inputs, const Pack* sites, const Nodes& nodes, int begin,
                       int end, Pack* sums, double* shared_gradient, Pack* scratch) {
  HWY_DYNAMIC_DISPATCH(add_density)
  (inputs, sites, nodes, begin, end, sums, shared_gradient, scratch);
}

}  // namespace tenon
#endif
