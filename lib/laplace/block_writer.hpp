// Writes the program of one block after another.
#pragma once

#include <array>
#include <vector>

#include "laplace/blocks.hpp"
#include "laplace/row_groups.hpp"

namespace tenon {

struct GroupedSheet {
  const Sheet* sheet;
  RowGroups groups;
  std::vector<bool> moving;       // per column: whether it depends on subject effects
  std::vector<bool> only_summed;  // and whether no other reads it, and all rows weigh the same
  std::vector<GroupedSheet> parts;

  GroupedSheet(const Sheet& sheet, int owners, int merge);
  bool has_moving_term() const;
};

struct GroupedGaussian {
  const GaussianSheet* sheet;
  RowGroups groups;
};

// A row or a subject in each lane; -1 is padding.
using LaneIndices = std::array<int32_t, kLanes>;

class BlockWriter {
 public:
  // `blocks` must have its effects in order.
  BlockWriter(Blocks& blocks, const BasketPrior* baskets);

  void write(const LaneIndices& subjects, const std::vector<GroupedGaussian>& gaussian,
             const std::vector<GroupedSheet>& sheets);

 private:
  using Rows = std::vector<LaneIndices>;

  // A sheet's rows in the block being written, and where its columns are.
  struct Placed {
    const GroupedSheet* grouped;
    Rows rows;
    std::vector<int> segment_start;  // in a part: of each enclosing row's rows, and their end
    std::vector<SlotColumn> columns;
    std::vector<Placed> parts;
  };

  void write_gaussian(int number, const GroupedGaussian& grouped, const LaneIndices& subjects);
  Placed place(const GroupedSheet& grouped, std::span<const LaneIndices> owners);
  void write_linear(Placed& placed);
  void write_design(const Design& design, const Rows& rows, int first, std::vector<Run>& effects);
  void write_prior_means(const Design::Column& basket, const Rows& rows, int first);
  void write_lookup(const Design::Lookup& lookup, const Rows& rows, int first);
  void write_cluster(const Design::Lookup& cluster, const Rows& rows, int first);
  void write_steps(Placed& placed, bool top);
  DataRows write_weights(const Placed& placed, int begin, int end);
  void write_total(const Placed& part, int rows, const SlotColumn& totals,
                   std::vector<Instruction>& steps);
  void write_sum(const Placed& placed, ColumnId term, int begin, int end, const SlotColumn& output,
                 std::vector<Instruction>& steps);
  SlotColumn new_output(int rows, int variables);

  void gather(const std::vector<double>& values, const Rows& rows, bool pad_with_zero);
  void add_run(int first, int index, std::vector<Run>& runs);
  DataRows store(std::span<const Pack> packs);
  uint32_t intern(std::span<const Pack> packs);

  Blocks& blocks_;
  const BasketPrior* baskets_;
  std::vector<int> kernel_effect_;
  std::vector<uint32_t> recent_;  // by hash: where equal packs may have been stored before
  std::vector<Pack> packs_;

  LaneIndices subjects_{};
  int slots_ = 0;
  int adjoint_slots_ = 0;
  int sheet_ = 0;
  int row_set_ = 0;
  std::vector<Run> offsets_;
  std::vector<Run> fixed_;
  std::vector<Run> effects_;
  std::vector<Instruction> still_;
  std::vector<Instruction> moving_;
};

}  // namespace tenon
