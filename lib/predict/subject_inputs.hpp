// Numbers all that one subject's sheets read: what the posterior has draws of, and the *unknown
// effects*, which are the subject's own and those of its new clusters.
#pragma once

#include <list>
#include <map>
#include <span>
#include <vector>

#include "predict/cohort.hpp"
#include "predict/parameter_sample.hpp"

namespace tenon {

inline constexpr int kMaxUnknownEffects = 96;

// Each input's values, by its number.
using InputTable = std::vector<const Pack*>;

class SubjectInputs {
 public:
  // Unknown effects that follow each other and have one grouping's covariance.
  struct Block {
    int grouping;
    int first;
    int size;
  };

  SubjectInputs(const BoundCohort& cohort, const ParameterSample& sample);

  int coefficient(int index) {
    int& input = coefficients_[index];
    if (input < 0) input = add(&sample_.coefficients()[index], sample_.spread(index));
    return input;
  }
  int subject_effect(int position) const { return unknown_[position]; }
  int cluster_effect(int index);

  const ParameterSample& sample() const { return sample_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  int unknown_count() const { return static_cast<int>(unknown_.size()); }
  // Which unknown effect an input is, or -1.
  int unknown_of(int input) const;

  // The values must outlive the table.
  InputTable table(std::span<const PerDraw> effects) const;
  int size() const { return static_cast<int>(known_.size()); }
  // Null for an unknown effect.
  const PerDraw* known(int input) const { return known_[input].values; }
  Spread spread(int input) const { return known_[input].spread; }
  int input_of(int unknown) const { return unknown_[unknown]; }

 private:
  struct Input {
    const PerDraw* values;
    Spread spread;
  };

  int add(const PerDraw* values, Spread spread);
  void add_block(int grouping);

  const BoundCohort& cohort_;
  const ParameterSample& sample_;
  std::vector<Input> known_;
  std::vector<int> unknown_;  // the unknown effects' inputs
  std::vector<Block> blocks_;
  std::vector<int> coefficients_;  // their inputs, or -1
  std::map<int, int> clusters_;    // from a level's first effect to that effect's input
  std::list<PerDraw> fitted_;
};

}  // namespace tenon
