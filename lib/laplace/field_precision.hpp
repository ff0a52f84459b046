// The sparse posterior precision of the *field*, the shared effects that are too many to join the
// outer vector: their block of the Hessian, less each subject's share (a Schur complement).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "laplace/nested_density.hpp"
#include "laplace/row_groups.hpp"
#include "numeric/sparse_cholesky.hpp"

namespace tenon {

class FieldPrecision {
 public:
  // The field's effects are those of `factors`, in that order.
  FieldPrecision(const ParameterMap& parameters, std::vector<const SharedFactor*> factors);

  const std::vector<const SharedFactor*>& factors() const { return factors_; }
  int size() const { return size_; }

  // At a point where the density's sites were fitted. Returns whether the curvature is finite.
  bool update(const NestedDensity& density, std::span<const double> point,
              NestedDensity::Workspace& workspace);

  const SparseCholesky& factor() const { return *cholesky_; }
  // An entry between two effects of one level, with row >= column.
  double within_level(int row, int column) const;

 private:
  struct Entry {
    int row;
    int column;
    double value;
  };

  // What one chunk of blocks adds.
  struct Part {
    std::vector<Entry> direct;
    std::vector<int> subject_end;
    std::vector<int32_t> touched;
    std::vector<double> coupling;
  };
  // Where a thread probes blocks.
  struct Probe {
    BlockInputs inputs;
    const Pack* sites;
    Pack* scratch;
    std::vector<Pack> result{};
  };

  // Each column's entries in off_diagonal_ and touched_, and where the latter's subjects end.
  struct Lookup {
    RowGroups direct;
    RowGroups touches;
    std::vector<int> subject_end;
  };

  void add_priors(std::span<const double> point);
  void add_rows(int block, Probe& probe, Part& part) const;
  void add_subjects(int block, Probe& probe, Part& part) const;
  void add_part(const Part& part);
  void add_direct(int row, int column, double value);
  Lookup make_lookup() const;
  void assemble(int effects, int threads);

  std::vector<const SharedFactor*> factors_;
  std::vector<int> field_index_;  // per shared effect; -1 outside the field
  int size_ = 0;

  // The precision is direct - V V', where V has q columns per subject.
  std::vector<double> diagonal_;
  std::vector<Entry> off_diagonal_;
  std::vector<int> subject_start_;
  std::vector<int32_t> touched_;  // each subject's field effects, ascending
  std::vector<double> coupling_;  // and their rows of V

  std::optional<Lookup> lookup_;
  std::vector<int> column_start_;
  std::vector<int> rows_;
  std::vector<double> values_;
  std::optional<SparseCholesky> cholesky_;
};

}  // namespace tenon
