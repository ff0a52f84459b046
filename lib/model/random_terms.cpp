#include "model/random_terms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/event/checks.hpp"
#include "model/event/follow_up.hpp"

namespace tenon {
namespace {

Coding learn_coding(const Terms& terms, const Spec& spec, const Dataset& dataset, int outcome) {
  const Frame& frame = dataset.outcomes[outcome].frame;
  const bool in_running_time =
      spec.outcomes[outcome].is_event() &&
      std::any_of(terms.variables.begin(), terms.variables.end(),
                  [&](const Variable& variable) { return variable.expr.uses(spec.time); });
  if (!in_running_time) return Coding::learn(terms, frame, {.time = spec.time});
  check_event_outcome(spec, outcome);
  const FollowUp follow_up =
      summarise_follow_up(spec.outcomes[outcome], frame, read_spells(spec, dataset, outcome));
  const Instants& at = follow_up.knot_sample();
  return Coding::learn(terms, frame,
                       {.time = spec.time, .time_sample = Rows(frame, at.row, spec.time, at.time)});
}

bool same_factor(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
}

class TermReader {
 public:
  TermReader(Structure& structure, const Dataset& dataset)
      : spec_(structure.spec), dataset_(dataset), groupings_(structure.groupings) {}

  Predictor read(int outcome, const PredictorSpec& spec) {
    Predictor predictor{spec.name};
    const std::vector<RandomTerm>& terms = spec.formula.random;
    for (const RandomTerm& term : terms) {
      const bool alone = std::count_if(terms.begin(), terms.end(), [&](const RandomTerm& other) {
                           return same_factor(term.group_columns, other.group_columns);
                         }) == 1;
      add_part(learn_coding(term.effects, spec_, dataset_, outcome), term, alone && spec_.correlate,
               spec.formula, predictor);
    }
    if (!spec.formula.exnex.empty()) {
      const RandomTerm term{{}, spec.formula.exnex, {spec.formula.exnex}};
      add_part(learn_coding(term.effects, spec_, dataset_, outcome), term, false, spec.formula,
               predictor);
    }
    return predictor;
  }

 private:
  struct Blocks {
    int count = 0;
    int common = -1;  // the one that formulas share
  };

  int find_grouping(const RandomTerm& term) {
    for (size_t g = 0; g < groupings_.size(); ++g)
      if (same_factor(groupings_[g].columns, term.group_columns)) return static_cast<int>(g);
    groupings_.push_back({term.group, term.group_columns});
    blocks_.emplace_back();
    return static_cast<int>(groupings_.size()) - 1;
  }

  void add_part(Coding coding, const RandomTerm& term, bool shares, const Formula& formula,
                Predictor& predictor) {
    if (coding.size() == 0)
      throw formula.expr.error(fmt::format("a term on {} has no effects. Remove it.", term.group));
    const int g = find_grouping(term);
    std::vector<Grouping::Effect>& effects = groupings_[g].effects;
    const int first = static_cast<int>(effects.size());
    if (first + coding.size() > kMaxEffects)
      throw formula.expr.error(
          fmt::format(
              "{} would have {} random effects for each level, and the limit is {}. To give "
              "each level of a factor its own intercept, write (1 | {}:factor).",
              term.group, first + coding.size(), kMaxEffects, term.group),
          Status::limit);
    Blocks& blocks = blocks_[g];
    int block = -1;
    if (!term.independent) block = shares && blocks.common >= 0 ? blocks.common : blocks.count++;
    if (shares && block >= 0) blocks.common = block;
    for (const CodedColumn& column : coding.columns()) {
      Grouping::Effect effect{predictor.name, column.name, block < 0 ? blocks.count++ : block,
                              static_cast<int>(effects.size())};
      for (const Grouping::Effect& other : effects)
        if (other.name() == effect.name())
          throw formula.expr.error(
              fmt::format("two terms give {0} the effect {1}. Keep one: (0 + x | {0}) is a slope "
                          "without an intercept.",
                          term.group, effect.name()));
      effects.push_back(std::move(effect));
    }
    predictor.random.push_back({std::move(coding), g, first});
  }

  const Spec& spec_;
  const Dataset& dataset_;
  std::vector<Grouping>& groupings_;
  std::vector<Blocks> blocks_;  // per grouping
};

}  // namespace

void define_random_terms(Structure& structure, const Dataset& dataset) {
  TermReader reader(structure, dataset);
  for (size_t o = 0; o < structure.spec.outcomes.size(); ++o) {
    std::vector<Predictor> predictors;
    for (const PredictorSpec& predictor : structure.spec.outcomes[o].predictors)
      predictors.push_back(reader.read(static_cast<int>(o), predictor));
    structure.outcomes.push_back({std::move(predictors)});
  }
}

}  // namespace tenon
