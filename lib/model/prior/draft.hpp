// A Layout while it is being written, with the model file's priors and starting values at hand.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/declarations.hpp"
#include "model/layout.hpp"
#include "model/prior/rules.hpp"
#include "model/structure.hpp"

namespace tenon {

using PriorMatch = Rules<PriorSpec>::Match;

// The prior that one number ends up with.
struct ChosenPrior {
  std::optional<double> fixed{};  // as reported
  Density density{};
  bool squared = false;   // a density of its twin
  bool declared = false;  // the outcome's own default: neither the user's nor a preset's
  const Keyed<PriorSpec>* rule = nullptr;
};

class Draft {
 public:
  explicit Draft(const Spec& spec);

  Layout layout;
  Rules<PriorSpec> priors;
  Rules<double> initial;
  const DefaultPriors preset;

  // Returns its place among the reported parameters.
  int add_parameter(const Name& name, Support support);
  int add_coordinate() { return layout.free_count++; }

  // The user's prior if there is a match, else the preset's, else the default.
  ChosenPrior choose(const Name& name, PriorMatch match, Density by_default, bool positive) const;
  // Normalises and lists a parameter's prior, and returns its kernel.
  Kernel apply(int parameter, const ChosenPrior& prior, bool positive, bool centred = false);
  void fix(int parameter, double value);
  void list(int place, std::string key, std::string words, bool is_default);

  // The value that [initial] gives, as reported. It must be above zero if `positive` says so.
  std::optional<double> initial_value(const Name& name, bool positive);
  // The log of where a positive parameter starts, or of its fixed value.
  double log_start(const Name& name, const ChosenPrior& prior, double by_default);
  CovarianceBlock::Sd standard_deviation(const Name& name, int parameter, const ChosenPrior& prior,
                                         double start);

  // Notes a name that keys may refer to, besides the parameters'.
  void know(const Name& name) { names_.push_back(name); }
  void refuse_unused_keys() const;
  // In the order of the parameters.
  std::vector<PriorUsed> priors_used() const;

 private:
  std::vector<Name> names_;
  std::vector<std::pair<int, PriorUsed>> listed_;
};

}  // namespace tenon
