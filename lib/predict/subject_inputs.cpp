#include "predict/subject_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tenon {

SubjectInputs::SubjectInputs(const BoundCohort& cohort, const ParameterSample& sample)
    : cohort_(cohort), sample_(sample), coefficients_(sample.coefficients().size(), -1) {
  constexpr int kUsualInputs = 32;
  known_.reserve(kUsualInputs);
  const Structure& structure = cohort.structure();
  if (const Grouping* own = structure.subject_grouping()) {
    add_block(static_cast<int>(own - structure.groupings.data()));
  }
}

int SubjectInputs::add(const PerDraw* values, Spread spread) {
  known_.push_back({values, spread});
  return static_cast<int>(known_.size()) - 1;
}

void SubjectInputs::add_block(int grouping) {
  const Grouping& factor = cohort_.structure().groupings[grouping];
  const int size = static_cast<int>(factor.effects.size());
  if (unknown_count() + size > kMaxUnknownEffects) {
    throw Error(
        Status::limit,
        fmt::format("with its new levels of {}, a subject has over {} effects that were not "
                    "fitted, which is the limit. Fit the model with those levels in it.",
                    factor.name, kMaxUnknownEffects));
  }
  blocks_.push_back({grouping, unknown_count(), size});
  for (int k = 0; k < size; ++k) unknown_.push_back(add(nullptr, {0, 0}));
}

int SubjectInputs::cluster_effect(int index) {
  const std::vector<Grouping>& groupings = cohort_.structure().groupings;
  int g = static_cast<int>(groupings.size()) - 1;
  while (groupings[g].of_subjects || groupings[g].offset > index) --g;
  const int size = static_cast<int>(groupings[g].effects.size());
  const int position = (index - groupings[g].offset) % size;
  const auto entry = clusters_.try_emplace(index - position, static_cast<int>(known_.size()));
  if (entry.second) {
    const int level = cohort_.fitted_level(g, (index - groupings[g].offset) / size);
    if (level < 0) add_block(g);
    for (int k = 0; level >= 0 && k < size; ++k) {
      const PerDraw& effect = fitted_.emplace_back(sample_.fitted_effect(g, level, k));
      add(&effect, spread_of(effect));
    }
  }
  return entry.first->second + position;
}

int SubjectInputs::unknown_of(int input) const {
  return known(input) ? -1
                      : static_cast<int>(std::ranges::find(unknown_, input) - unknown_.begin());
}

InputTable SubjectInputs::table(std::span<const PerDraw> effects) const {
  InputTable table;
  table.reserve(known_.size());
  for (const Input& input : known_) table.push_back(input.values ? input.values->packs() : nullptr);
  for (size_t k = 0; k < effects.size(); ++k) table[unknown_[k]] = effects[k].packs();
  return table;
}

}  // namespace tenon
