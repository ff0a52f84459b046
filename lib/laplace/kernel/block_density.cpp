// The log density of blocks and its gradient; kernels.hpp has the mathematics.
#include "laplace/kernel/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplace/kernel/block_density.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/cache_control.h>

#include "laplace/kernel/block_program-inl.hpp"
#include "laplace/kernel/effect_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

// The integral over z of exp(residual), where residual = l(b) - s'b + b'Cb / 2, with the moments of
// the residual's gradient that the reverse pass needs. The program's adjoints gather l's.
template <int kR>
class NodeSums {
 public:
  Local<kR> mean_effect;
  Local<kR> mean_score;
  Local<squared(kR)> z_score;

  // `w` and `m` start at the first active effect.
  HWY_INLINE NodeSums(const BlockProgram& program, int q, int r, const Lanes* w, const Lanes* m,
                      const Lanes* curvature, const Lanes* s, Arena& arena)
      : mean_effect(arena, r),
        mean_score(arena, r),
        z_score(arena, r * r),
        program_(program),
        q_(q),
        r_(r),
        w_(w),
        m_(m),
        curvature_(curvature),
        s_(s),
        b_(arena, r),
        site_score_(arena, r),
        pulled_(arena, r),
        pulled_before_(arena, r),
        next_(arena, r) {
    for (int i = 0; i < r; ++i) mean_effect[i] = mean_score[i] = b_[i] = pulled_before_[i] = all(0);
    for (int i = 0; i < r * r; ++i) z_score[i] = all(0);
  }

  // At one z, with its normal density; returns the logarithm.
  HWY_INLINE Lanes at(const Lanes* z, Lanes* z_gradient) {
    Lanes value = residual(z);
    add_moments(z, all(1));
    lower_times(r(), w_, q_, mean_score, next_);
    for (int i = 0; i < r(); ++i) {
      value = minus(value, 0.5 * z[i], z[i]);
      z_gradient[i] = next_[i] - z[i];
    }
    return value;
  }

  HWY_INLINE Lanes over(const Nodes& nodes, size_t block) {
    constexpr double kNegligible = -700;
    Lanes reference = all(0);  // the first node's value, which a rule puts nearest the centre
    Lanes total = all(0);
    const SubjectRule& rule = *nodes.rule;
    const int size = rule.size();
    const size_t first = block % rule.variants * size;
    for (int node = 0; node < size; ++node) {
      const Lanes* z = lanes(rule.nodes.data()) + (first + node) * r();
      const Lanes value = residual(z) + lanes(rule.log_weights.data())[first + node];
      if (node == 0) reference = value;
      const Lanes excess = value - reference;
      const Lanes weight = if_less(all(kNegligible), excess, exp(excess), all(0));
      total = total + weight;
      if (nodes.running_totals != nullptr) lanes(nodes.running_totals)[block * size + node] = total;
      if (nodes.with_gradient) add_moments(z, weight);
    }
    const Lanes scale = 1 / total;
    for (int i = 0; i < r(); ++i) {
      mean_effect[i] = scale * mean_effect[i];
      mean_score[i] = scale * mean_score[i];
    }
    for (int i = 0; i < r() * r(); ++i) z_score[i] = scale * z_score[i];
    for (int slot = program_.block.gaussian_slots; slot < program_.block.adjoint_slots; ++slot) {
      program_.adjoints[slot] = scale * program_.adjoints[slot];
    }
    return reference + log(total);
  }

 private:
  HWY_INLINE int r() const { return kR < 0 ? r_ : kR; }

  HWY_INLINE Lanes residual(const Lanes* z) {
    upper_times(r(), w_, q_, z, next_);
    for (int i = 0; i < r(); ++i) {
      const Lanes b = m_[i] + next_[i];
      next_[i] = b - b_[i];
      b_[i] = b;
    }
    program_.move_effects(q_ - r(), next_);
    Lanes site_value = all(0);
    for (int i = 0; i < r(); ++i) {
      Lanes score = s_[i];
      for (int j = 0; j < r(); ++j) score = minus(score, curvature_[i * r() + j], b_[j]);
      site_score_[i] = score;
      site_value = plus(site_value, score + s_[i], b_[i]);
    }
    return minus(program_.moving_value(), all(0.5), site_value);
  }

  // The adjoints add up over nodes, so this node's weighted score is the rise in their sum.
  HWY_INLINE void add_moments(const Lanes* z, const Lanes& weight) {
    program_.reverse_moving(weight);
    program_.effect_gradient(q_ - r(), r(), pulled_);
    for (int j = 0; j < r(); ++j) {
      const Lanes score = minus(pulled_[j] - pulled_before_[j], weight, site_score_[j]);
      pulled_before_[j] = pulled_[j];
      mean_effect[j] = plus(mean_effect[j], weight, b_[j]);
      mean_score[j] = mean_score[j] + score;
      for (int i = j; i < r(); ++i) z_score[i * r() + j] = plus(z_score[i * r() + j], z[i], score);
    }
  }

  const BlockProgram& program_;
  const int q_;
  const int r_;
  const Lanes* w_;
  const Lanes* m_;
  const Lanes* curvature_;
  const Lanes* s_;
  Local<kR> b_;
  Local<kR> site_score_;
  Local<kR> pulled_;
  Local<kR> pulled_before_;
  Local<kR> next_;
};

HWY_INLINE void write_map(int q, const Lanes* m, const Lanes* w, Lanes* out) {
  for (int i = 0; i < q; ++i) {
    out[i] = m[i];
    for (int j = 0; j < q; ++j) out[q + i * q + j] = j <= i ? w[i * q + j] : all(0);
  }
}

template <int kQ, int kR>
HWY_INLINE void add_block(const BlockInputs& inputs, const Pack* sites, const Nodes& nodes,
                          size_t number, Lanes* sums, double* shared_gradient, Arena arena) {
  const BlockProgram program(inputs, static_cast<int>(number), arena);
  const int q = kQ < 0 ? program.blocks.effects : kQ;
  const int r = kR < 0 ? program.blocks.active : kR;
  const int first = q - r;
  const SumsLayout layout(program.blocks);
  const Lanes* site = lanes(sites) + program.block.site;
  Local<squared(kQ)> p(arena, q * q);
  Local<squared(kQ)> w(arena, q * q);
  Local<kQ> h(arena, q);
  Local<kQ> m(arena, q);
  Local<kR> s(arena, r);

  program.start(r, site, s);
  program.gaussian_terms(q, p, h);
  add_site(q, r, site, s, p, h);
  Lanes value = factorise(q, p, w) + program.still_value();
  solve(q, w, h, m);
  for (int i = 0; i < q; ++i) value = plus(value, 0.5 * h[i], m[i]);
  if (nodes.maps != nullptr) write_map(q, m, w, lanes(nodes.maps) + number * (q + q * q));

  const int corner = r > 0 ? first * q + first : 0;
  NodeSums<kR> moments(program, q, r, w + corner, m + first, site, s, arena);
  if (r > 0 && nodes.rule != nullptr) {
    value = value + moments.over(nodes, number);
  } else if (r > 0) {
    value = value + moments.at(lanes(nodes.z) + number * r, lanes(nodes.z_gradient) + number * r);
  }

  if (nodes.with_gradient) {
    Lanes* h_adjoint = h;
    Lanes* p_adjoint = p;
    reverse_map(q, r, w, m, 1, moments.mean_score, moments.z_score, h_adjoint, p_adjoint);
    for (int i = 0; i < q; ++i) {
      Lanes* row = sums + layout.precision + i * q;
      for (int j = 0; j <= i; ++j) row[j] = row[j] + p_adjoint[i * q + j];
    }
    value =
        value + program.reverse_gaussian(q, h_adjoint, p_adjoint, sums + layout.noise_precision);
    if (!program.block.still.empty()) program.reverse_still(1);
    program.add_coefficient_gradient(sums + SumsLayout::coefficients);
    for (int i = 0; i < r; ++i) s[i] = h_adjoint[first + i] - moments.mean_effect[i];
    program.reverse_shift(r, site, s, sums + SumsLayout::coefficients);
    if (!program.block.clusters.empty()) program.add_shared_gradient(shared_gradient);
  } else {
    value = value + program.gaussian_value();
  }

  sums[SumsLayout::value] = sums[SumsLayout::value] + value;
  if (nodes.subject_values != nullptr) lanes(nodes.subject_values)[number] = value;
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
  for (int number = begin; number < end; ++number) {
    if (outgrows_cache && number + 2 < end) prefetch_block(blocks, sites, number + 1);
    add_block<kQ, kR>(inputs, sites, nodes, number, lanes(sums), shared_gradient, Arena(scratch));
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

size_t kernel_scratch(const Blocks& blocks) {
  const size_t q = blocks.effects;
  return blocks.max_slots + 2 * (blocks.max_adjoint_slots + blocks.coefficients) + 8 * q * q +
         16 * q;
}

}  // namespace tenon
#endif
