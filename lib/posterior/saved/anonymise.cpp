// Keeps subjects' labels out of a fit that is saved without its data.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "model/model.hpp"
#include "numeric/wording.hpp"
#include "posterior/saved/contents.hpp"

namespace tenon::saved {
namespace {

bool holds_key(const std::vector<std::string>& columns, const Spec& spec) {
  return std::ranges::find(columns, spec.subject) != columns.end();
}

bool names_levels(const Formula& formula, const Spec& spec) {
  const auto uses_key = [&](const Terms& terms) {
    return std::ranges::any_of(terms.variables,
                               [&](const Variable& v) { return v.expr.uses(spec.subject); });
  };
  return uses_key(formula.fixed) || holds_key(formula.strata, spec) ||
         formula.exnex == spec.subject ||
         std::ranges::any_of(formula.random,
                             [&](const RandomTerm& term) { return uses_key(term.effects); });
}

// The part of the model file that spells out subjects' labels, or makes parameters of them.
std::string labelling_key(const Spec& spec) {
  if (spec.subject.empty()) return {};
  if (spec.levels.contains(spec.subject)) return "[levels]";
  for (const OutcomeSpec& outcome : spec.outcomes) {
    for (const PredictorSpec& predictor : outcome.predictors) {
      if (names_levels(predictor.formula, spec)) return "the formula of " + predictor.name;
    }
  }
  return {};
}

bool is_of_subjects(const Grouping& grouping, const Structure& structure) {
  return (grouping.of_subjects && !structure.subjects_are_clusters()) ||
         holds_key(grouping.columns, structure.spec);
}

std::string quantity_of_a_subject(const Structure& structure) {
  for (const QuantitySpec& quantity : structure.spec.quantities) {
    for (const std::string& variable : quantity.expr.variables()) {
      const std::vector<std::string> name = ParameterName::split(variable).components;
      for (const Grouping& grouping : structure.groupings) {
        if (is_of_subjects(grouping, structure) && name.size() > 1 && name[0] == "b" &&
            name[1] == ParameterName::split("b[" + grouping.name + "]").components.back()) {
          return "the quantity " + quantity.name;
        }
      }
    }
  }
  return {};
}

// As sentences quote them; those of subjects who were dropped too.
std::unordered_set<std::string> quoted_labels(const Model& model) {
  std::unordered_set<std::string> labels;
  const Structure& structure = *model.structure();
  if (structure.subjects != Subjects::baskets && !structure.subjects_are_clusters()) {
    for (const std::string& label : model.data().labels) labels.insert(in_quotes(label));
  }
  for (const Table& table : model.data().dataset.tables) {
    for (const auto& column : table.columns()) {
      for (int row = 0; column->name == structure.spec.subject && row < column->rows(); ++row) {
        const Cell cell{column.get(), row};
        if (!cell.missing()) labels.insert(in_quotes(cell.label()));
      }
    }
  }
  return labels;
}

void withhold(const std::unordered_set<std::string>& labels, std::vector<std::string>& sentences) {
  constexpr std::string_view kWithheld = "(withheld)";
  for (std::string& sentence : sentences) {
    for (const std::string& label : labels) {
      for (size_t at = 0; (at = sentence.find(label, at)) != std::string::npos;) {
        sentence.replace(at, label.size(), kWithheld);
      }
    }
  }
}

}  // namespace

void anonymise(Contents& contents, const Model* model) {
  Structure& structure = contents.structure;
  for (const std::string& part :
       {labelling_key(structure.spec), quantity_of_a_subject(structure)}) {
    if (part.empty()) continue;
    throw Error(Status::invalid_argument,
                fmt::format("this fit cannot be saved without subjects' labels, since {} refers to "
                            "them. Save it with its data, or change the model file.",
                            part));
  }
  // A cluster within a subject, as in (1 | id/eye), is never met again: new data's subjects are
  // new. No label that is read can match one that starts with a space.
  for (Grouping& grouping : structure.groupings) {
    if (!holds_key(grouping.columns, structure.spec)) continue;
    for (size_t k = 0; k < grouping.levels.size(); ++k)
      grouping.levels[k] = fmt::format(" {}", k + 1);
  }
  Fit& fit = contents.fit;
  fit.options.keep_effects = structure.subjects_are_clusters();
  fit.options.until.quantities.clear();
  for (ChainRecord& chain : fit.chains) chain.state = {};
  if (model == nullptr) return;
  const std::unordered_set<std::string> labels = quoted_labels(*model);
  withhold(labels, fit.warnings);
  withhold(labels, fit.notes);
}

}  // namespace tenon::saved
