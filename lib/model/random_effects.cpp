#include "model/random_effects.hpp"

#include <algorithm>

#include "model/bound_data.hpp"
#include "model/declarations.hpp"
#include "model/structure.hpp"

namespace tenon {
namespace {

RandomEffect effect_at(const Grouping& grouping, const std::string& label, int64_t level,
                       const Grouping::Effect& effect) {
  const auto size = static_cast<int64_t>(grouping.effects.size());
  return {Name{"b", {grouping.name, quote_label(label), effect.name()}}.text(),
          !grouping.of_subjects, grouping.offset + level * size + effect.position};
}

}  // namespace

std::span<const std::string> RandomEffects::labels_of(const Grouping& grouping) const {
  if (structure_.subjects == Subjects::baskets) return {};
  if (data_ != nullptr) return grouping.of_subjects ? data_->labels : grouping.levels;
  if (std::ranges::count(grouping.columns, structure_.spec.subject) > 0) return {};
  return grouping.levels;
}

int64_t RandomEffects::count() const {
  size_t count = 0;
  for (const Grouping& grouping : structure_.groupings)
    count += labels_of(grouping).size() * grouping.effects.size();
  return static_cast<int64_t>(count);
}

RandomEffect RandomEffects::at(int64_t number) const {
  for (const Grouping& grouping : structure_.groupings) {
    const std::span<const std::string> labels = labels_of(grouping);
    const auto size = static_cast<int64_t>(grouping.effects.size());
    const int64_t level = number / size;
    if (number >= 0 && level < std::ssize(labels))
      return effect_at(grouping, labels[level], level, grouping.effects[number % size]);
    number -= std::ssize(labels) * size;
  }
  throw Error(Status::invalid_argument, "the model has no random effect with that number.");
}

std::optional<RandomEffect> RandomEffects::find(std::string_view name) const {
  const std::vector<std::string> wanted = ParameterName::split(name).components;
  if (wanted.size() != 4 || wanted[0] != "b") return std::nullopt;
  const auto is = [&](size_t component, const std::string& text) {
    return ParameterName::split("b[" + text + "]").components.back() == wanted[component];
  };
  std::optional<RandomEffect> found;
  for (const Grouping& grouping : structure_.groupings) {
    const auto effect = std::find_if(grouping.effects.begin(), grouping.effects.end(),
                                     [&](const Grouping::Effect& e) { return is(3, e.name()); });
    if (!is(1, grouping.name) || effect == grouping.effects.end()) continue;
    const std::span<const std::string> labels = labels_of(grouping);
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
