#include "model/subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/design/grouping.hpp"
#include "numeric/large_vector.hpp"
#include "numeric/wording.hpp"
#include "spec/limits.hpp"

namespace tenon {
namespace {

bool uses(const OutcomeStructure& outcome, size_t grouping) {
  for (const Predictor& predictor : outcome.predictors)
    for (const RandomPart& part : predictor.random)
      if (part.grouping == static_cast<int>(grouping)) return true;
  return false;
}

bool is_key(const Grouping& grouping, const Spec& spec) {
  return grouping.columns.size() == 1 && grouping.columns[0] == spec.subject;
}

bool has_columns(const Frame& frame, const Grouping& grouping) {
  return std::all_of(grouping.columns.begin(), grouping.columns.end(),
                     [&](const std::string& column) { return frame.find(column); });
}

// Each subject's level (-1 if it has none), if no subject has two.
std::optional<std::vector<int32_t>> level_per_subject(const Structure& structure,
                                                      const Dataset& dataset, size_t g) {
  const Grouping& grouping = structure.groupings[g];
  std::vector<int32_t> levels(dataset.subjects.size(), -1);
  const auto set = [&](size_t subject, int32_t code) {
    if (levels[subject] < 0) levels[subject] = code;
    return levels[subject] == code;
  };
  for (size_t o = 0; o < dataset.outcomes.size(); ++o) {
    if (!uses(structure.outcomes[o], g)) continue;
    const OutcomeData& data = dataset.outcomes[o];
    const std::vector<int32_t> codes = group_codes(data.frame, grouping.columns, grouping.levels);
    for (size_t row = 0; row < codes.size(); ++row)
      if (!set(data.subject[row], codes[row])) return std::nullopt;
    if (!data.history || !has_columns(data.history->frame, grouping)) continue;
    const std::vector<int32_t> held =
        group_codes(data.history->frame, grouping.columns, grouping.levels);
    for (size_t s = 0; s < levels.size(); ++s)
      for (int32_t row = data.history->first[s]; row < data.history->first[s + 1]; ++row)
        if (!set(s, held[row])) return std::nullopt;
  }
  return levels;
}

// The subject key itself or else, as in (1 | school/id), the key within factors that it lies in.
Grouping* grouping_of_key(Structure& structure, const Dataset& dataset) {
  for (Grouping& grouping : structure.groupings)
    if (is_key(grouping, structure.spec)) return &grouping;
  for (size_t g = 0; g < structure.groupings.size(); ++g) {
    const std::vector<std::string>& columns = structure.groupings[g].columns;
    if (std::find(columns.begin(), columns.end(), structure.spec.subject) != columns.end() &&
        level_per_subject(structure, dataset, g))
      return &structure.groupings[g];
  }
  return nullptr;
}

void check_levels(const Structure& structure, size_t g) {
  const Grouping& grouping = structure.groupings[g];
  size_t o = 0;
  while (!uses(structure.outcomes[o], g)) ++o;
  const OutcomeSpec& outcome = structure.spec.outcomes[o];
  const Place place{.table = outcome.data, .column = grouping.columns.back()};
  if (grouping.levels.size() < 2)
    throw Error(
        Status::invalid_data,
        fmt::format("{}: the grouping factor {} has only one level, {}, so its spread cannot "
                    "be estimated. Remove its terms, or check the column.",
                    outcome.data, in_quotes(grouping.name), quoted_list(grouping.levels)),
        place);
  if (!outcome.formula().exnex.empty() && grouping.levels.size() > kMaxFactorLevels)
    throw Error(Status::limit,
                fmt::format("{}: exnex({}) has {} baskets, and the limit is {}. Use (1 | {}).",
                            outcome.data, grouping.name, grouping.levels.size(), kMaxFactorLevels,
                            grouping.name),
                place);
}

void label_key_levels(Structure& structure, size_t g, Data& data) {
  Grouping& grouping = structure.groupings[g];
  if (is_key(grouping, structure.spec)) {
    data.labels = std::move(grouping.levels);
    return;
  }
  const auto levels = level_per_subject(structure, data.dataset, g);
  if (!levels)
    throw Error(Status::invalid_data,
                fmt::format("a subject lies in several levels of {}, which none did in the data "
                            "that the model was built on. Build a new model.",
                            in_quotes(grouping.name)));
  data.labels = data.dataset.subjects;
  for (size_t s = 0; s < levels->size(); ++s)
    if ((*levels)[s] >= 0) data.labels[s] = grouping.levels[(*levels)[s]];
}

std::vector<int32_t> level_owners(const Grouping& grouping, const Frame& frame) {
  std::vector<int32_t> owners = group_codes(frame, grouping.columns, grouping.levels);
  const auto unknown = std::find(owners.begin(), owners.end(), -1);
  if (unknown != owners.end())
    throw frame.origin.error(static_cast<int>(unknown - owners.begin()), grouping.columns.back(),
                             fmt::format("the model has no such basket. It was built with {}.",
                                         quoted_list(grouping.levels)));
  return owners;
}

// New subjects for an outcome's rows: one for each level of the subject key, or else for each row.
std::vector<int32_t> extra_owners(const OutcomeData& rows, int& subjects) {
  if (rows.frame.rows() > std::numeric_limits<int32_t>::max() - subjects)
    throw Error(Status::limit, "the outcomes have more than 2147483647 rows in all.");
  std::vector<int32_t> owners(rows.frame.rows());
  for (size_t row = 0; row < owners.size(); ++row) {
    if (row == 0 || rows.subject.empty() || rows.subject[row] != rows.subject[row - 1]) ++subjects;
    owners[row] = subjects - 1;
  }
  return owners;
}

template <class Visit>
void for_each_design(Sheet& sheet, const Visit& visit) {
  for (Sheet::Column& column : sheet.columns)
    if (Design* design = std::get_if<Design>(&column)) visit(*design);
  for (Sheet& part : sheet.parts) for_each_design(part, visit);
}

}  // namespace

void read_levels(Structure& structure, const Dataset& dataset) {
  if (structure.subjects == Subjects::baskets) return;
  for (size_t g = 0; g < structure.groupings.size(); ++g) {
    Grouping& grouping = structure.groupings[g];
    if (is_key(grouping, structure.spec)) {
      grouping.levels = large_copy(dataset.subjects);
      continue;
    }
    std::vector<const Frame*> frames;
    for (size_t o = 0; o < dataset.outcomes.size(); ++o) {
      if (!uses(structure.outcomes[o], g)) continue;
      const OutcomeData& data = dataset.outcomes[o];
      frames.push_back(&data.frame);
      // A hazard reads the clusters of subjects who have no visits too.
      if (data.history && has_columns(data.history->frame, grouping))
        frames.push_back(&data.history->frame);
    }
    grouping.levels = group_levels(frames, grouping.columns);
  }
}

void choose_subjects(Structure& structure, const Dataset& dataset) {
  const Spec& spec = structure.spec;
  std::vector<Grouping>& groupings = structure.groupings;
  for (size_t g = 0; g < groupings.size(); ++g) check_levels(structure, g);
  if (!spec.outcomes.front().formula().exnex.empty()) {
    structure.subjects = Subjects::baskets;
    groupings.front().of_subjects = true;
    return;
  }
  const bool associated =
      std::any_of(spec.outcomes.begin(), spec.outcomes.end(),
                  [](auto& outcome) { return !outcome.formula().associations().empty(); });
  if (Grouping* key = grouping_of_key(structure, dataset)) {
    structure.subjects = Subjects::key;
    key->of_subjects = true;
  } else if (associated || groupings.empty()) {
    structure.subjects = spec.subject.empty() ? Subjects::rows : Subjects::key;
  } else {
    structure.subjects = Subjects::grouping;
    std::max_element(groupings.begin(), groupings.end(), [](auto& a, auto& b) {
      return a.levels.size() < b.levels.size();
    })->of_subjects = true;
  }
}

void assign_subjects(Structure& structure, Data& data) {
  const std::vector<OutcomeData>& outcomes = data.dataset.outcomes;
  const Grouping* grouping = structure.subject_grouping();
  const size_t g = grouping ? grouping - structure.groupings.data() : 0;
  if (structure.subjects == Subjects::key) {
    data.subjects = static_cast<int>(data.dataset.subjects.size());
    for (const OutcomeData& rows : outcomes) data.owners.push_back(large_copy(rows.subject));
    if (grouping) label_key_levels(structure, g, data);
  } else {
    if (grouping) data.labels = grouping->levels;
    data.subjects = static_cast<int>(data.labels.size());
    for (size_t o = 0; o < outcomes.size(); ++o)
      data.owners.push_back(grouping && uses(structure.outcomes[o], g)
                                ? level_owners(*grouping, outcomes[o].frame)
                                : extra_owners(outcomes[o], data.subjects));
  }
  if (grouping && structure.subjects != Subjects::baskets && !structure.subjects_are_clusters())
    structure.groupings[g].levels = {};
}

void place_clusters(Structure& structure) {
  auto factor = structure.layout.factors.begin();
  int64_t offset = 0;
  for (; factor != structure.layout.factors.end() && factor->walk; ++factor)
    offset += factor->levels;
  for (Grouping& grouping : structure.groupings) {
    if (grouping.of_subjects) continue;
    grouping.offset = static_cast<int>(offset);
    (factor++)->levels = static_cast<int>(grouping.levels.size());
    offset += static_cast<int64_t>(grouping.levels.size() * grouping.effects.size());
    if (offset > kMaxSharedEffects)
      throw Error(Status::limit,
                  fmt::format("with {}, the model has {} effects of clusters, and the limit is {}. "
                              "Use fewer terms or coarser groups.",
                              in_quotes(grouping.name), offset, kMaxSharedEffects));
  }
}

void put_gaussian_effects_first(Structure& structure, Likelihood& likelihood) {
  const auto grouping = std::find_if(structure.groupings.begin(), structure.groupings.end(),
                                     [](const Grouping& g) { return g.of_subjects; });
  if (grouping == structure.groupings.end()) return;
  std::vector<Grouping::Effect>& effects = grouping->effects;
  std::vector<bool> read(effects.size());
  for (Sheet& sheet : likelihood.sheets)
    for_each_design(sheet, [&](const Design& design) {
      for (const Design::Column& column : design.subject) read[column.index] = true;
    });

  std::vector<int> moved(effects.size());  // from old positions to new
  int next = 0;
  for (const bool late : {false, true})
    for (const Grouping::Effect& effect : effects)
      if (read[effect.position] == late) moved[effect.position] = next++;

  const auto renumber = [&](Design& design) {
    for (Design::Column& column : design.subject) column.index = moved[column.index];
  };
  for (Sheet& sheet : likelihood.sheets) for_each_design(sheet, renumber);
  for (GaussianSheet& sheet : likelihood.gaussian) renumber(sheet.mean);
  for (Grouping::Effect& effect : effects) effect.position = moved[effect.position];
  for (CovarianceBlock& block : structure.layout.subject)
    for (CovarianceBlock::Sd& sd : block.sds) sd.effect = moved[sd.effect];
}

}  // namespace tenon
