// Quadrature rules for a standard normal vector: a subject's z.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "numeric/pack.hpp"

namespace tenon {

// Weights are positive, so that an integral is, and the first node is nearest the centre. Lanes may
// have different nodes.
struct SubjectRule {
  std::vector<Pack> nodes;  // one pack per dimension and node
  std::vector<double> log_weights;

  int size() const { return static_cast<int>(log_weights.size()); }
};

// A rule is named by its levels of refinement: one for each axis of a product rule or, in many
// dimensions, one for a set of scattered points. The coarsest is exact to degree 3; there is none
// past a few thousand nodes.
std::vector<int> coarsest_levels(int dimension);
std::optional<SubjectRule> subject_rule(int dimension, const std::vector<int>& levels);

// A rule whose nodes are spread at random over the whole line, heavy tails included, and which is
// unbiased. Picking a node by its weight in an integral draws nearly from the integrand. In one
// dimension, the nodes of consecutive seeds interleave evenly.
SubjectRule random_rule(int dimension, int size, uint64_t seed);

}  // namespace tenon
