// Fits sites and probes curvature. Second derivatives are differences of gradients: they only
// choose coordinates, so families need not supply them.
#include "laplace/kernel/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "laplace/kernel/block_sites.cpp"
#include <hwy/foreach_target.h>

#include "laplace/kernel/block_program-inl.hpp"
#include "laplace/kernel/effect_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::HWY_NAMESPACE {
namespace {

constexpr double kDifference = 1e-5;  // in standard deviations

// One block's subjects, each as a function of its effects.
class Conditional {
 public:
  const BlockProgram program;
  const int q;
  const int r;
  const int first;  // active effect
  Lanes* const s;
  Lanes* const l;
  Lanes* const w;
  Lanes* const mean;
  Lanes* const score;  // of the non-Gaussian rows, after differentiate()

  Conditional(const BlockInputs& inputs, int block, const Lanes* sites, Arena& arena)
      : program(inputs, block, arena),
        q(program.blocks.effects),
        r(program.blocks.active),
        first(q - r),
        s(arena.take(r)),
        l(arena.take(q * q)),
        w(arena.take(q * q)),
        mean(arena.take(q)),
        score(arena.take(r)),
        site_(sites + program.block.site),
        p_(arena.take(q * q)),
        h_(arena.take(q)),
        reached_(arena.take(r)),
        change_(arena.take(r)) {
    program.start(r, site_, s);
    program.gaussian_terms(q, p_, h_);
    clear(reached_, r);
    solve_map();
  }

  // L, W and the mean, from the site's curvature and `s`.
  void solve_map() const {
    std::copy_n(p_, q * q, l);
    std::copy_n(h_, q, mean);
    add_site(q, r, site_, s, l, mean);
    factorise(q, l, w);
    solve(q, w, mean, mean);
  }

  Lanes log_density(const Lanes* b) const {
    for (int i = 0; i < r; ++i) {
      change_[i] = b[first + i] - reached_[i];
      reached_[i] = b[first + i];
    }
    program.move_effects(first, change_);
    Lanes value = program.moving_value();
    for (int i = 0; i < q; ++i) {
      Lanes slope = minus(h_[i], 0.5 * p_[i * q + i], b[i]);
      for (int j = 0; j < i; ++j) slope = minus(slope, p_[i * q + j], b[j]);
      value = plus(value, slope, b[i]);
    }
    return value;
  }

  // The moving terms' adjoints and score, where log_density() was last taken.
  void differentiate() const {
    clear(program.adjoints, program.block.adjoint_slots);
    program.reverse_moving(all(1));
    program.reverse_still(0);
    program.effect_gradient(first, r, score);
  }

 private:
  const Lanes* site_;
  Lanes* p_;
  Lanes* h_;
  Lanes* reached_;
  Lanes* change_;
};

class SiteFitter {
 public:
  SiteFitter(const BlockInputs& inputs, int block, Lanes* sites, Arena& arena)
      : subject_(inputs, block, sites, arena),
        program_(subject_.program),
        layout_(program_.blocks),
        q_(subject_.q),
        r_(subject_.r),
        site_(sites + program_.block.site),
        b_(arena.take(q_)),
        trial_(arena.take(q_)),
        score_(arena.take(r_)),
        whitened_(arena.take(r_ * r_)),
        work_(arena.take(2 * r_ * r_)),
        coefficient_gradient_(arena.take(program_.blocks.coefficients)) {}

  void fit(SiteFit how) {
    constexpr int kMaxIterations = 100;
    constexpr double kFar = 1e3;
    // Start at the old site's prediction, or at zero where that is far better.
    clear(trial_, q_);
    value_ = all(-kVecInfinity);
    std::copy_n(trial_, q_, b_);
    std::copy_n(subject_.mean, q_, trial_);
    if (!all_less(all(-kFar), take_if_higher())) {
      clear(trial_, q_);
      take_if_higher();
    }
    for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      expand();
      if (!advance(how.tolerance)) break;
    }
    if (how.recentred) recentre();
    finish();
  }

 private:
  // Moves the site's centre from the mode toward the mean: to where the score, averaged over three
  // Gauss-Hermite nodes along each axis, balances the prior.
  void recentre() {
    constexpr double kMostMove = 0.5;  // in standard deviations
    const int first = subject_.first;
    const Lanes* w = subject_.w + first * q_ + first;
    clear(score_, r_);
    const auto add_score = [&](int axis, double step, double weight) {
      std::copy_n(b_, q_, trial_);
      for (int i = 0; i <= axis; ++i)
        trial_[first + i] = plus(b_[first + i], all(step), w[axis * q_ + i]);
      subject_.log_density(trial_);
      subject_.differentiate();
      for (int i = 0; i < r_; ++i) score_[i] = plus(score_[i], all(weight), subject_.score[i]);
    };
    add_score(0, 0, 1 - r_ / 3.0);
    for (int axis = 0; axis < r_; ++axis) {
      for (const double step : {-std::numbers::sqrt3, std::numbers::sqrt3})
        add_score(axis, step, 1.0 / 6);
    }
    Lanes* const old_shift = work_;
    std::copy_n(subject_.s, r_, old_shift);
    set_shift();
    // A steep wall at a node must not throw the centre far.
    const Lanes distance = sqrt(squared_distance_to_mean());
    const Lanes share = if_less(distance, all(kMostMove), all(1),
                                if_less(distance, all(kVecInfinity), kMostMove / distance, all(0)));
    for (int i = 0; i < r_; ++i) {
      subject_.s[i] = plus_unless_zero(old_shift[i], share, subject_.s[i] - old_shift[i]);
    }
  }

  // From b, in standard deviations.
  Lanes squared_distance_to_mean() {
    for (int i = 0; i < q_; ++i) trial_[i] = subject_.mean[i] - b_[i];
    upper_times(q_, subject_.l, q_, trial_, trial_);
    Lanes distance = all(0);
    for (int i = 0; i < q_; ++i) distance = plus(distance, trial_[i], trial_[i]);
    return distance;
  }

  // Moves to the trial in the lanes where it is higher; returns the values reached.
  Lanes take_if_higher() {
    const Lanes value = subject_.log_density(trial_);
    for (int i = 0; i < q_; ++i) b_[i] = if_less(value_, value, trial_[i], b_[i]);
    value_ = if_less(value_, value, value, value_);
    return value_;
  }

  // A Newton step with backtracking. Returns false if no lane needs, or gains from, one.
  bool advance(double tolerance) {
    constexpr int kMaxBacktracks = 30;
    const Lanes distance = squared_distance_to_mean();
    // The share of its step that each lane tries; zero once it is content.
    Lanes share = if_less(all(tolerance * tolerance), distance, all(1), all(0));
    bool gained = false;
    for (int attempt = 0; attempt < kMaxBacktracks && !all_less(share, all(1e-300)); ++attempt) {
      for (int i = 0; i < q_; ++i) {
        trial_[i] = plus_unless_zero(b_[i], share, subject_.mean[i] - b_[i]);
      }
      const Lanes before = value_;
      const Lanes after = take_if_higher();
      gained = gained || !all_less(if_less(before, after, share, all(0)), all(1e-300));
      share = if_less(before, after, all(0), 0.25 * share);
    }
    return gained;
  }

  // The site at b, from steps along the columns of W', which have unit length under the last site.
  void expand() {
    const int first = subject_.first;
    const Lanes* l = subject_.l + first * q_ + first;
    const Lanes* w = subject_.w + first * q_ + first;
    Lanes* slopes = site_ + layout_.by_coefficient;
    clear(slopes, slope_count() * r_);
    subject_.log_density(b_);
    subject_.differentiate();
    std::copy_n(subject_.score, r_, score_);
    add_slopes(0, r_, -1 / kDifference);
    for (int j = 0; j < r_; ++j) {
      std::copy_n(b_, q_, trial_);
      for (int i = 0; i <= j; ++i) {
        trial_[first + i] = plus(b_[first + i], all(kDifference), w[j * q_ + i]);
      }
      subject_.log_density(trial_);
      subject_.differentiate();
      add_slopes(j, j + 1, 1 / kDifference);
      Lanes* row = whitened_ + j * r_;
      for (int i = 0; i < r_; ++i) row[i] = (1 / kDifference) * (score_[i] - subject_.score[i]);
      lower_times(r_, w, q_, row, row);
    }
    for (int k = 0; k < slope_count(); ++k)
      lower_times(r_, l, q_, slopes + k * r_, slopes + k * r_);
    make_positive();
    unwhiten_curvature(l);
    set_shift();
  }

  // So that the site has the slope `score_` at b.
  void set_shift() {
    const int first = subject_.first;
    for (int i = 0; i < r_; ++i) {
      Lanes shift = score_[i];
      for (int j = 0; j < r_; ++j) shift = plus(shift, site_[i * r_ + j], b_[first + j]);
      subject_.s[i] = shift;
    }
    subject_.solve_map();
  }

  int slope_count() const {
    return static_cast<int>(program_.blocks.site_coefficients.size()) + program_.clustered_slots();
  }

  // Adds `factor` times the gradient in coefficients and slots to directions [begin, end).
  void add_slopes(int begin, int end, double factor) {
    clear(coefficient_gradient_, program_.blocks.coefficients);
    program_.add_coefficient_gradient(coefficient_gradient_);
    const std::vector<int>& coefficients = program_.blocks.site_coefficients;
    const int count = static_cast<int>(coefficients.size());
    for (int k = 0; k < slope_count(); ++k) {
      const Lanes gradient = k < count
                                 ? coefficient_gradient_[coefficients[k]]
                                 : program_.adjoints[program_.block.gaussian_slots + k - count];
      Lanes* slope = site_ + layout_.by_coefficient + k * r_;
      for (int j = begin; j < end; ++j) slope[j] = plus(slope[j], all(factor), gradient);
    }
  }

  // P must be positive definite at every value of the parameters, so the curvature is raised until
  // it is, by the smallest of a ladder of multiples of the identity.
  void make_positive() {
    constexpr int kMaxRaises = 20;
    Lanes size = all(0);
    for (int i = 0; i < r_ * r_; ++i) size = size + abs(whitened_[i]);
    Lanes ridge = plus(all(1e-50), all(1e-4), size);
    for (int raise = 0; raise < kMaxRaises; ++raise) {
      for (int i = 0; i < r_; ++i) {
        for (int j = 0; j <= i; ++j) {
          work_[i * r_ + j] = 0.5 * (whitened_[i * r_ + j] + whitened_[j * r_ + i]);
        }
        work_[i * r_ + i] = work_[i * r_ + i] + ridge;
      }
      const Lanes log_det = factorise(r_, work_, work_ + r_ * r_);
      if (all_less(log_det, all(kVecInfinity))) break;
      ridge = if_less(log_det, all(kVecInfinity), ridge, 2 * ridge);
    }
  }

  // C = (L R)(L R)', where R is the whitened curvature's Cholesky factor.
  void unwhiten_curvature(const Lanes* l) {
    Lanes* root = work_ + r_ * r_;
    for (int i = 0; i < r_; ++i) {
      for (int j = 0; j <= i; ++j) {
        Lanes sum = all(0);
        for (int k = j; k <= i; ++k) sum = plus(sum, l[i * q_ + k], work_[k * r_ + j]);
        root[i * r_ + j] = sum;
      }
      for (int j = 0; j <= i; ++j) {
        Lanes sum = all(0);
        for (int k = 0; k <= j; ++k) sum = plus(sum, root[i * r_ + k], root[j * r_ + k]);
        site_[i * r_ + j] = site_[j * r_ + i] = sum;
      }
    }
  }

  // Writes the shift, and gives no site to a subject whose expansion failed.
  void finish() {
    Lanes* shift = site_ + layout_.shift;
    std::copy_n(subject_.s, r_, shift);
    clear(program_.slots, program_.block.linear_slots);
    program_.add_clusters();
    for (int slot = 0; slot < program_.clustered_slots(); ++slot) {
      const Lanes part = program_.slots[program_.block.gaussian_slots + slot];
      const Lanes* slope = site_ + layout_.by_slot + slot * r_;
      for (int i = 0; i < r_; ++i) shift[i] = minus(shift[i], part, slope[i]);
    }
    const int count = layout_.by_coefficient + slope_count() * r_;
    Lanes size = all(0);
    for (int i = 0; i < count; ++i) size = size + abs(site_[i]);
    for (int i = 0; i < count; ++i) site_[i] = if_less(size, all(kVecInfinity), site_[i], all(0));
  }

  const Conditional subject_;
  const BlockProgram& program_;
  const SiteLayout layout_;
  const int q_;
  const int r_;
  Lanes* site_;
  Lanes* b_;
  Lanes* trial_;
  Lanes* score_;
  Lanes* whitened_;
  Lanes* work_;
  Lanes* coefficient_gradient_;
  Lanes value_ = all(0);
};

void fit_sites(const BlockInputs& inputs, SiteFit how, int begin, int end, Pack* sites,
               Pack* scratch) {
  for (int block = begin; block < end; ++block) {
    Arena arena(scratch);
    SiteFitter(inputs, block, lanes(sites), arena).fit(how);
  }
}

void probe_coupling(const BlockInputs& inputs, const Pack* sites, int block, Pack* coupling,
                    Pack* scratch) {
  Arena arena(scratch);
  const Conditional subject(inputs, block, lanes(sites), arena);
  const BlockProgram& program = subject.program;
  const Blocks& blocks = program.blocks;
  const int q = subject.q;
  Lanes* out = lanes(coupling);
  clear(out, program.block.linear_slots * q);
  for (const GaussianRows& rows : program.block.gaussian.of(blocks.gaussian_rows)) {
    for (const Run& run : rows.effects.of(blocks.runs)) {
      const Lanes* value = lanes(blocks.data.data()) + run.values.offset;
      for (int row = 0; row < run.rows; ++row) {
        out[(run.first + row) * q + run.index] =
            -inputs.noise_precision[rows.sheet] * value[row * run.values.stride];
      }
    }
  }
  const Lanes* slope = lanes(sites) + program.block.site + SiteLayout(blocks).by_slot;
  for (int slot = 0; slot < program.clustered_slots(); ++slot) {
    std::copy_n(slope + slot * subject.r, subject.r,
                out + (program.block.gaussian_slots + slot) * q + subject.first);
  }
  for (int slot = 0; slot < program.block.linear_slots; ++slot) {
    lower_times(q, subject.w, q, out + slot * q, out + slot * q);
  }
}

void probe_response(const BlockInputs& inputs, const Pack* sites, int block, const ClusterRun& run,
                    Pack* response, Pack* scratch) {
  Arena arena(scratch);
  const Conditional subject(inputs, block, lanes(sites), arena);
  const BlockProgram& program = subject.program;
  const int slots = program.block.linear_slots;
  Lanes* out = lanes(response);
  clear(out, slots);
  for (const GaussianRows& rows : program.block.gaussian.of(program.blocks.gaussian_rows)) {
    if (rows.first != run.first) continue;
    program.add_run(run, all(-inputs.noise_precision[rows.sheet]), out);
    return;
  }
  // Central differences, with a step that is small in each lane's own terms.
  Lanes size = all(1e-100);
  for (int row = 0; row < run.rows; ++row) {
    const Lanes value =
        abs(lanes(program.blocks.data.data())[run.values.offset + row * run.values.stride]);
    size = if_less(size, value, value, size);
  }
  const Lanes step = kDifference / size;
  for (const double side : {1.0, -1.0}) {
    program.add_run(run, (side > 0 ? 1 : -2) * step, program.slots);
    program.forward(program.block.still);
    subject.log_density(subject.mean);
    clear(program.adjoints, program.block.adjoint_slots);
    program.reverse_moving(all(1));
    program.reverse_still(1);
    for (int slot = 0; slot < slots; ++slot) {
      out[slot] = plus(out[slot], (0.5 * side) / step, program.adjoints[slot]);
    }
  }
}

}  // namespace
}  // namespace tenon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon {

HWY_EXPORT(fit_sites);
HWY_EXPORT(probe_coupling);
HWY_EXPORT(probe_response);

void fit_block_sites(const BlockInputs& inputs, SiteFit how, int begin, int end, Pack* sites,
                     Pack* scratch) {
  HWY_DYNAMIC_DISPATCH(fit_sites)(inputs, how, begin, end, sites, scratch);
}

void probe_block_coupling(const BlockInputs& inputs, const Pack* sites, int block, Pack* coupling,
                          Pack* scratch) {
  HWY_DYNAMIC_DISPATCH(probe_coupling)(inputs, sites, block, coupling, scratch);
}

void probe_block_response(const BlockInputs& inputs, const Pack* sites, int block,
                          const ClusterRun& run, Pack* response, Pack* scratch) {
  HWY_DYNAMIC_DISPATCH(probe_response)(inputs, sites, block, run, response, scratch);
}

}  // namespace tenon
#endif
