#include "laplace/field_precision.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/parallel.hpp"

namespace tenon {
namespace {

constexpr int kProbePasses = 4;  // about what measuring a block's curvature costs

double weight_of(const Blocks& blocks, const ClusterRun& run, int row, int lane) {
  return blocks.data[run.values.offset + row * run.values.stride][lane];
}

int effect_of(const Blocks& blocks, const ClusterRun& run, int row, int lane) {
  return blocks.levels[run.levels + size_t(row) * kLanes + lane];
}

}  // namespace

FieldPrecision::FieldPrecision(const ParameterMap& parameters,
                               std::vector<const SharedFactor*> factors)
    : factors_(std::move(factors)), field_index_(parameters.shared_count(), -1) {
  for (const SharedFactor* factor : factors_) {
    for (int k = 0; k < factor->levels * factor->covariance.size(); ++k) {
      field_index_[factor->offset + k] = size_++;
    }
  }
}

bool FieldPrecision::update(const NestedDensity& density, std::span<const double> point,
                            NestedDensity::Workspace& workspace) {
  diagonal_.assign(size_, 0);
  off_diagonal_.clear();
  subject_start_ = {0};
  touched_.clear();
  coupling_.clear();
  add_priors(point);
  density.move_to(point, workspace);
  const Blocks& blocks = density.blocks();
  const int threads = density.threads_for(kProbePasses, workspace);
  // A few chunks at a time, whose parts are still in cache when they are added.
  std::vector<Part> parts(threads > 1 ? 4 * threads : 1);
  for (int first = 0; first < blocks.chunks(); first += static_cast<int>(parts.size())) {
    const int count = std::min(static_cast<int>(parts.size()), blocks.chunks() - first);
    parallel_for(count, threads, [&](int task, int thread) {
      Probe probe{density.inputs(point, workspace), density.sites(workspace).packs.data(),
                  workspace.scratch.data() + thread * kernel_scratch(blocks)};
      Part& part = parts[task] = {};
      const int chunk = first + task;
      for (int block = blocks.chunk_start[chunk]; block < blocks.chunk_start[chunk + 1]; ++block) {
        add_rows(block, probe, part);
        if (blocks.effects > 0) add_subjects(block, probe, part);
      }
    });
    for (int task = 0; task < count; ++task) add_part(parts[task]);
  }
  assemble(blocks.effects, threads);

  // Away from the mode, a likelihood that is not log-concave can make the matrix indefinite.
  constexpr int kMaxRaises = 12;
  for (int raise = 0; !cholesky_->factorize(values_, threads); ++raise) {
    if (raise == kMaxRaises) return false;
    for (int column = 0; column < size_; ++column) {
      double& diagonal = values_[column_start_[column]];
      diagonal = std::abs(diagonal) * (1 + std::ldexp(0.01, raise));
    }
  }
  return true;
}

double FieldPrecision::within_level(int row, int column) const {
  return values_[column_start_[column] + row - column];
}

void FieldPrecision::add_direct(int row, int column, double value) {
  if (row == column) diagonal_[row] += value;
  if (row > column) off_diagonal_.push_back({row, column, value});
}

void FieldPrecision::add_part(const Part& part) {
  for (const Entry& entry : part.direct) add_direct(entry.row, entry.column, entry.value);
  for (const int end : part.subject_end) {
    subject_start_.push_back(static_cast<int>(touched_.size()) + end);
  }
  touched_.insert(touched_.end(), part.touched.begin(), part.touched.end());
  coupling_.insert(coupling_.end(), part.coupling.begin(), part.coupling.end());
}

void FieldPrecision::add_priors(std::span<const double> point) {
  for (const SharedFactor* factor : factors_) {
    const int q = factor->covariance.size();
    std::vector<double> precision(size_t(q) * q);
    std::vector<double> scratch(factor->covariance.scratch_size());
    factor->covariance.precision(point, precision, scratch);
    for (int level = 0; level < factor->levels; ++level) {
      const int first = field_index_[factor->offset + level * q];
      for (int k = 0; k < q * q; ++k) add_direct(first + k / q, first + k % q, precision[k]);
    }
  }
}

// The curvature at fixed subject effects. A row's response to a run is put down to the run's effect
// in that row or, if the run is over other rows of the subject, in its first.
void FieldPrecision::add_rows(int block, Probe& probe, Part& part) const {
  const Blocks& blocks = *probe.inputs.blocks;
  const auto runs = blocks.blocks[block].clusters.of(blocks.cluster_runs);
  const auto in_field = [&](const ClusterRun& run) {
    return field_index_[effect_of(blocks, run, 0, 0)] >= 0;
  };
  probe.result.resize(blocks.blocks[block].linear_slots);
  for (const ClusterRun& cause : runs) {
    if (!in_field(cause)) continue;
    probe_block_response(probe.inputs, probe.sites, block, cause, probe.result.data(),
                         probe.scratch);
    for (const ClusterRun& run : runs) {
      if (run.sheet != cause.sheet || !in_field(run)) continue;
      for (int place = 0; place < run.rows * kLanes; ++place) {
        const int row = place / kLanes;
        const int lane = place % kLanes;
        const double weight = weight_of(blocks, run, row, lane);
        if (weight == 0) continue;
        const int cause_row = run.row_set == cause.row_set ? row : 0;
        part.direct.push_back({field_index_[effect_of(blocks, run, row, lane)],
                               field_index_[effect_of(blocks, cause, cause_row, lane)],
                               -weight * probe.result[run.first + row][lane]});
      }
    }
  }
}

void FieldPrecision::add_subjects(int block, Probe& probe, Part& part) const {
  struct Touch {
    int effect;
    int slot;
    double weight;
  };
  const Blocks& blocks = *probe.inputs.blocks;
  const int q = blocks.effects;
  probe.result.resize(size_t(blocks.blocks[block].linear_slots) * q);
  probe_block_coupling(probe.inputs, probe.sites, block, probe.result.data(), probe.scratch);
  std::vector<Touch> touches;
  for (int lane = 0; lane < kLanes; ++lane) {
    touches.clear();
    for (const ClusterRun& run : blocks.blocks[block].clusters.of(blocks.cluster_runs)) {
      if (field_index_[effect_of(blocks, run, 0, 0)] < 0) continue;
      for (int row = 0; row < run.rows; ++row) {
        const double weight = weight_of(blocks, run, row, lane);
        if (weight == 0) continue;
        touches.push_back(
            {field_index_[effect_of(blocks, run, row, lane)], run.first + row, weight});
      }
    }
    std::sort(touches.begin(), touches.end(), [](const Touch& a, const Touch& b) {
      return std::pair(a.effect, a.slot) < std::pair(b.effect, b.slot);
    });
    for (size_t t = 0; t < touches.size(); ++t) {
      if (t == 0 || touches[t].effect != touches[t - 1].effect) {
        part.touched.push_back(touches[t].effect);
        part.coupling.resize(part.coupling.size() + q);
      }
      double* row = &part.coupling[part.coupling.size() - q];
      for (int k = 0; k < q; ++k)
        row[k] += touches[t].weight * probe.result[touches[t].slot * q + k][lane];
    }
    part.subject_end.push_back(static_cast<int>(part.touched.size()));
  }
}

FieldPrecision::Lookup FieldPrecision::make_lookup() const {
  std::vector<int32_t> columns;
  for (const Entry& entry : off_diagonal_) columns.push_back(entry.column);
  std::vector<int> subject_end(touched_.size());
  for (size_t s = 0; s + 1 < subject_start_.size(); ++s) {
    std::fill(subject_end.begin() + subject_start_[s], subject_end.begin() + subject_start_[s + 1],
              subject_start_[s + 1]);
  }
  return {RowGroups(columns, size_), RowGroups(touched_, size_), std::move(subject_end)};
}

// Column by column. The pattern depends only on the design, so it is found on the first call.
void FieldPrecision::assemble(int effects, int threads) {
  if (!lookup_) lookup_ = make_lookup();
  const Lookup& lookup = *lookup_;
  const auto for_entries = [&](int column, auto&& add) {
    add(column, diagonal_[column]);
    for (const int32_t e : lookup.direct.of(column))
      add(off_diagonal_[e].row, off_diagonal_[e].value);
    for (const int32_t own : lookup.touches.of(column)) {
      for (int k = 0; k < effects; ++k) {
        const double factor = -coupling_[size_t(own) * effects + k];
        for (int t = own, end = lookup.subject_end[own]; t < end; ++t) {
          add(touched_[t], factor * coupling_[size_t(t) * effects + k]);
        }
      }
    }
  };

  if (!cholesky_) {
    std::vector<int> seen_in(size_, -1);
    column_start_ = {0};
    for (int column = 0; column < size_; ++column) {
      for_entries(column, [&](int row, double) {
        if (std::exchange(seen_in[row], column) != column) rows_.push_back(row);
      });
      std::sort(rows_.begin() + column_start_.back(), rows_.end());
      column_start_.push_back(static_cast<int>(rows_.size()));
    }
    values_.resize(rows_.size());
    cholesky_.emplace(size_, column_start_, rows_);
  }

  constexpr int kColumnsPerTask = 64;
  std::vector<double> sums(size_t(size_) * threads);
  parallel_for((size_ + kColumnsPerTask - 1) / kColumnsPerTask, threads, [&](int task, int thread) {
    double* sum = sums.data() + size_t(size_) * thread;
    const int end = std::min(size_, (task + 1) * kColumnsPerTask);
    for (int column = task * kColumnsPerTask; column < end; ++column) {
      for_entries(column, [sum](int row, double value) { sum[row] += value; });
      for (int e = column_start_[column]; e < column_start_[column + 1]; ++e) {
        values_[e] = std::exchange(sum[rows_[e]], 0);
      }
    }
  });
}

}  // namespace tenon
