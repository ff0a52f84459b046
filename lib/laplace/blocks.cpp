#include "laplace/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>
#include <set>

#include "laplace/block_writer.hpp"
#include "laplace/compress.hpp"
#include "laplace/merge_rows.hpp"
#include "model/parameter_map.hpp"

namespace tenon {
namespace {

// What the non-Gaussian rows read.
struct Reads {
  std::set<int> effects;
  std::set<int> coefficients;
  bool clusters = false;

  void add(const Sheet& sheet) {
    for (const Sheet& part : sheet.parts) add(part);
    for (const Sheet::Column& column : sheet.columns) {
      if (const auto* design = std::get_if<Design>(&column)) add(*design);
      if (const auto* own = std::get_if<Sheet::Coefficient>(&column)) {
        coefficients.insert(own->index);
      }
    }
  }

  void add(const Design& design) {
    for (const auto& column : design.subject) effects.insert(column.index);
    for (const auto& column : design.fixed) coefficients.insert(column.index);
    for (const auto& lookup : design.lookup) {
      if (lookup.index.empty()) continue;
      const auto [low, high] = std::minmax_element(lookup.index.begin(), lookup.index.end());
      for (int index = *low; index <= *high; ++index) coefficients.insert(index);
    }
    clusters = clusters || !design.cluster.empty();
  }
};

void order_effects(const Likelihood& likelihood, const LayoutOptions& options, Blocks& blocks) {
  Reads reads;
  for (const Sheet& sheet : likelihood.sheets) reads.add(sheet);
  if (options.baskets != nullptr) {
    reads.effects.insert(0);
    reads.coefficients.insert(options.baskets->mean);
  }
  blocks.effects = options.effects;
  blocks.active = static_cast<int>(reads.effects.size());
  blocks.effect_order.resize(options.effects);
  std::iota(blocks.effect_order.begin(), blocks.effect_order.end(), 0);
  std::stable_partition(blocks.effect_order.begin(), blocks.effect_order.end(),
                        [&](int effect) { return !reads.effects.contains(effect); });
  blocks.site_coefficients.assign(reads.coefficients.begin(), reads.coefficients.end());
  blocks.clustered_sites = reads.clusters && blocks.active > 0;
}

// Without effects, subjects of a row or two are merged, so that a block has rows enough to pay for
// its overhead.
int subjects_per_lane(const Likelihood& likelihood, const LayoutOptions& options) {
  if (options.effects > 0 || options.by_subject) return 1;
  for (const Sheet& sheet : likelihood.sheets) {
    if (sheet.rows() > 2 * likelihood.subjects) return 1;
  }
  return std::clamp(likelihood.subjects / (4 * kLanes), 1, 16);
}

// The subjects that need a lane, those with like numbers of rows together to spare padding.
std::vector<int32_t> order_subjects(int subjects, bool keep_empty,
                                    const std::vector<GroupedGaussian>& gaussian,
                                    const std::vector<GroupedSheet>& sheets) {
  std::vector<std::vector<int32_t>> counts;
  const auto count_rows = [&](const auto& rows_of) {
    std::vector<int32_t>& count = counts.emplace_back(subjects);
    for (int subject = 0; subject < subjects; ++subject) count[subject] = rows_of(subject);
  };
  for (const GroupedSheet& sheet : sheets) {
    count_rows([&](int subject) {
      size_t rows = 0;
      for (const int32_t row : sheet.groups.of(subject)) {
        ++rows;
        for (const GroupedSheet& part : sheet.parts) rows += part.groups.of(row).size();
      }
      return static_cast<int32_t>(rows);
    });
  }
  std::stable_sort(counts.begin(), counts.end(), [](const auto& a, const auto& b) {
    return std::accumulate(a.begin(), a.end(), 0L) > std::accumulate(b.begin(), b.end(), 0L);
  });
  for (const GroupedGaussian& sheet : gaussian) {
    count_rows([&](int subject) { return static_cast<int32_t>(sheet.groups.of(subject).size()); });
  }

  std::vector<int32_t> order;
  for (int subject = 0; subject < subjects; ++subject) {
    const auto has_rows = [&](const auto& count) { return count[subject] > 0; };
    if (keep_empty || std::any_of(counts.begin(), counts.end(), has_rows)) order.push_back(subject);
  }
  std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) {
    for (const auto& count : counts) {
      if (count[a] != count[b]) return count[a] > count[b];
    }
    return false;
  });
  return order;
}

template <class Item, class Cost>
double total_cost(const Slice<Item>& slice, const std::vector<Item>& all, Cost cost_per_row) {
  double total = 0;
  for (const Item& item : slice.of(all)) total += 2 + item.rows * cost_per_row(item);
  return total;
}

// Chunks are long enough to be worth a thread, and few enough for their sums to be cheap.
void cut_into_chunks(Blocks& blocks) {
  constexpr double kMinChunkCost = 30e3;
  constexpr double kMaxChunks = 64;
  const auto step_cost = [](const Instruction& step) {
    return step.function != nullptr ? 4.0 + 5 * step.function->variables : 0.5;
  };
  const auto run_cost = [](const auto&) { return 0.7; };
  const double q = blocks.effects;
  const double r = blocks.active;
  std::vector<double> costs;
  for (const Block& block : blocks.blocks) {
    const double pass =
        25 + 6 * q * q + 0.4 * q * q * q + total_cost(block.fixed, blocks.runs, run_cost) +
        total_cost(block.gaussian, blocks.gaussian_rows, run_cost) +
        total_cost(block.clusters, blocks.cluster_runs, [](const auto&) { return 8.0; }) +
        total_cost(block.still, blocks.steps, step_cost);
    const double node = r == 0 ? 0
                               : 15 + r * r + total_cost(block.effects, blocks.runs, run_cost) +
                                     total_cost(block.moving, blocks.steps, step_cost);
    blocks.pass_cost += pass;
    blocks.node_cost += node;
    costs.push_back(pass + 3 * node);
  }
  const double total = blocks.pass_cost + 3 * blocks.node_cost;
  const double chunk_cost = total / std::clamp(std::floor(total / kMinChunkCost), 1.0, kMaxChunks);
  blocks.chunk_start = {0};
  double done = 0;
  for (int b = 0; b + 1 < blocks.count(); ++b) {
    done += costs[b];
    if (done >= chunk_cost * (blocks.chunks() + 1)) blocks.chunk_start.push_back(b + 1);
  }
  blocks.chunk_start.push_back(blocks.count());
}

}  // namespace

Blocks lay_out(const Likelihood& likelihood, const LayoutOptions& options) {
  Blocks blocks;
  blocks.coefficients = static_cast<int>(options.coefficients.size());
  blocks.constant = std::accumulate(likelihood.constant.begin(), likelihood.constant.end(), 0.0);
  order_effects(likelihood, options, blocks);

  const int merge = subjects_per_lane(likelihood, options);
  const int subjects = (likelihood.subjects + merge - 1) / merge;
  std::deque<GaussianSheet> compressed;
  std::vector<GroupedGaussian> gaussian;
  for (const GaussianSheet& sheet : likelihood.gaussian) {
    PooledRows& pooled = blocks.pooled.emplace_back();
    pooled.log_sigma = sheet.log_sigma;
    pooled.count = static_cast<double>(sheet.owner.size());
    blocks.constant -= 0.5 * pooled.count * std::log(2 * std::numbers::pi);
    const GaussianSheet* kept = &sheet;
    if (!options.by_subject && can_compress(sheet)) {
      kept = &compressed.emplace_back(
          compress(sheet, likelihood.subjects, options.coefficients, options.threads, pooled));
    }
    gaussian.push_back({kept, RowGroups(kept->owner, subjects, merge)});
  }
  std::vector<GroupedSheet> sheets;
  std::deque<Sheet> shortened;
  for (const Sheet& sheet : likelihood.sheets) {
    std::optional<Sheet> shorter = merge_equal_rows(sheet, likelihood.subjects);
    sheets.emplace_back(shorter ? shortened.emplace_back(std::move(*shorter)) : sheet, subjects,
                        merge);
  }

  const std::vector<int32_t> order =
      order_subjects(subjects, options.effects > 0 || options.by_subject, gaussian, sheets);
  const size_t per_block = options.baskets != nullptr ? kBasketsPerBlock : kLanes;
  BlockWriter writer(blocks, options.baskets);
  for (size_t first = 0; first < order.size(); first += per_block) {
    LaneIndices lanes;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const size_t place = first + lane % per_block;
      lanes[lane] = place < order.size() ? order[place] : -1;
    }
    writer.write(lanes, gaussian, sheets);
  }
  cut_into_chunks(blocks);
  return blocks;
}

}  // namespace tenon
