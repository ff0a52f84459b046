#include "laplace/block_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/parameter_map.hpp"
#include "numeric/error.hpp"
#include "numeric/golden_ratio.hpp"

namespace tenon {
namespace {

constexpr int kHashBits = 12;
constexpr DataRows kOnes{0, 0};

bool same(const Pack* a, const Pack* b, size_t count) {
  return std::equal(a->lane, a->lane + kLanes, b->lane) &&
         (count == 1 || std::memcmp(static_cast<const void*>(a), b, count * sizeof(Pack)) == 0);
}

bool is_zero(const Pack& pack) {
  return std::all_of(pack.lane, pack.lane + kLanes, [](double x) { return x == 0; });
}

// Appends the rows of eight owners side by side.
void append_rows(const RowGroups& groups, const LaneIndices& owners,
                 std::vector<LaneIndices>& rows) {
  const size_t first = rows.size();
  LaneIndices padding;
  padding.fill(-1);
  for (int lane = 0; lane < kLanes; ++lane) {
    const auto own = groups.of(owners[lane]);
    if (first + own.size() > rows.size()) rows.resize(first + own.size(), padding);
    for (size_t r = 0; r < own.size(); ++r) rows[first + r][lane] = own[r];
  }
}

template <class T>
Slice<T> move_to(std::vector<T>& all, std::vector<T>& own) {
  const auto begin = static_cast<uint32_t>(all.size());
  all.insert(all.end(), own.begin(), own.end());
  own.clear();
  return {begin, static_cast<uint32_t>(all.size())};
}

Slice<Run> move_as_panels(std::vector<Run>& all, std::vector<Run>& own) {
  for (size_t r = 1, head = 0; r < own.size(); ++r) {
    if (own[r].first == own[head].first && own[r].rows == own[head].rows &&
        own[head].panel < kMaxPanel) {
      ++own[head].panel;
    } else {
      head = r;
    }
  }
  return move_to(all, own);
}

BasketLanes lanes_of(const BasketPrior& prior, const LaneIndices& subjects) {
  constexpr BasketPrior::Basket kPadding{0, 0, 1, 0, 0};
  BasketLanes lanes{};
  for (int lane = 0; lane < kBasketsPerBlock; ++lane) {
    const BasketPrior::Basket& basket =
        subjects[lane] < 0 ? kPadding : prior.baskets[subjects[lane]];
    lanes.log_weight[lane] = std::log(basket.exchangeable);
    lanes.log_weight[lane + kBasketsPerBlock] = std::log((1 - basket.exchangeable) / basket.own_sd);
    lanes.precision[lane + kBasketsPerBlock] = 1 / (basket.own_sd * basket.own_sd);
  }
  return lanes;
}

bool has_even_weights(const Sheet& sheet) {
  return std::ranges::all_of(sheet.weight,
                             [&](double x) { return x != 0 && x == sheet.weight[0]; });
}

SlotColumn row_of(SlotColumn column, int row) {
  column.value += row * column.stride;
  if (column.adjoint != SlotColumn::kConstant) column.adjoint += row * column.stride;
  return column;
}

}  // namespace

GroupedSheet::GroupedSheet(const Sheet& sheet, int owners, int merge)
    : sheet(&sheet),
      groups(sheet.owner, owners, merge),
      only_summed(sheet.columns.size(), has_even_weights(sheet)) {
  for (const Sheet& part : sheet.parts) parts.emplace_back(part, sheet.rows(), 1);
  for (const Sheet::Column& column : sheet.columns) {
    bool moves = false;
    if (const auto* design = std::get_if<Design>(&column)) {
      moves = !design->subject.empty();
    } else if (const auto* function = std::get_if<Sheet::Function>(&column)) {
      for (const ColumnId input : function->inputs) {
        moves = moves || moving[input];
        only_summed[input] = false;
      }
    } else if (const auto* total = std::get_if<Sheet::Total>(&column)) {
      moves = parts[total->part].has_moving_term();
    }
    moving.push_back(moves);
  }
}

bool GroupedSheet::has_moving_term() const {
  return std::any_of(sheet->terms.begin(), sheet->terms.end(),
                     [&](ColumnId term) { return moving[term]; });
}

BlockWriter::BlockWriter(Blocks& blocks, const BasketPrior* baskets)
    : blocks_(blocks), baskets_(baskets), kernel_effect_(blocks.effects), recent_(1 << kHashBits) {
  for (int k = 0; k < blocks.effects; ++k) kernel_effect_[blocks.effect_order[k]] = k;
  const Pack ones = broadcast(1);
  intern({&ones, 1});
}

void BlockWriter::write(const LaneIndices& subjects, const std::vector<GroupedGaussian>& gaussian,
                        const std::vector<GroupedSheet>& sheets) {
  Block block{};
  block.data = blocks_.data.size();
  subjects_ = subjects;
  slots_ = 0;
  block.clusters.begin = blocks_.cluster_runs.size();
  block.gaussian.begin = blocks_.gaussian_rows.size();
  for (size_t g = 0; g < gaussian.size(); ++g) {
    write_gaussian(static_cast<int>(g), gaussian[g], subjects);
  }
  block.gaussian.end = blocks_.gaussian_rows.size();
  block.gaussian_slots = slots_;

  std::vector<Placed> placed;
  for (const GroupedSheet& grouped : sheets) {
    Placed sheet = place(grouped, {&subjects, 1});
    if (sheet.rows.empty()) continue;
    ++sheet_;
    write_linear(sheet);
    placed.push_back(std::move(sheet));
  }
  block.clusters.end = blocks_.cluster_runs.size();
  block.linear_slots = adjoint_slots_ = slots_;

  block.still_total = new_output(1, 0);
  block.moving_total = new_output(1, 0);
  for (Placed& sheet : placed) {
    write_steps(sheet, true);
    for (const ColumnId term : sheet.grouped->sheet->terms) {
      const bool moves = sheet.grouped->moving[term];
      write_sum(sheet, term, 0, static_cast<int>(sheet.rows.size()),
                moves ? block.moving_total : block.still_total, moves ? moving_ : still_);
    }
  }
  block.adjoint_slots = adjoint_slots_;
  block.offsets = move_as_panels(blocks_.runs, offsets_);
  block.fixed = move_as_panels(blocks_.runs, fixed_);
  block.effects = move_as_panels(blocks_.runs, effects_);
  block.still = move_to(blocks_.steps, still_);
  block.moving = move_to(blocks_.steps, moving_);

  block.site = blocks_.site_packs;
  blocks_.site_packs += SiteLayout(blocks_).by_slot;
  if (blocks_.clustered_sites) {
    blocks_.site_packs += size_t(blocks_.active) * (block.linear_slots - block.gaussian_slots);
  }
  blocks_.max_slots = std::max(blocks_.max_slots, slots_);
  blocks_.max_adjoint_slots = std::max(blocks_.max_adjoint_slots, adjoint_slots_);
  blocks_.blocks.push_back(block);
  if (baskets_ != nullptr) blocks_.baskets.push_back(lanes_of(*baskets_, subjects));
  blocks_.subjects.insert(blocks_.subjects.end(), subjects.begin(), subjects.end());
}

void BlockWriter::write_gaussian(int number, const GroupedGaussian& grouped,
                                 const LaneIndices& subjects) {
  Rows rows;
  append_rows(grouped.groups, subjects, rows);
  if (rows.empty()) return;
  ++sheet_;
  ++row_set_;
  const int first = slots_;
  slots_ += static_cast<int>(rows.size());
  std::vector<Run> effects;
  write_design(grouped.sheet->mean, rows, first, effects);
  gather(grouped.sheet->response, rows, true);
  for (Pack& pack : packs_) {
    for (double& x : pack.lane) x = -x;
  }
  add_run(first, 0, offsets_);

  std::sort(effects.begin(), effects.end(),
            [](const Run& a, const Run& b) { return a.index < b.index; });
  const auto at = [&](const Run& run, int slot) -> const Pack& {
    return blocks_.data[run.values.offset + (slot - run.first) * run.values.stride];
  };
  packs_.clear();
  for (size_t i = 0; i < effects.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      const Run& a = effects[i];
      const Run& b = effects[j];
      Pack& sum = packs_.emplace_back();
      const int end = std::min(a.first + a.rows, b.first + b.rows);
      for (int slot = std::max(a.first, b.first); slot < end; ++slot) {
        for (int lane = 0; lane < kLanes; ++lane)
          sum[lane] += at(a, slot)[lane] * at(b, slot)[lane];
      }
    }
  }
  const uint32_t cross_products = packs_.empty() ? 0 : intern(packs_);
  blocks_.gaussian_rows.push_back(
      {number, first, slots_ - first, move_as_panels(blocks_.runs, effects), cross_products});
}

BlockWriter::Placed BlockWriter::place(const GroupedSheet& grouped,
                                       std::span<const LaneIndices> owners) {
  Placed placed{&grouped, {}, {0}, std::vector<SlotColumn>(grouped.sheet->columns.size()), {}};
  for (const LaneIndices& owner : owners) {
    append_rows(grouped.groups, owner, placed.rows);
    placed.segment_start.push_back(static_cast<int>(placed.rows.size()));
  }
  for (const GroupedSheet& part : grouped.parts) placed.parts.push_back(place(part, placed.rows));
  return placed;
}

void BlockWriter::write_linear(Placed& placed) {
  if (placed.rows.empty()) return;
  ++row_set_;
  const auto& columns = placed.grouped->sheet->columns;
  for (size_t c = 0; c < columns.size(); ++c) {
    const auto slot = static_cast<uint32_t>(slots_);
    if (const auto* design = std::get_if<Design>(&columns[c])) {
      placed.columns[c] = {slot, slots_, 1};
      write_design(*design, placed.rows, slots_, effects_);
      slots_ += static_cast<int>(placed.rows.size());
    } else if (const auto* coefficient = std::get_if<Sheet::Coefficient>(&columns[c])) {
      placed.columns[c] = {slot, slots_, 0};
      fixed_.push_back({slots_++, 1, coefficient->index, kOnes});
    } else if (const auto* constant = std::get_if<Sheet::Constant>(&columns[c])) {
      gather(constant->values, placed.rows, false);
      const DataRows stored = store(packs_);
      placed.columns[c] = {stored.offset, SlotColumn::kConstant, stored.stride};
    }
  }
  for (Placed& part : placed.parts) write_linear(part);
}

void BlockWriter::write_design(const Design& design, const Rows& rows, int first,
                               std::vector<Run>& effects) {
  if (!design.offset.empty()) {
    gather(design.offset, rows, true);
    add_run(first, 0, offsets_);
  }
  for (const Design::Column& column : design.fixed) {
    gather(column.values, rows, true);
    add_run(first, column.index, fixed_);
  }
  for (const Design::Column& column : design.subject) {
    gather(column.values, rows, true);
    add_run(first, kernel_effect_[column.index], effects);
    if (baskets_ != nullptr) write_prior_means(column, rows, first);
  }
  for (const Design::Lookup& lookup : design.lookup) write_lookup(lookup, rows, first);
  for (const Design::Lookup& cluster : design.cluster) write_cluster(cluster, rows, first);
}

void BlockWriter::write_prior_means(const Design::Column& basket, const Rows& rows, int first) {
  const auto add_scaled = [&](const Pack& factor, int index, std::vector<Run>& runs) {
    gather(basket.values, rows, true);
    for (Pack& pack : packs_) {
      for (int lane = 0; lane < kLanes; ++lane) pack[lane] *= factor[lane];
    }
    add_run(first, index, runs);
  };
  Pack exchangeable{};
  Pack own_mean{};
  for (int lane = 0; lane < kBasketsPerBlock && subjects_[lane] >= 0; ++lane) {
    exchangeable[lane] = 1;
    own_mean[lane + kBasketsPerBlock] = baskets_->baskets[subjects_[lane]].own_mean;
  }
  add_scaled(exchangeable, baskets_->mean, fixed_);
  add_scaled(own_mean, 0, offsets_);
  for (const BasketPrior::Term& term : baskets_->centring) {
    Pack weight{};
    for (int lane = 0; lane < kBasketsPerBlock && subjects_[lane] >= 0; ++lane) {
      if (baskets_->baskets[subjects_[lane]].centred)
        weight[lane + kBasketsPerBlock] = -term.weight;
    }
    add_scaled(weight, term.coefficient, fixed_);
  }
}

// One run per coefficient that is picked. Subjects of a block have much the same intervals, so the
// runs are short.
void BlockWriter::write_lookup(const Design::Lookup& lookup, const Rows& rows, int first) {
  struct Pick {
    int32_t index;
    int32_t place;  // 8 * row + lane
  };
  std::vector<Pick> picks;
  for (int place = 0; place < static_cast<int>(rows.size()) * kLanes; ++place) {
    const int32_t row = rows[place / kLanes][place % kLanes];
    if (row >= 0) picks.push_back({lookup.index[row], place});
  }
  std::ranges::sort(picks, {}, [](const Pick& pick) { return std::pair(pick.index, pick.place); });
  for (auto pick = picks.begin(); pick != picks.end();) {
    const int32_t index = pick->index;
    const int top = pick->place / kLanes;
    packs_.clear();
    for (; pick != picks.end() && pick->index == index; ++pick) {
      const int r = pick->place / kLanes;
      const int lane = pick->place % kLanes;
      packs_.resize(r - top + 1);
      packs_.back()[lane] = lookup.values[rows[r][lane]];
    }
    add_run(first + top, index, fixed_);
  }
}

void BlockWriter::write_cluster(const Design::Lookup& cluster, const Rows& rows, int first) {
  gather(cluster.values, rows, true);
  const size_t start = blocks_.levels.size();
  bool nested = true;
  for (const LaneIndices& lanes : rows) {
    for (int lane = 0; lane < kLanes; ++lane) {
      blocks_.levels.push_back(cluster.index[std::max(lanes[lane], 0)]);
      nested = nested && (lanes[lane] < 0 || blocks_.levels.back() == blocks_.levels[start + lane]);
    }
  }
  blocks_.cluster_runs.push_back(
      {first, static_cast<int32_t>(rows.size()), store(packs_), start, sheet_, row_set_, nested});
}

void BlockWriter::write_steps(Placed& placed, bool top) {
  if (placed.rows.empty()) return;
  for (Placed& part : placed.parts) write_steps(part, false);
  const auto& columns = placed.grouped->sheet->columns;
  const int rows = static_cast<int>(placed.rows.size());
  for (size_t c = 0; c < columns.size(); ++c) {
    std::vector<Instruction>& steps = placed.grouped->moving[c] ? moving_ : still_;
    if (const auto* function = std::get_if<Sheet::Function>(&columns[c])) {
      Instruction step{function->function, 1, false, false, {}, {}, {}};
      for (size_t k = 0; k < function->inputs.size(); ++k) {
        step.inputs[k] = placed.columns[function->inputs[k]];
        if (step.inputs[k].stride != 0) step.rows = rows;
      }
      step.only_summed = top && step.rows > 1 && placed.grouped->only_summed[c];
      if (step.only_summed) step.weights = write_weights(placed, 0, rows);
      step.output = new_output(step.rows, function->function->variables);
      if (step.rows == 1) step.output.stride = 0;
      placed.columns[c] = step.output;
      steps.push_back(step);
    } else if (const auto* total = std::get_if<Sheet::Total>(&columns[c])) {
      placed.columns[c] = new_output(rows, 0);
      write_total(placed.parts[total->part], rows, placed.columns[c], steps);
    }
  }
}

void BlockWriter::write_total(const Placed& part, int rows, const SlotColumn& totals,
                              std::vector<Instruction>& steps) {
  for (int r = 0; r < rows; ++r) {
    const SlotColumn output = row_of(totals, r);
    if (part.grouped->sheet->terms.empty())
      steps.push_back({nullptr, 0, true, false, output, {}, {}});
    for (const ColumnId term : part.grouped->sheet->terms) {
      write_sum(part, term, part.segment_start[r], part.segment_start[r + 1], output, steps);
    }
  }
}

DataRows BlockWriter::write_weights(const Placed& placed, int begin, int end) {
  const std::vector<double>& weight = placed.grouped->sheet->weight;
  packs_.assign(end - begin, {});
  for (int r = begin; r < end; ++r) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const int32_t row = placed.rows[r][lane];
      if (row >= 0) packs_[r - begin][lane] = weight.empty() ? 1 : weight[row];
    }
  }
  return begin == end ? kOnes : store(packs_);
}

void BlockWriter::write_sum(const Placed& placed, ColumnId term, int begin, int end,
                            const SlotColumn& output, std::vector<Instruction>& steps) {
  const bool starts = std::none_of(steps.rbegin(), steps.rend(), [&](const Instruction& step) {
    return step.output.value == output.value;
  });
  steps.push_back({nullptr,
                   end - begin,
                   starts,
                   false,
                   output,
                   write_weights(placed, begin, end),
                   {row_of(placed.columns[term], begin)}});
}

SlotColumn BlockWriter::new_output(int rows, int variables) {
  const SlotColumn output{static_cast<uint32_t>(slots_), adjoint_slots_, 1};
  slots_ += rows * (variables + 1);
  adjoint_slots_ += rows;
  return output;
}

void BlockWriter::gather(const std::vector<double>& values, const Rows& rows, bool pad_with_zero) {
  const double padding = pad_with_zero ? 0 : values.front();
  packs_.resize(rows.size());
  for (size_t r = 0; r < rows.size(); ++r) {
    for (int lane = 0; lane < kLanes; ++lane) {
      packs_[r][lane] = rows[r][lane] < 0 ? padding : values[rows[r][lane]];
    }
  }
}

// The gathered packs, without the zeros at either end if those are most of them.
void BlockWriter::add_run(int first, int index, std::vector<Run>& runs) {
  const auto begin = std::find_if_not(packs_.begin(), packs_.end(), is_zero);
  if (begin == packs_.end()) return;
  std::span<const Pack> kept(begin,
                             std::find_if_not(packs_.rbegin(), packs_.rend(), is_zero).base());
  if (2 * kept.size() >= packs_.size()) kept = packs_;
  runs.push_back({first + static_cast<int32_t>(kept.data() - packs_.data()),
                  static_cast<int32_t>(kept.size()), index, store(kept)});
}

DataRows BlockWriter::store(std::span<const Pack> packs) {
  const bool constant = packs.size() == 1 || same(packs.data(), packs.data() + 1, packs.size() - 1);
  return constant ? DataRows{intern(packs.first(1)), 0} : DataRows{intern(packs), 1};
}

// Columns repeat within a block and, in a balanced design, from block to block. Sharing them keeps
// the data in the processor's cache.
uint32_t BlockWriter::intern(std::span<const Pack> packs) {
  uint64_t hash = packs.size();
  for (const Pack& pack : {packs.front(), packs[packs.size() / 2], packs.back()}) {
    for (const double x : pack.lane) hash = std::rotl(hash, 7) + std::bit_cast<uint64_t>(x);
  }
  uint32_t& known = recent_[((hash ^ (hash >> 32)) * kGoldenRatioBits) >> (64 - kHashBits)];
  std::vector<Pack>& data = blocks_.data;
  if (known + packs.size() > data.size() || !same(&data[known], packs.data(), packs.size())) {
    if (data.size() + packs.size() > std::numeric_limits<int32_t>::max()) {
      throw Error(Status::limit, "the model's design matrices exceed 128 GB");
    }
    known = static_cast<uint32_t>(data.size());
    data.insert(data.end(), packs.begin(), packs.end());
  }
  return known;
}

}  // namespace tenon
