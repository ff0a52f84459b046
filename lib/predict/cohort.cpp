#include "predict/cohort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/design/grouping.hpp"
#include "model/responses.hpp"
#include "numeric/wording.hpp"
#include "table/labels.hpp"

namespace tenon {
namespace {

std::vector<std::string> levels_in(const Dataset& dataset, const Grouping& grouping) {
  std::vector<const Frame*> frames;
  for (const OutcomeData& data : dataset.outcomes) {
    const Frame& history = data.history->frame;
    for (const Frame* frame : {&data.frame, &history}) {
      const auto labelled = [&](const std::string& name) {
        return history.find(name) && frame->find(name) && !frame->column(name).codes.empty();
      };
      if (std::ranges::all_of(grouping.columns, labelled)) frames.push_back(frame);
    }
  }
  return group_levels(frames, grouping.columns);
}

void refuse_new_basket(const Dataset& dataset, const Grouping& baskets) {
  const Frame& frame = dataset.outcomes.front().history->frame;
  const std::vector<int32_t> codes = group_codes(frame, baskets.columns, baskets.levels);
  const auto unknown = std::ranges::find(codes, -1);
  if (unknown == codes.end()) return;
  throw frame.origin.error(static_cast<int>(unknown - codes.begin()), baskets.columns.back(),
                           fmt::format("the model has no such basket. It was fitted with {}.",
                                       quoted_list(baskets.levels)));
}

}  // namespace

BoundCohort::BoundCohort(const Structure& fitted, NewData data)
    : structure_(fitted), coverage_(std::move(data.coverage)), observed_{std::move(data.dataset)} {
  const int outcomes = static_cast<int>(structure_.outcomes.size());
  observed_.subjects = static_cast<int>(dataset().subjects.size());
  for (const OutcomeData& rows : dataset().outcomes) observed_.owners.push_back(rows.subject);
  match_clusters();
  responses_.resize(outcomes);
  spells_.resize(outcomes);
  followed_.owners.resize(outcomes);
  for (int o = 0; o < outcomes; ++o) {
    const bool is_event = structure_.outcomes[o].event != nullptr;
    OutcomeData& followed = followed_.dataset.outcomes.emplace_back();
    followed.history = history(o);
    if (is_event) {
      followed.frame = history(o).frame;
      for (int s = 0; s < size(); ++s) followed_.owners[o].resize(history(o).first[s + 1], s);
      spells_[o] = read_spells(structure_.spec, dataset(), o);
    } else if (dataset().outcomes[o].frame.rows() > 0) {
      responses_[o] = read_responses(structure_, observed_, o);
    }
  }
}

// A level that is named after a subject is as new as the subject is.
void BoundCohort::match_clusters() {
  int offset = 0;
  for (Grouping& grouping : structure_.groupings) {
    std::vector<int32_t>& fitted = fitted_levels_.emplace_back();
    if (grouping.of_subjects && structure_.subjects == Subjects::key) continue;
    if (structure_.subjects == Subjects::baskets) refuse_new_basket(dataset(), grouping);
    if (std::ranges::count(grouping.columns, structure_.spec.subject) > 0) grouping.levels.clear();
    std::vector<std::string> levels = levels_in(dataset(), grouping);
    fitted = places_among(levels, grouping.levels);
    grouping.levels = std::move(levels);
    grouping.of_subjects = false;
    grouping.offset = offset;
    offset += static_cast<int>(grouping.levels.size() * grouping.effects.size());
  }
}

void BoundCohort::follow_until(double horizon) {
  hazards_.resize(structure_.outcomes.size());
  observed_hazards_.resize(hazards_.size());
  for (int o = 0; o < std::ssize(hazards_); ++o) {
    if (!structure_.outcomes[o].event) continue;
    hazards_[o].emplace(structure_, followed_, o, horizon);
    if (spells_[o].empty()) continue;
    observed_hazards_[o].emplace(structure_, observed_, o,
                                 std::ranges::max(spells_[o], {}, &Spell::limit).limit);
  }
}

RowRange BoundCohort::history_rows(int outcome, int subject) const {
  return {history(outcome).first[subject], history(outcome).first[subject + 1]};
}

RowRange BoundCohort::observed_rows(int outcome, int subject) const {
  const std::vector<int32_t>& owners = observed_.owners[outcome];
  const auto own = std::equal_range(owners.begin(), owners.end(), subject);
  return {static_cast<int32_t>(own.first - owners.begin()),
          static_cast<int32_t>(own.second - owners.begin())};
}

std::span<const Spell> BoundCohort::spells(int outcome, int subject) const {
  const RowRange rows = observed_rows(outcome, subject);
  return std::span(spells_[outcome]).subspan(rows.first, rows.size());
}

void BoundCohort::add_stretches(int outcome, int subject, double from, double to,
                                std::vector<Stretch>& stretches) const {
  const CovariateHistory& changes = history(outcome);
  for (int32_t row = changes.row_at(subject, from); from < to; ++row) {
    const bool is_last = row + 1 == changes.first[subject + 1];
    const double end = is_last ? to : std::min(to, changes.from[row + 1]);
    stretches.push_back({row, from, end});
    from = end;
  }
}

}  // namespace tenon
