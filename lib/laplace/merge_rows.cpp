#include "laplace/merge_rows.hpp"

#include <algorithm>
#include <bit>

#include "laplace/row_groups.hpp"
#include "numeric/golden_ratio.hpp"

namespace tenon {
namespace {

// Visits every vector of the columns that has an entry per row.
template <class Columns, class Visit>
void for_each_vector(Columns& columns, Visit visit) {
  for (auto& column : columns) {
    if (auto* constant = std::get_if<Sheet::Constant>(&column)) visit(constant->values);
    auto* design = std::get_if<Design>(&column);
    if (design == nullptr) continue;
    if (!design->offset.empty()) visit(design->offset);
    for (auto* list : {&design->fixed, &design->subject}) {
      for (auto& plain : *list) visit(plain.values);
    }
    for (auto* list : {&design->lookup, &design->cluster}) {
      for (auto& lookup : *list) {
        visit(lookup.index);
        visit(lookup.values);
      }
    }
  }
}

uint64_t mix(uint64_t hash, double value) {
  return std::rotl((hash ^ std::bit_cast<uint64_t>(value)) * kGoldenRatioBits, 29);
}

// Per row, the first of its subject's rows with the same hash.
std::vector<int32_t> first_alike(const Sheet& sheet, int subjects) {
  std::vector<uint64_t> hashes(sheet.rows());
  for_each_vector(sheet.columns, [&](const auto& values) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = mix(hashes[row], values[row]);
    }
  });
  const RowGroups groups(sheet.owner, subjects);
  std::vector<int32_t> first(sheet.rows());
  std::vector<int32_t> own;
  for (int subject = 0; subject < subjects; ++subject) {
    own.assign(groups.of(subject).begin(), groups.of(subject).end());
    std::ranges::sort(own, {}, [&](int32_t row) { return std::pair(hashes[row], row); });
    for (size_t k = 0; k < own.size(); ++k) {
      const bool repeats = k > 0 && hashes[own[k]] == hashes[own[k - 1]];
      first[own[k]] = repeats ? first[own[k - 1]] : own[k];
    }
  }
  return first;
}

}  // namespace

std::optional<Sheet> merge_equal_rows(const Sheet& sheet, int subjects) {
  constexpr double kMostKept = 0.8;
  if (!sheet.parts.empty()) return std::nullopt;
  std::vector<int32_t> first = first_alike(sheet, subjects);
  for_each_vector(sheet.columns, [&](const auto& values) {
    for (int row = 0; row < sheet.rows(); ++row) {
      if (first[row] != row && values[row] != values[first[row]]) first[row] = row;
    }
  });
  std::vector<int32_t> kept;
  std::vector<double> weight(sheet.rows());
  for (int row = 0; row < sheet.rows(); ++row) {
    if (first[row] == row) kept.push_back(row);
    weight[first[row]] += sheet.weight.empty() ? 1 : sheet.weight[row];
  }
  if (static_cast<double>(kept.size()) >= kMostKept * sheet.rows()) return std::nullopt;

  const auto keep = [&](auto& values) {
    for (size_t k = 0; k < kept.size(); ++k) values[k] = values[kept[k]];
    values.resize(kept.size());
  };
  Sheet merged = sheet;
  merged.weight = std::move(weight);
  keep(merged.weight);
  keep(merged.owner);
  for_each_vector(merged.columns, keep);
  return merged;
}

}  // namespace tenon
