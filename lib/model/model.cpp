#include "model/model.hpp"

#include <algorithm>
#include <utility>

#include "model/builder.hpp"
#include "model/event/event.hpp"
#include "model/fingerprint.hpp"
#include "model/longitudinal.hpp"
#include "model/prior/lay_out.hpp"
#include "model/random_terms.hpp"
#include "model/responses.hpp"
#include "model/subjects.hpp"

namespace tenon {
namespace {

void append(const std::vector<std::string>& more, std::vector<std::string>& to) {
  to.insert(to.end(), more.begin(), more.end());
}

// Declares every outcome's parameters, and gives them their priors.
void define_outcomes(Structure& structure, Data& data) {
  Builder builder(structure, data);
  const int count = static_cast<int>(structure.outcomes.size());
  for (int o = 0; o < count; ++o)
    if (!structure.spec.outcomes[o].is_event())
      define_longitudinal(builder, o, structure.outcomes[o]);
  for (int o = 0; o < count; ++o)
    if (structure.spec.outcomes[o].is_event())
      structure.outcomes[o].event = define_event(builder, o);
  append(builder.notes(), data.dataset.notes);
  append(builder.warnings(), data.dataset.warnings);
  lay_out(builder, structure, data.dataset.warnings);
}

Likelihood make_likelihood(const Structure& structure, const Data& data) {
  Likelihood likelihood;
  likelihood.subjects = data.subjects;
  likelihood.constant.resize(data.subjects);
  for (int o = 0; o < static_cast<int>(structure.outcomes.size()); ++o) {
    if (structure.outcomes[o].event)
      add_event(structure, data, o, likelihood);
    else
      add_responses(structure.outcomes[o].response, read_responses(structure, data, o),
                    make_predictors(structure, o, data.dataset.outcomes[o].frame), likelihood);
  }
  return likelihood;
}

// The labels of the levels whose single effects are reported.
std::span<const std::string> labels_of(const Grouping& grouping, const Model& model) {
  if (!grouping.of_subjects) return grouping.levels;
  if (model.structure()->subjects == Subjects::baskets) return {};
  return model.data().labels;
}

RandomEffect effect_at(const Grouping& grouping, const std::string& label, int64_t level,
                       const Grouping::Effect& effect) {
  const auto size = static_cast<int64_t>(grouping.effects.size());
  return {Name{"b", {grouping.name, quote_label(label), effect.name()}}.text(),
          !grouping.of_subjects, grouping.offset + level * size + effect.position};
}

}  // namespace

Model::Model(Spec spec, std::span<const Table> tables) : Model(spec, load_dataset(spec, tables)) {}

Model::Model(Spec spec, Dataset dataset) : data_{std::move(dataset)} {
  Structure structure{std::move(spec)};
  for (size_t o = 0; o < structure.spec.outcomes.size(); ++o)
    structure.spec.outcomes[o].response.arguments = data_.dataset.outcomes[o].frozen_response;
  define_random_terms(structure, data_.dataset);
  read_levels(structure, data_.dataset);
  choose_subjects(structure, data_.dataset);
  assign_subjects(structure, data_);
  define_outcomes(structure, data_);
  bind(std::move(structure));
}

Model::Model(const Structure& structure, std::span<const Table> tables)
    : data_{load_dataset(structure.spec, tables, DataPurpose::reuse)} {
  Structure copy = structure;
  read_levels(copy, data_.dataset);
  assign_subjects(copy, data_);
  bind(std::move(copy));
}

void Model::bind(Structure structure) {
  place_clusters(structure);
  likelihood_ = make_likelihood(structure, data_);
  put_gaussian_effects_first(structure, likelihood_);
  structure.fingerprints = take_fingerprints(structure, data_.dataset);
  parameter_map_.emplace(structure.layout);
  structure_ = std::make_shared<const Structure>(std::move(structure));
}

int64_t Model::random_effect_count() const {
  size_t count = 0;
  for (const Grouping& grouping : structure_->groupings)
    count += labels_of(grouping, *this).size() * grouping.effects.size();
  return static_cast<int64_t>(count);
}

RandomEffect Model::random_effect(int64_t number) const {
  for (const Grouping& grouping : structure_->groupings) {
    const std::span<const std::string> labels = labels_of(grouping, *this);
    const auto size = static_cast<int64_t>(grouping.effects.size());
    const int64_t level = number / size;
    if (number >= 0 && level < std::ssize(labels))
      return effect_at(grouping, labels[level], level, grouping.effects[number % size]);
    number -= std::ssize(labels) * size;
  }
  throw Error(Status::invalid_argument, "the model has no random effect with that number.");
}

std::optional<RandomEffect> Model::find_random_effect(std::string_view name) const {
  const std::vector<std::string> wanted = ParameterName::split(name).components;
  if (wanted.size() != 4 || wanted[0] != "b") return std::nullopt;
  const auto is = [&](size_t component, const std::string& text) {
    return ParameterName::split("b[" + text + "]").components.back() == wanted[component];
  };
  std::optional<RandomEffect> found;
  for (const Grouping& grouping : structure_->groupings) {
    const auto effect = std::find_if(grouping.effects.begin(), grouping.effects.end(),
                                     [&](const Grouping::Effect& e) { return is(3, e.name()); });
    if (!is(1, grouping.name) || effect == grouping.effects.end()) continue;
    const std::span<const std::string> labels = labels_of(grouping, *this);
    for (size_t level = 0; level < labels.size(); ++level) {
      if (!is(2, quote_label(labels[level]))) continue;
      found = effect_at(grouping, labels[level], static_cast<int64_t>(level), *effect);
      // Labels that differ only in spacing are told apart by a name typed exactly.
      if (found->name == name) return found;
    }
  }
  return found;
}

}  // namespace tenon
