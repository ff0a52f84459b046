// Runs one block's program, forward and in reverse.
#if defined(TENON_LAPLACE_BLOCK_PROGRAM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LAPLACE_BLOCK_PROGRAM_INL
#undef TENON_LAPLACE_BLOCK_PROGRAM_INL
#else
#define TENON_LAPLACE_BLOCK_PROGRAM_INL
#endif

#include "laplace/kernel/kernels.hpp"
#include "laplace/kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {

// Effects are numbered as in the kernels; arrays of active effects alone are passed with the number
// of their first.
class BlockProgram {
 public:
  const Blocks& blocks;
  const Block& block;
  Lanes* const slots;
  Lanes* const adjoints;

  HWY_INLINE BlockProgram(const BlockInputs& inputs, int number, Arena& arena)
      : blocks(*inputs.blocks),
        block(blocks.blocks[number]),
        slots(arena.take(blocks.max_slots)),
        adjoints(arena.take(blocks.max_adjoint_slots)),
        inputs_(inputs),
        precision_(lanes(inputs.precision) + (blocks.baskets.empty() ? 0 : number)),
        data_(lanes(blocks.data.data())),
        runs_(blocks.runs.data()) {}

  // Computes all that does not depend on the effects, and the site's shift `s`.
  HWY_INLINE void start(int r, const Lanes* site, Lanes* s) const {
    const SiteLayout layout(blocks);
    clear(slots, block.linear_slots + 2);  // and both totals
    clear(adjoints, block.adjoint_slots);
    if (!block.clusters.empty()) add_clusters();
    const int coefficients = static_cast<int>(blocks.site_coefficients.size());
    for (int i = 0; i < r; ++i) {
      Lanes sum = site[layout.shift + i];
      const Lanes* slope = site + layout.by_coefficient + i;
      for (int c = 0; c < coefficients; ++c, slope += r)
        sum = plus(sum, all(inputs_.drift[c]), *slope);
      for (int slot = 0; slot < clustered_slots(); ++slot, slope += r) {
        sum = plus(sum, slots[block.gaussian_slots + slot], *slope);
      }
      s[i] = sum;
    }
    for (const Run& run : block.offsets.of(blocks.runs)) add_run(run, all(1), slots);
    add_runs(block.fixed, inputs_.coefficients, 0, slots);
    if (!block.still.empty()) forward(block.still);
  }

  // P and h without the site.
  HWY_INLINE void gaussian_terms(int q, Lanes* p, Lanes* h) const {
    for (int i = 0; i < q; ++i) {
      for (int j = 0; j <= i; ++j) p[i * q + j] = precision_[i * q + j];
      h[i] = all(0);
    }
    for (const GaussianRows& rows : block.gaussian.of(blocks.gaussian_rows)) {
      const Lanes precision = all(inputs_.noise_precision[rows.sheet]);
      const Lanes* cross = data_ + rows.cross_products;
      const std::span<const Run> runs = rows.effects.of(blocks.runs);
      for (const Run& run : runs) {
        h[run.index] = minus(h[run.index], precision, dot(run, slots));
        for (const Run* other = runs.data(); other <= &run; ++other) {
          Lanes& entry = p[run.index * q + other->index];
          entry = plus(entry, precision, *cross++);
        }
      }
    }
  }

  // The Gaussian rows' -t e'e / 2.
  HWY_INLINE Lanes gaussian_value() const {
    Lanes value = all(0);
    for (const GaussianRows& rows : block.gaussian.of(blocks.gaussian_rows)) {
      Lanes squares = all(0);
      for (int slot = rows.first, end = slot + rows.rows; slot < end; ++slot)
        squares = plus(squares, slots[slot], slots[slot]);
      value = minus(value, all(0.5 * inputs_.noise_precision[rows.sheet]), squares);
    }
    return value;
  }

  // Returns the same, sets those rows' adjoints, and adds their precisions' to `noise_sums`.
  HWY_INLINE Lanes reverse_gaussian(int q, const Lanes* h_adjoint, const Lanes* p_adjoint,
                                    Lanes* noise_sums) const {
    Lanes value = all(0);
    for (const GaussianRows& rows : block.gaussian.of(blocks.gaussian_rows)) {
      const Lanes precision = all(inputs_.noise_precision[rows.sheet]);
      const Lanes* cross = data_ + rows.cross_products;
      const std::span<const Run> runs = rows.effects.of(blocks.runs);
      Lanes noise = noise_sums[rows.sheet];
      for (const Run& run : runs) {
        add_run(run, h_adjoint[run.index], adjoints);
        for (const Run* other = runs.data(); other <= &run; ++other) {
          const double copies = other == &run ? 1 : 2;
          noise = plus(noise, copies * p_adjoint[run.index * q + other->index], *cross++);
        }
      }
      Lanes squares = all(0);
      Lanes products = all(0);
      for (int slot = rows.first, end = slot + rows.rows; slot < end; ++slot) {
        const Lanes fixed = slots[slot];
        const Lanes random = adjoints[slot];
        squares = plus(squares, fixed, fixed);
        products = plus(products, fixed, random);
        adjoints[slot] = minus(all(0), precision, fixed + random);
      }
      noise_sums[rows.sheet] = minus(noise - products, all(0.5), squares);
      value = minus(value, 0.5 * precision, squares);
    }
    return value;
  }

  HWY_INLINE void move_effects(int first, const Lanes* change) const {
    add_runs(block.effects, change, first, slots);
  }

  // The moving part of the log likelihood, at the effects reached so far.
  HWY_INLINE Lanes moving_value() const {
    forward(block.moving);
    return slots[block.moving_total.value];
  }
  // Adds `weight` times its gradient to the adjoints.
  HWY_INLINE void reverse_moving(const Lanes& weight) const {
    adjoints[block.moving_total.adjoint] = weight;
    reverse(block.moving);
  }
  HWY_INLINE Lanes still_value() const { return slots[block.still_total.value]; }
  HWY_INLINE void reverse_still(double weight) const {
    adjoints[block.still_total.adjoint] = all(weight);
    reverse(block.still);
  }

  // From the adjoints to the gradients in the effects, coefficients and shared effects.
  HWY_INLINE void effect_gradient(int first, int r, Lanes* gradient) const {
    clear(gradient, r);
    add_products(block.effects, adjoints, first, gradient);
  }
  HWY_INLINE void add_coefficient_gradient(Lanes* sums) const {
    add_products(block.fixed, adjoints, 0, sums);
  }
  void add_shared_gradient(double* gradient) const {
    for (const ClusterRun& run : block.clusters.of(blocks.cluster_runs)) {
      const int32_t* level = blocks.levels.data() + run.levels;
      const auto scatter = [&](const Lanes& values) {
        Pack share;
        *lanes(&share) = values;
        for (const double x : share.lane) gradient[*level++] += x;
      };
      if (run.nested) {
        scatter(dot(run, adjoints));
        continue;
      }
      const Lanes* value = data_ + run.values.offset;
      const int stride = run.values.stride;
      for (int slot = run.first, end = slot + run.rows; slot < end; ++slot, value += stride) {
        scatter(*value * adjoints[slot]);
      }
    }
  }

  // The reverse of start()'s work on the shift. Call it after add_coefficient_gradient().
  HWY_INLINE void reverse_shift(int r, const Lanes* site, const Lanes* s_adjoint,
                                Lanes* coefficient_sums) const {
    if (r == 0) return;
    const SiteLayout layout(blocks);
    const Lanes* slope = site + layout.by_coefficient;
    for (const int coefficient : blocks.site_coefficients) {
      Lanes sum = coefficient_sums[coefficient];
      for (int i = 0; i < r; ++i) sum = plus(sum, s_adjoint[i], *slope++);
      coefficient_sums[coefficient] = sum;
    }
    for (int slot = 0; slot < clustered_slots(); ++slot) {
      Lanes& sum = adjoints[block.gaussian_slots + slot];
      for (int i = 0; i < r; ++i) sum = plus(sum, s_adjoint[i], *slope++);
    }
  }

  // The slots after the Gaussian ones, if the site follows their shared effects.
  int clustered_slots() const {
    return blocks.clustered_sites ? block.linear_slots - block.gaussian_slots : 0;
  }

  void add_clusters() const {
    const double* shared = inputs_.shared;
    for (const ClusterRun& run : block.clusters.of(blocks.cluster_runs)) {
      const int32_t* level = blocks.levels.data() + run.levels;
      if (run.nested) {
        add_run(run, gather(shared, level), slots);
        continue;
      }
      const Lanes* value = data_ + run.values.offset;
      const int stride = run.values.stride;
      for (int slot = run.first, end = slot + run.rows; slot < end; ++slot, value += stride) {
        slots[slot] = plus(slots[slot], *value, gather(shared, level));
        level += kLanes;
      }
    }
  }

  template <class AnyRun>
  HWY_INLINE void add_run(const AnyRun& run, const Lanes factor, Lanes* target) const {
    const Lanes* value = data_ + run.values.offset;
    const int stride = run.values.stride;
    for (Lanes *slot = target + run.first, *end = slot + run.rows; slot != end; ++slot) {
      *slot = plus(*slot, factor, *value);
      value += stride;
    }
  }

  void forward(const Slice<Instruction>& steps) const {
    for (const Instruction& step : steps.of(blocks.steps)) {
      if (step.function != nullptr) {
        call(step);
        continue;
      }
      Lanes sum = step.starts_sum ? all(0) : slots[step.output.value];
      const Lanes* term = read(step.inputs[0]);
      const Lanes* weight = data_ + step.weights.offset;
      for (int row = 0; row < step.rows; ++row) {
        sum = plus(sum, weight[row * step.weights.stride], term[row * step.inputs[0].stride]);
      }
      slots[step.output.value] = sum;
    }
  }

 private:
  // The columns of a panel, a row at a time.
  template <int kCount>
  struct Panel {
    const Lanes* column[kCount];
    ptrdiff_t stride[kCount];

    HWY_INLINE Panel(const Run* runs, const Lanes* data) {
      TENON_UNROLLED for (int k = 0; k < kCount; ++k) {
        column[k] = data + runs[k].values.offset;
        stride[k] = runs[k].values.stride;
      }
    }
    HWY_INLINE const Lanes& next(int k) {
      column[k] += stride[k];
      return column[k][-stride[k]];
    }
  };

  template <int kCount, class Factor>
  HWY_INLINE void add_panel(const Run* runs, const Factor* factors, int first,
                            Lanes* target) const {
    Panel<kCount> panel(runs, data_);
    Lanes factor[kCount];
    TENON_UNROLLED for (int k = 0; k < kCount; ++k) factor[k] = all(factors[runs[k].index - first]);
    for (Lanes *slot = target + runs->first, *end = slot + runs->rows; slot != end; ++slot) {
      Lanes sum = *slot;
      TENON_UNROLLED for (int k = 0; k < kCount; ++k) sum = plus(sum, factor[k], panel.next(k));
      *slot = sum;
    }
  }

  template <int kCount>
  HWY_INLINE void multiply_panel(const Run* runs, const Lanes* source, int first,
                                 Lanes* sums) const {
    Panel<kCount> panel(runs, data_);
    Lanes sum[kCount];
    TENON_UNROLLED for (int k = 0; k < kCount; ++k) sum[k] = all(0);
    for (const Lanes *slot = source + runs->first, *end = slot + runs->rows; slot != end; ++slot) {
      TENON_UNROLLED for (int k = 0; k < kCount; ++k) sum[k] = plus(sum[k], *slot, panel.next(k));
    }
    TENON_UNROLLED for (int k = 0; k < kCount; ++k) {
      Lanes& total = sums[runs[k].index - first];
      total = total + sum[k];
    }
  }

  // target += each run times factors[its index - first]
  template <class Factor>
  HWY_INLINE void add_runs(Slice<Run> slice, const Factor* factors, int first,
                           Lanes* target) const {
    static_assert(kMaxPanel == 4);
    for (const Run *run = runs_ + slice.begin, *end = runs_ + slice.end; run != end;
         run += run->panel) {
      if (run->panel == 1)
        add_panel<1>(run, factors, first, target);
      else if (run->panel == 2)
        add_panel<2>(run, factors, first, target);
      else if (run->panel == 3)
        add_panel<3>(run, factors, first, target);
      else
        add_panel<4>(run, factors, first, target);
    }
  }

  // sums[a run's index - first] += its inner product with the source
  HWY_INLINE void add_products(Slice<Run> slice, const Lanes* source, int first,
                               Lanes* sums) const {
    for (const Run *run = runs_ + slice.begin, *end = runs_ + slice.end; run != end;
         run += run->panel) {
      if (run->panel == 1)
        multiply_panel<1>(run, source, first, sums);
      else if (run->panel == 2)
        multiply_panel<2>(run, source, first, sums);
      else if (run->panel == 3)
        multiply_panel<3>(run, source, first, sums);
      else
        multiply_panel<4>(run, source, first, sums);
    }
  }

  template <class AnyRun>
  HWY_INLINE Lanes dot(const AnyRun& run, const Lanes* source) const {
    const Lanes* value = data_ + run.values.offset;
    Lanes sum = all(0);
    for (int row = 0; row < run.rows; ++row, value += run.values.stride) {
      sum = plus(sum, *value, source[run.first + row]);
    }
    return sum;
  }

  HWY_INLINE const Lanes* read(const SlotColumn& operand) const {
    return (operand.adjoint == SlotColumn::kConstant ? data_ : slots) + operand.value;
  }

  HWY_INLINE void call(const Instruction& step) const {
    RowBatch batch;
    batch.rows = step.rows;
    for (int k = 0; k < step.function->variables + step.function->constants; ++k) {
      batch.input[k] = reinterpret_cast<const Pack*>(read(step.inputs[k]));
      batch.stride[k] = step.inputs[k].stride;
    }
    batch.output = packs(slots + step.output.value);
    if (step.only_summed) {
      batch.summed = blocks.data.data() + step.weights.offset;
      batch.summed_stride = step.weights.stride;
    }
    step.function->run(batch);
  }

  // Leaves the steps' own adjoints at zero, ready for another node.
  void reverse(const Slice<Instruction>& steps) const {
    for (uint32_t s = steps.end; s-- > steps.begin;) {
      const Instruction& step = blocks.steps[s];
      if (step.function != nullptr) {
        reverse_call(step);
      } else {
        reverse_sum(step);
      }
    }
  }

  HWY_INLINE void reverse_call(const Instruction& step) const {
    const int rows = step.rows;
    Lanes* seed = adjoints + step.output.adjoint;
    const Lanes* partial = slots + step.output.value;
    for (int k = 0, count = step.function->variables; k < count; ++k) {
      const SlotColumn input = step.inputs[k];
      partial += rows;
      if (input.adjoint == SlotColumn::kConstant) continue;
      Lanes* target = adjoints + input.adjoint;
      if (input.stride == 0) {
        Lanes sum = *target;
        for (int row = 0; row < rows; ++row) sum = plus_unless_zero(sum, seed[row], partial[row]);
        *target = sum;
      } else {
        for (int row = 0; row < rows; ++row) {
          target[row] = plus_unless_zero(target[row], seed[row], partial[row]);
        }
      }
    }
    clear(seed, rows);
  }

  HWY_INLINE void reverse_sum(const Instruction& step) const {
    const Lanes seed = adjoints[step.output.adjoint];
    if (step.starts_sum) adjoints[step.output.adjoint] = all(0);
    const SlotColumn term = step.inputs[0];
    if (term.adjoint == SlotColumn::kConstant) return;
    const Lanes* weight = data_ + step.weights.offset;
    const int stride = step.weights.stride;
    Lanes* target = adjoints + term.adjoint;
    for (int rows = step.rows; rows > 0; --rows, weight += stride, target += term.stride) {
      *target = plus(*target, seed, *weight);
    }
  }

  const BlockInputs& inputs_;
  const Lanes* precision_;
  const Lanes* data_;
  const Run* runs_;
};

}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
